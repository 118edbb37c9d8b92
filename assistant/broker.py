"""Sending a task to the worker, by name and with ids only. Any part may."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from assistant.errors import AssistantUnreachable
from config import env
from config.broker import broker_settings

log = logging.getLogger(__name__)

QUESTIONS, BULK = "questions", "bulk"
"""The queues. Indexing and imports have their own, so that they never delay a question."""

# Celery's own connection would block a request for as long as the broker is down.
_IMPATIENT = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 1}
_MOST_CONNECTIONS = 200
"""Each is opened only once all the others are in use."""


def send(task: str, *ids: str, queue: str = QUESTIONS, **options: Any) -> None:
    """Raises AssistantUnreachable, quickly, if the broker is down."""
    with _connected() as (app, connection):
        app.send_task(task, ids, queue=queue, connection=connection, retry=False, **options)


def depth(queue: str) -> int:
    """The messages that no worker has taken. Raises AssistantUnreachable."""
    with _connected() as (_, connection):
        return connection.default_channel.queue_declare(queue).message_count


@contextmanager
def _connected() -> Iterator[tuple[Any, Any]]:
    # Slow to load, and most commands send nothing.
    from kombu.exceptions import OperationalError
    from redis import RedisError

    configuration = env.current()
    app, connections = _sender(configuration.server.redis_url, configuration.home, os.getpid())
    try:
        with connections.acquire(block=True) as connection:
            yield app, connection
    except (OperationalError, RedisError, OSError) as error:
        log.warning("The broker cannot be reached: %s", error)
        raise AssistantUnreachable("The queue cannot be reached. Run: askgrc doctor") from None


@cache
def _sender(redis_url: SecretStr | None, home: Path, process: int) -> tuple[Any, Any]:
    """A forked process needs its own connections."""
    from celery import Celery

    app = Celery("askgrc", set_as_current=False, fixups=[], changes=broker_settings(redis_url, home))
    return app, app.connection_for_write(transport_options=_IMPATIENT).Pool(_MOST_CONNECTIONS)
