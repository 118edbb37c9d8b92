"""Lost messages and dead workers. `make drills` does the same to real processes."""

import time
from datetime import timedelta

import pytest
from django.db.models import F

from assistant.broker import BULK, QUESTIONS, depth
from assistant.jobs import recovery
from assistant.jobs.models import Job
from assistant.jobs.questions import answer_of, submit_question
from assistant.jobs.queue import submit
from assistant.planner.plan import Question
from assistant.policy.models import AuditEntry
from tests.support.register import person
from worker import watchdog
from worker.heartbeat import HeartbeatWriter
from worker.running import activity
from worker.tasks.questions import ask as run_task

pytestmark = pytest.mark.usefixtures("builtin", "empty_queues")


def queued():
    return submit_question(person("ciso"), Question(text="list the risks", language="en"))


def a_lease_passes():
    Job.objects.update(touched=F("touched") - recovery.LEASE - timedelta(seconds=1))


def the_worker_is_given_up_on():
    a_lease_passes()
    recovery.take_back_abandoned(held=[])


def test_lost_messages_are_sent_again_and_a_backlog_is_not_multiplied(empty_queues):
    queued(), queued()
    empty_queues()
    queued()
    for _ in range(3):
        a_lease_passes()
        recovery.resend_missing(QUESTIONS)
        assert depth(QUESTIONS) == 3


def test_a_job_whose_lease_is_renewed_stays_with_its_worker():
    job = Job.claim(queued().pk)
    a_lease_passes()
    recovery.renew_leases([str(job.pk)])
    recovery.take_back_abandoned(held=[])
    assert job.while_held().exists()


def test_a_job_lost_before_any_call_runs_again_and_its_first_worker_cannot_write():
    first = Job.claim(queued().pk)
    the_worker_is_given_up_on()
    second = Job.claim(first.pk)

    second.publish({"by": "second"}, is_final=False)
    first.publish({"by": "first"})
    assert Job.objects.values_list("state", "result").get() == ("running", {"by": "second"})


def test_a_job_that_keeps_killing_its_worker_is_ended():
    job, claims = queued(), 0
    while Job.claim(job.pk):
        claims += 1
        the_worker_is_given_up_on()
    assert claims == recovery.MAX_ATTEMPTS
    assert answer_of(Job.objects.get()).code == "assistant_unreachable"


def test_bulk_work_that_began_is_not_repeated():
    Job.claim(submit(person("admin"), "some_import", {}, queue=BULK, seconds=600).pk)
    the_worker_is_given_up_on()
    assert Job.objects.get().is_over


def test_a_job_that_reached_the_provider_is_not_repeated(provider, use_provider):
    use_provider()
    run_task(str(queued().pk))
    Job.objects.update(state="running", result=None)  # as if its worker had died during the call
    the_worker_is_given_up_on()

    assert answer_of(Job.objects.get()).code == "assistant_unreachable"
    assert Job.claim(Job.objects.get().pk) is None


def test_a_worker_that_was_given_up_on_calls_no_provider(provider, use_provider, monkeypatch):
    use_provider()
    claim = Job.claim

    def claim_then_stall(job_id):
        job = claim(job_id)
        the_worker_is_given_up_on()
        return job

    monkeypatch.setattr(Job, "claim", claim_then_stall)
    run_task(str(queued().pk))
    assert (provider.requests, AuditEntry.objects.count(), Job.objects.get().state) == ([], 0, "queued")


def test_after_an_outage_the_other_workers_get_a_whole_lease():
    job = Job.claim(queued().pk)
    a_lease_passes()
    ours = watchdog.Watchdog([QUESTIONS], threads=1, heartbeat=HeartbeatWriter([QUESTIONS]))
    ours.last_round = ours.in_touch_since = time.monotonic() - 60
    ours.round()
    assert job.while_held().exists()

    ours.in_touch_since -= 60
    ours.last_round = time.monotonic() + 60
    ours.round()
    assert not job.while_held().exists()


@pytest.mark.parametrize(
    ("messages", "running", "is_deaf"), [(1, {}, True), (0, {}, False), (1, {0: None}, False)]
)
def test_a_worker_is_deaf_if_it_has_room_and_leaves_messages(messages, running, is_deaf, monkeypatch):
    for _ in range(messages):
        queued()
    ours = watchdog.Watchdog([QUESTIONS], threads=1, heartbeat=HeartbeatWriter([QUESTIONS]))
    ours.last_excused = time.monotonic() - watchdog.DEAF_SECONDS - 1
    monkeypatch.setattr(activity, "last_start", ours.last_excused)
    monkeypatch.setattr(activity, "by_thread", running)
    assert ours.is_deaf() == is_deaf
