"""Finding the jobs that the queue or a worker lost. The row is the truth; a message is only a nudge."""

import logging
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from assistant.broker import depth, send
from assistant.jobs.models import Job

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=10)
"""A running job whose lease was not renewed in this long has lost its worker."""
DELIVERY = timedelta(seconds=3)
MAX_ATTEMPTS = 3
"""A job that kills its worker must not kill them all."""


def renew_leases(job_ids: Collection[str]) -> None:
    """Those that it runs, and those whose message it has taken and not yet started."""
    _update_unlocked(Job.objects.filter(pk__in=job_ids).exclude(state=Job.State.DONE), touched=timezone.now())


def take_back_abandoned(held: Collection[str]) -> None:
    """Queues them again if they have had no effect yet. The others end now, not at their deadline."""
    now = timezone.now()
    abandoned = Job.live(Job.State.RUNNING).filter(touched__lt=now - LEASE).exclude(pk__in=held)
    for job_id in list(abandoned.values_list("pk", flat=True)):
        job = abandoned.filter(pk=job_id)
        if _update_unlocked(job.filter(is_repeatable=True, attempt__lt=MAX_ATTEMPTS), state=Job.State.QUEUED):
            log.warning("The job lost its worker, and is queued again", extra={"job": str(job_id)})
        elif _update_unlocked(
            job.filter(Q(is_repeatable=False) | Q(attempt__gte=MAX_ATTEMPTS)), deadline=now
        ):
            log.warning("The job lost its worker, and cannot be repeated", extra={"job": str(job_id)})


def resend_missing(queue: str) -> None:
    """Only as many as the broker is short of, so a backlog is not multiplied. The oldest go missing first."""
    waiting = Job.live(Job.State.QUEUED).filter(queue=queue)
    overdue = waiting.filter(touched__lt=timezone.now() - DELIVERY)
    if not overdue.exists() or (missing := waiting.count() - depth(queue)) <= 0:
        return
    for job_id, task in list(overdue.order_by("touched").values_list("pk", "task")[:missing]):
        if overdue.filter(pk=job_id).update(touched=timezone.now()):
            send(task, str(job_id), queue=queue)
            log.info("The job's message is sent again", extra={"job": str(job_id)})


def _update_unlocked(jobs: QuerySet[Job], **fields: Any) -> int:
    """An import may hold its row for minutes, and meanwhile a worker has other leases to renew."""
    with transaction.atomic():
        unlocked = jobs.select_for_update(skip_locked=True)
        return Job.objects.filter(pk__in=unlocked.values("pk")).update(**fields)
