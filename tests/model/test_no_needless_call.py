"""By default, a model plans only what the built-in planner is not certain of."""

import pytest

from assistant.jobs.models import Job
from assistant.jobs.questions import answer_question
from assistant.policy.models import AuditEntry
from tests.model.plans import among, query
from tests.support.register import signed_in

CRITICAL = query("suppliers", where=among("criticality", "critical"))


@pytest.fixture(autouse=True)
def by_default(ask_model, monkeypatch):
    monkeypatch.delenv("AI_ASSISTANT_ALWAYS_PLAN")


@pytest.mark.parametrize("text", ["Which suppliers are critical?", "Combien de risques par statut ?"])
def test_a_certain_question_stays_here(ask_model, provider, text):
    answer = ask_model(text)

    assert (answer.outcome, answer.planner, answer.degraded) == ("answered", "builtin", False)
    assert not provider.requests and not AuditEntry.objects.exists()


def test_the_palette_says_that_the_question_stayed_here(monkeypatch):
    monkeypatch.setattr("assistant.jobs.queue.send", lambda *ids, **options: None)
    client = signed_in("ciso")
    client.post("/api/assistant/ask/", {"q": "critical suppliers"})
    answer_question(job := str(Job.objects.get().pk))

    assert "The built-in planner read this question" in client.get(f"/api/assistant/answers/{job}/").text


def test_a_question_whose_word_was_mended_gets_a_second_opinion(ask_model, provider):
    answer = ask_model("Which supliers are critical?", CRITICAL)

    assert (answer.outcome, answer.planner) == ("answered", "model")
    assert [request.purpose for request in provider.requests] == ["plan", "text"]


def test_a_model_that_finds_no_reading_is_named_too(ask_model, provider):
    provider.plan = {"steps": []}
    answer = ask_model("xyzzy")

    assert (answer.outcome, answer.planner) == ("not_understood", "model")
