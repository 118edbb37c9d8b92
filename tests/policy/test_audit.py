"""The audit's page, after real calls to a provider on loopback."""

import socket
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.test import Client

from assistant.engine.ask import ask
from assistant.planner.plan import Question
from assistant.policy.models import AuditEntry
from assistant.search.sources import searchable
from config import env
from tests.support.imports import counts, imported
from tests.support.provider import Reply, error, garbage
from tests.support.register import person, run_command, signed_in, tool

PAGE = "/administration/ai-policy/"


@pytest.fixture(autouse=True)
def with_a_provider(db, use_provider):
    use_provider()


def asked(text="list the risks", **context):
    return ask(person("ciso"), Question(text=text, **context))


def outcomes():
    return list(AuditEntry.objects.order_by("pk").values_list("purpose", "outcome"))


def audit():
    """The page's table of requests, and how many it counts as sent."""
    page = signed_in("ciso").get(PAGE)
    return page.text.rpartition("<tbody>")[2], page.context["totals"]["requests"]


@pytest.mark.parametrize(
    "reply", ["I would rather not.", {"steps": [{"tool": "drop_risks", "arguments": {}}]}], ids=str
)
def test_a_reply_that_is_no_usable_plan_did_not_succeed(provider, reply):
    provider.plan = reply

    assert asked().outcome != "answered"
    assert outcomes() == [("plan", "discarded")]
    table, sent = audit()
    assert ("Reply set aside" in table, "Succeeded" in table, sent) == (True, False, 1)


def test_a_summary_that_is_thrown_away_did_not_succeed(provider, monkeypatch):
    provider.plan, provider.summary = {"steps": [{"tool": "list_suppliers"}]}, "There are 999 suppliers."

    assert asked("list the suppliers").degraded
    assert outcomes() == [("plan", "ok"), ("summary", "discarded")]
    monkeypatch.setenv("ASKGRC_METRICS_TOKEN", "right")
    metrics = Client().get("/metrics", headers={"Authorization": "Bearer right"}).text
    assert 'discarded_replies_total{provider="openai",purpose="summary"} 1' in metrics


@pytest.mark.parametrize("listens", [False, True], ids=["refused", "no handshake in time"])
def test_a_call_that_never_connected_sent_nothing(monkeypatch, listens):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        monkeypatch.setenv("AI_ASSISTANT_BASE_URL", f"https://127.0.0.1:{silent.getsockname()[1]}/v1")
        monkeypatch.setenv("AI_ASSISTANT_TIMEOUT", "0.3")

        assert asked("who owns RISK-3?").code == "assistant_unreachable"
    row = AuditEntry.objects.get()
    assert (row.outcome, row.sent_bytes, row.bare_references) == ("not_sent", 0, [])
    table, sent = audit()
    assert ("Not sent" in table, sent) == (True, 0)


def test_a_call_that_timed_out_did_send(provider, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_TIMEOUT", "1")
    provider.released.clear()

    assert asked().code == "assistant_unreachable"
    row = AuditEntry.objects.get()
    assert (row.outcome, row.sent_bytes) == ("timed_out", len(provider.requests[0].text.encode()))
    table, sent = audit()
    assert ("Sent, but no reply in time" in table, sent) == (True, 1)


def test_a_reference_alone_is_not_a_record_sent(provider):
    provider.plan = {"steps": []}
    asked("who owns RISK-3?")

    assert AuditEntry.objects.get().references == []
    table, _ = audit()
    assert "A reference alone" in table
    assert "RISK-3" in table
    assert "RISK-3" not in signed_in("operator").get(PAGE).text


def test_the_page_names_the_mistake_that_turned_ai_off(monkeypatch):
    monkeypatch.setattr(env, "_is_serving", True)
    monkeypatch.delenv("ASKGRC_AI_MODE")
    ciso, pages = signed_in("ciso"), {}
    for mode in ("byo", "managed", "off"):
        Path("askgrc.toml").write_text(f'[ai]\nmode = "{mode}"\n')
        pages[mode] = ciso.get(PAGE).text, Client().get("/ai/policy").json()["reason"]

    page, reason = pages["managed"]
    assert "ASKGRC_AI_MODE ([ai] mode): Input should be" in page
    assert "Nobody chose this" in page
    assert "mistake" in reason
    assert "mistake" not in str(pages["off"])


@pytest.fixture
def embedding(provider, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_SEMANTIC_ENABLED", "true")
    return provider


def test_each_remote_embedding_has_a_row_that_names_the_records_in_it(embedding):
    secret = "reference,title,sensitivity\nREQ-1,Zebra ward rota,phi\n"
    assert counts(imported(secret, name="requirements.csv")) == (0, 1, 0)
    run_command("rebuild_semantic_index")
    assert tool("semantic_search_requirements", query="backups")["error"] is None

    rows = list(AuditEntry.objects.order_by("pk"))
    assert [(row.purpose, row.outcome, row.sent_bytes) for row in rows] == [
        ("embedding", "ok", len(request.text.encode())) for request in embedding.requests
    ]
    titles = dict(searchable().filter(is_phi=False).values_list("reference", "title"))
    for row, request in zip(rows, embedding.requests, strict=True):
        assert all(titles[reference] in "\n".join(request.body["input"]) for reference in row.references)
    assert {reference for row in rows for reference in row.references} == titles.keys()
    assert not any("Zebra" in request.text for request in embedding.requests)
    assert (rows[0].username, rows[-1].username, rows[-1].references) == ("", "ciso", [])


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [(error(401), "assistant_unreachable"), (garbage(), "model_error"), (Reply([[1.0]]), "model_error")],
    ids=["bad key", "garbage", "too few vectors"],
)
def test_a_failed_embedding_has_its_row_too(embedding, reply, outcome):
    embedding.embedding = reply
    with pytest.raises(CommandError):
        run_command("rebuild_semantic_index")

    assert outcomes() == [("embedding", outcome)]
