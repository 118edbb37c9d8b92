"""Signs of life from the processes that have no port."""

import logging
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection
from django_celery_beat.schedulers import DatabaseScheduler

from assistant.jobs.models import Heartbeat
from config import env

log = logging.getLogger(__name__)


class HeartbeatWriter:
    """Writes to the database, for the metrics, and touches a file, for a container's health check."""

    def __init__(self, roles: list[str]) -> None:
        self.roles, self.process = roles, uuid.uuid4()
        self.file: Path | None = env.current().server.pulse_file

    def beat(self) -> None:
        Heartbeat.give(self.process, self.roles)
        if self.file:
            self.file.touch()

    def stop(self) -> None:
        with suppress(DatabaseError):
            Heartbeat.objects.filter(process=self.process).delete()


class Scheduler(DatabaseScheduler):
    """Beats from its own loop, so that a scheduler that is stuck falls silent."""

    def __init__(self, *args: Any, **options: Any) -> None:
        self.heartbeat = HeartbeatWriter([Heartbeat.BEAT])
        super().__init__(*args, **options)

    def tick(self, *args: Any, **options: Any) -> float:
        try:
            self.heartbeat.beat()
            return super().tick(*args, **options)
        except DatabaseError:
            log.exception("The schedule cannot be read")
            connection.close()
            return self.max_interval

    def close(self) -> None:
        self.heartbeat.stop()
        super().close()
