from datetime import timedelta

import httpx
import pytest
from django.utils import timezone

from assistant.jobs.chat import CHAT, NoReply, answer_chat, take_reply
from assistant.jobs.models import Job
from tests.support.processes import wait_for
from tests.support.provider import Reply, error, garbage
from tests.support.register import person
from worker.tasks.housekeeping import purge


def post(central, user="coding", timeout=60, **body):
    bearer = {"Authorization": f"Bearer {central.tokens.get(user, user)}"} if user else {}
    return httpx.post(
        f"{central.url}/ai/chat", json={"prompt": "Why?"} | body, headers=bearer, timeout=timeout
    )


def queued(username="coding", seconds=60):
    deadline = timezone.now() + timedelta(seconds=seconds)
    return Job.objects.create(
        person=person(username), task=CHAT, request={"prompt": "Why?"}, deadline=deadline
    )


def test_the_longest_prompt_is_relayed_audited_and_forgotten(central):
    prompt = " marker-5d1\n".ljust(200_000, "𝄞")

    response = post(central, prompt=prompt, data_scope="code_only")

    assert response.status_code == 200
    assert response.json() == {
        "reply": "The central model's reply.",
        "model": "central-model",
        "data_scope": "code_only",
    }
    assert [request.message for request in central.provider.requests] == [prompt]
    assert central.chats_audited()[-1] == ("coding", "anthropic", "central-model", "managed_endpoint", "ok")
    kept = str(
        [central.instance.sql(f"SELECT * FROM {table}") for table in ("jobs_job", "policy_auditentry")]
    )
    assert "marker-5d1" not in kept + central.instance.log.read_text()
    assert "model's reply" not in kept


def test_the_prompt_of_a_client_that_left_ends_with_its_job(central):
    central.provider.released.clear()
    try:
        with pytest.raises(httpx.ReadTimeout):
            post(central, prompt="marker-77c", timeout=httpx.Timeout(60, read=0.3))
        central.provider.wait_for(1)
    finally:
        central.provider.released.set()

    wait_for(lambda: "marker-77c" not in str(central.instance.sql("SELECT request FROM jobs_job")))


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"user": None}, 401),
        ({"user": "nonsense"}, 401),
        ({"user": "viewer"}, 403),
        *[({"data_scope": scope}, 403) for scope in ("synthetic", "records", "deidentified", "phi")],
        *[({"prompt": prompt}, 400) for prompt in ("", None, ["a"], "a\0", "a" * 200_001)],
        ({"data_scope": "other"}, 400),
    ],
)
def test_a_refused_request_reaches_no_model(central, request_, status):
    assert post(central, **request_).status_code == status
    assert central.provider.requests == []


@pytest.mark.parametrize(
    ("mode", "settings", "status", "named"),
    [
        ("off", {}, 409, "ASKGRC_AI_MODE"),
        ("byo", {}, 409, "ASKGRC_AI_MODE"),
        ("managed_endpoint", {"assistant": {"provider": "builtin"}}, 503, "AI_ASSISTANT_PROVIDER"),
        ("managed_endpoint", {"assistant": {"api_key": ""}}, 503, "AI_ASSISTANT_API_KEY"),
        ("managed_endpoint", {"allowed_endpoints": []}, 503, "ASKGRC_AI_ALLOWED_ENDPOINTS"),
        ("managed_claude", {"assistant": {"provider": "openai"}}, 503, "allows anthropic"),
        ("managed_claude_baa", {"baa_attested": False}, 503, "ASKGRC_AI_BAA_ATTESTED"),
    ],
)
def test_a_setting_in_the_way_is_named(central, mode, settings, status, named):
    central.set(mode, **settings)

    response = post(central)

    assert (response.status_code, central.provider.requests) == (status, [])
    assert named in response.json()["detail"]


@pytest.mark.parametrize("failure", [error(401), garbage(), Reply("half", cut_off=True)])
def test_a_failing_provider_is_a_502(central, failure):
    central.provider.queue(failure)
    assert post(central).status_code == 502


def test_prompts_count_towards_the_rate_limit(central):
    assert post(central).status_code == 200
    central.set("managed_endpoint", {"rate_limit": 1})
    assert post(central).status_code == 429


@pytest.mark.parametrize(
    ("username", "mode", "status"), [("viewer", "managed_endpoint", 403), ("coding", "off", 409)]
)
def test_the_worker_checks_the_role_and_the_policy_again(db, use_provider, provider, username, mode, status):
    use_provider(mode=mode)
    job = queued(username)

    answer_chat(job.pk)

    job.refresh_from_db()
    with pytest.raises(NoReply) as refusal:
        take_reply(job)
    assert (refusal.value.status, job.request, provider.requests) == (status, {}, [])


def test_a_prompt_that_no_worker_took_is_purged_at_its_deadline(db):
    late, waiting = queued(seconds=-1), queued()

    purge.run()

    assert Job.objects.get(pk=late.pk).request == {}
    assert Job.objects.get(pk=waiting.pk).request == {"prompt": "Why?"}
