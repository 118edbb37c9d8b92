"""Handing a job to the worker."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Min
from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.broker import QUESTIONS, send
from assistant.errors import AssistantUnreachable
from assistant.jobs.models import Job
from assistant.register.models import Person
from config import env

_PROVIDER_CALLS = 2
_SLACK_SECONDS = 15
_BACKLOG, _SHARE_SPENT_WAITING = 100, 1 / 15
"""With so many waiting, the oldest for this share of its time, a new job would miss its deadline."""


class TooMany(Exception):
    """The asker's rate limit is reached, or the queue is full. The message is for the asker."""

    retry_after = 60

    @classmethod
    def waiting(cls) -> "TooMany":
        return cls(_("The assistant has too many questions waiting. Try again in a moment."))


def submit(
    person: Person, task: str, request: dict[str, Any], queue: str = QUESTIONS, seconds: float | None = None
) -> Job:
    """Raises TooMany or AssistantUnreachable. It commits, so no worker can be ahead of the row.

    `seconds` is the time to its deadline, for work that is not a question.
    """
    seconds = seconds or _PROVIDER_CALLS * env.current().assistant.timeout + _SLACK_SECONDS
    with transaction.atomic(durable=True):
        _check_room(person, queue, seconds)
        job = Job.objects.create(
            person=person,
            task=task,
            queue=queue,
            request=request,
            deadline=timezone.now() + timedelta(seconds=seconds),
            # Bulk work writes to the register, and its row does not say how far it went.
            is_repeatable=queue == QUESTIONS,
        )
    try:
        send(task, str(job.pk), queue=queue)
    except AssistantUnreachable:
        # A broker may take a message and fail to say so. If a worker has the job, it stands.
        if Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).delete()[0]:
            raise
    return job


def _check_room(person: Person, queue: str, seconds: float) -> None:
    configuration = env.current()
    if limit := configuration.assistant.rate_limit:
        Person.objects.select_for_update(no_key=True).filter(pk=person.pk).exists()
        minute_ago = timezone.now() - timedelta(minutes=1)
        if Job.objects.filter(person=person, queue=queue, created__gt=minute_ago).count() >= limit:
            raise TooMany(_("You can ask {count} questions a minute. Wait a moment.").format(count=limit))
    waiting = (
        Job.live(Job.State.QUEUED).filter(queue=queue).aggregate(count=Count("pk"), since=Min("created"))
    )
    too_long_ago = timezone.now() - timedelta(seconds=seconds * _SHARE_SPENT_WAITING)
    is_behind = waiting["count"] >= _BACKLOG and waiting["since"] < too_long_ago
    if is_behind or waiting["count"] >= configuration.server.queue_limit:
        raise TooMany.waiting()
