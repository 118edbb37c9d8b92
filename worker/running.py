"""What surrounds every task: its name in the logs, a failure that quotes nothing, and its hold on a job."""

import logging
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import celery
from django.db.models.signals import post_save
from django.dispatch import receiver

from assistant.errors import AssistantUnreachable
from assistant.jobs.models import Job, claimed
from assistant.policy.models import AuditEntry, Outcome
from config import logs

log = logging.getLogger(__name__)


@dataclass
class Activity:
    by_thread: dict[int, Job | None] = field(default_factory=dict)
    """Each running task, with the job that it has claimed."""
    last_start: float = field(default_factory=time.monotonic)

    def job_ids(self) -> set[str]:
        return {str(job.pk) for job in self.by_thread.copy().values() if job}


activity = Activity()


class TaskFailed(Exception):
    """Stands for an exception in task results and Flower, where its message could quote a record."""


class Task(celery.Task):
    def __call__(self, *args: Any, **kwargs: Any) -> None:
        thread, started = threading.get_ident(), time.monotonic()
        activity.by_thread[thread], activity.last_start = None, started
        with logs.context(task=self.name):
            try:
                self.run(*args, **kwargs)
                return
            except self.throws:
                raise
            except Exception as error:
                log.exception("The task failed")
                failure = TaskFailed(type(error).__name__)
            finally:
                if activity.by_thread.pop(thread):
                    log.info("The job ended after %.3f s", time.monotonic() - started)
        raise failure


@receiver(claimed)
def _hold(job: Job, **_: Any) -> None:
    if (thread := threading.get_ident()) in activity.by_thread:
        activity.by_thread[thread] = job
        logs.add_context(job=str(job.pk))


@receiver(post_save, sender=AuditEntry)
def _before_a_provider_call(instance: AuditEntry, **_: Any) -> None:
    """In the audit row's transaction: either both say that a call was made, or there is no call."""
    job = activity.by_thread.get(threading.get_ident())
    if job and instance.outcome == Outcome.PENDING and not job.while_held().update(is_repeatable=False):
        raise AssistantUnreachable("The job is over, or with another worker, so nothing was sent.")
