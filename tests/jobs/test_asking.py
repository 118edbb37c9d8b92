"""A question's job, from the palette to the task, with the test as the worker."""

from datetime import timedelta

import pytest
from django.utils import timezone

from assistant.broker import QUESTIONS, depth
from assistant.jobs.models import Job
from tests.support.processes import free_port
from tests.support.register import signed_in
from worker.tasks.housekeeping import purge
from worker.tasks.questions import ask as run_task

pytestmark = pytest.mark.usefixtures("builtin", "empty_queues")


def post(client, text="critical risks"):
    return client.post("/api/assistant/ask/", {"q": text})


def read(client, job, **headers):
    return client.get(f"/api/assistant/answers/{job.pk}/", headers=headers)


def test_a_question_waits_for_the_worker_and_then_polling_stops():
    client = signed_in("ciso")
    assert "hx-trigger" in post(client).text
    job = Job.objects.get()
    assert (job.state, depth(QUESTIONS)) == ("queued", 1)

    run_task(str(job.pk))
    page = read(client, job).text
    assert "7 risks match" in page
    assert "hx-trigger" not in page


def test_only_its_asker_reads_a_job(client):
    post(signed_in("ciso"))
    job = Job.objects.get()
    assert read(signed_in("admin"), job).status_code == 404
    assert read(client, job, HX_Request="true").headers["X-Sign-In"] == "/sign-in/"


def test_a_task_delivered_twice_calls_the_provider_for_one(provider, use_provider):
    use_provider()
    provider.plan = {"steps": [{"tool": "list_frameworks"}]}  # No summary is asked for of phi records.
    post(signed_in("ciso"), "list the frameworks")
    for _ in range(2):
        run_task(str(Job.objects.get().pk))
    assert [request.purpose for request in provider.requests] == ["plan", "text"]


def test_with_no_worker_the_question_ends_clearly_and_is_not_run_late():
    client = signed_in("ciso")
    post(client)
    Job.objects.update(deadline=timezone.now())
    job = Job.objects.get()
    run_task(str(job.pk))

    page = read(client, job).text
    assert "cannot be reached just now" in page
    assert "hx-trigger" not in page
    assert Job.objects.get().result is None


def test_a_broker_that_is_down_refuses_the_question_and_keeps_nothing(monkeypatch):
    monkeypatch.setenv("REDIS_URL", f"redis://127.0.0.1:{free_port()}/0")
    client = signed_in("ciso")

    assert "cannot be reached just now" in post(client).text
    assert not Job.objects.exists()
    assert "Phishing" in client.get("/api/assistant/search/?q=phishing").text
    ready = client.get("/readyz")
    assert (ready.status_code, ready.json()) == (503, {"database": True, "queue": False})
    assert client.get("/healthz").status_code == 200


def test_the_rate_limit_is_for_one_person_and_one_minute(monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_RATE_LIMIT", "2")
    client = signed_in("ciso")
    assert ["2 questions a minute" in post(client).text for _ in range(3)] == [False, False, True]
    assert "data-id" in post(signed_in("auditor")).text

    Job.objects.update(created=timezone.now() - timedelta(seconds=61))
    assert "data-id" in post(client).text


def test_a_backlog_that_has_waited_too_long_refuses_what_would_miss_its_deadline(monkeypatch):
    monkeypatch.setattr("assistant.jobs.queue._BACKLOG", 2)
    client = signed_in("ciso")
    assert all("data-id" in post(client).text for _ in range(3))

    Job.objects.update(created=timezone.now() - timedelta(seconds=10))
    assert "too many questions waiting" in post(client).text


def test_a_full_queue_refuses_until_a_job_leaves_it(monkeypatch):
    monkeypatch.setenv("ASKGRC_QUEUE_LIMIT", "2")
    client = signed_in("ciso")
    assert ["too many questions waiting" in post(client).text for _ in range(3)] == [False, False, True]

    run_task(str(Job.objects.first().pk))
    assert "data-id" in post(client).text


def test_an_old_job_cannot_be_read_and_is_purged():
    client = signed_in("ciso")
    for _ in range(2):
        post(client)
    old, recent = Job.objects.all()
    for job in (old, recent):
        run_task(str(job.pk))
    Job.objects.filter(pk=old.pk).update(created=timezone.now() - timedelta(hours=1))

    assert read(client, old).status_code == 404
    purge()
    assert list(Job.objects.all()) == [recent]


def test_a_browser_that_has_the_cards_is_sent_only_the_sentence():
    client = signed_in("ciso")
    post(client)
    job = Job.objects.get()
    run_task(str(job.pk))
    whole, rest = (
        client.get(f"/api/assistant/answers/{job.pk}/?seen={seen}").text for seen in ("waiting", "cards")
    )
    assert ('class="card"' in whole, 'class="card"' in rest) == (True, False)
    assert all(f'id="results-{job.pk}" hx-preserve' in page and "7 risks" in page for page in (whole, rest))
