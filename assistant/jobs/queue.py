"""Handing work to the worker. Tasks are sent by name, and carry ids only."""

import logging
from datetime import timedelta
from typing import Any

from celery import current_app
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from kombu.exceptions import OperationalError
from redis import RedisError

from assistant.errors import AssistantUnreachable
from assistant.jobs.models import Job
from assistant.register.models import Person
from config import env

log = logging.getLogger(__name__)

QUESTIONS, BULK = "questions", "bulk"
"""The queues. Indexing and imports have their own, so that they never delay a question."""

_PROVIDER_CALLS = 2
_SLACK_SECONDS = 15
# Celery's own connection would block a request for as long as the broker is down.
_IMPATIENT = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 1}


class TooMany(Exception):
    """The asker's rate limit is reached, or the queue is full. The message is for the asker."""

    retry_after = 60


def send(task: str, *ids: str, queue: str = QUESTIONS, **options: Any) -> None:
    """Raises AssistantUnreachable, quickly, if the broker is down."""
    try:
        with current_app.connection_for_write(transport_options=_IMPATIENT) as connection:
            current_app.send_task(task, ids, queue=queue, connection=connection, retry=False, **options)
    except (OperationalError, RedisError, OSError) as error:
        log.warning("The broker refused task %s: %s", task, type(error).__name__)
        raise AssistantUnreachable("The queue cannot be reached. Run: askgrc doctor") from None


def submit(person: Person, task: str, request: dict[str, Any]) -> Job:
    """Raises TooMany or AssistantUnreachable. It commits, so no worker can be ahead of the row."""
    allowed = timedelta(seconds=_PROVIDER_CALLS * env.current().assistant.timeout + _SLACK_SECONDS)
    with transaction.atomic(durable=True):
        _check_room(person)
        job = Job.objects.create(person=person, task=task, request=request, deadline=timezone.now() + allowed)
    try:
        send(task, str(job.pk))
    except AssistantUnreachable:
        job.delete()
        raise
    return job


def _check_room(person: Person) -> None:
    configuration, now = env.current(), timezone.now()
    if limit := configuration.assistant.rate_limit:
        Person.objects.select_for_update(no_key=True).filter(pk=person.pk).exists()
        if Job.objects.filter(person=person, created__gt=now - timedelta(minutes=1)).count() >= limit:
            raise TooMany(_("You can ask {count} questions a minute. Wait a moment.").format(count=limit))
    if (
        Job.objects.filter(state=Job.State.QUEUED, deadline__gt=now).count()
        >= configuration.server.queue_limit
    ):
        raise TooMany(_("The assistant has too many questions waiting. Try again in a moment."))
