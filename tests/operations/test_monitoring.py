from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from assistant.jobs.questions import submit_question
from assistant.monitoring import metrics
from assistant.planner.plan import Question
from assistant.policy.models import AuditEntry
from assistant.search.models import Upkeep
from tests.support.provider import error
from tests.support.register import person, signed_in
from worker.heartbeat import HeartbeatWriter
from worker.tasks.questions import ask as run_task

pytestmark = pytest.mark.django_db


def test_probes_need_no_session_and_no_known_host(client):
    assert client.get("/healthz", headers={"Host": "10.1.2.3"}).json() == {"alive": True}
    assert client.get("/readyz", headers={"Host": "10.1.2.3"}).json() == {"database": True, "queue": True}


def test_metrics_need_their_token(client, monkeypatch):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    monkeypatch.setenv("ASKGRC_METRICS_TOKEN", "right")
    assert signed_in("admin").get("/metrics").status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer right"}).status_code == 200


def test_metrics_tell_of_queues_stages_the_provider_and_the_index(
    client, provider, use_provider, monkeypatch
):
    use_provider()
    monkeypatch.setenv("ASKGRC_METRICS_TOKEN", "right")
    provider.queue(error(401))
    provider.plan = {"steps": [{"tool": "list_frameworks"}]}  # No summary is asked for of phi records.
    jobs = [submit_question(person("ciso"), Question(text="list the frameworks")) for _ in range(3)]
    for job in jobs[:2]:
        run_task(str(job.pk))
    AuditEntry.objects.filter(purpose="summary").update(at=timezone.now() - timedelta(days=1))
    metrics._audit_before.cache_clear()
    HeartbeatWriter(["questions"]).beat()
    Upkeep.write(updated_at=timezone.now() - timedelta(hours=2))
    monkeypatch.setenv("AI_ASSISTANT_SEMANTIC_ENABLED", "true")

    text = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    values = {
        (sample.name.removeprefix("askgrc_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["jobs", "questions", "queued"] == 1
    assert values["queue_depth", "questions"] >= 1
    assert values["queue_wait_seconds", "questions"] > 0
    assert (values["processes", "questions"], values["processes", "beat"]) == (1, 0)
    assert values["recent_questions", "answered"] == values["recent_questions", "unavailable"] == 1
    assert values["stage_seconds", "1.0", "total"] > values["stage_seconds", "1.0", "cards"] > 0
    assert values["provider_requests_total", "assistant_unreachable", "openai", "plan"] == 1
    assert values["provider_requests_total", "ok", "openai", "summary"] == 1
    assert values["provider_tokens_total", "input", "openai", "plan"] > 100
    assert 7200 <= values["index_age_seconds",] < 7800
    assert "ciso" not in text
