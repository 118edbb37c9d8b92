"""A thread in each worker: it renews its jobs' leases, recovers lost jobs, and ends a deaf worker."""

import logging
import os
import signal
import threading
import time
from contextlib import suppress
from uuid import UUID

from celery.worker import state
from django.db import Error as DatabaseError
from django.db import connection

from assistant.broker import depth
from assistant.errors import Unavailable
from assistant.jobs import recovery
from worker.heartbeat import HeartbeatWriter
from worker.running import activity

log = logging.getLogger(__name__)

ROUND_SECONDS = 2
DEAF_SECONDS = 45


class Watchdog(threading.Thread):
    def __init__(self, queues: list[str], threads: int, heartbeat: HeartbeatWriter) -> None:
        super().__init__(name="watchdog", daemon=True)
        self.queues, self.threads, self.heartbeat = queues, threads, heartbeat
        self.last_round = self.in_touch_since = self.last_excused = time.monotonic()

    def run(self) -> None:
        while True:
            try:
                self.round()
            except Unavailable:
                self.last_excused = time.monotonic()
            except Exception:
                log.exception("Lost jobs could not be looked for")
                self.last_excused = time.monotonic()
                # Otherwise the connection is kept, so that a round never queues for one behind the jobs.
                with suppress(DatabaseError):
                    connection.close()
            time.sleep(ROUND_SECONDS)

    def round(self) -> None:
        self.heartbeat.beat()
        if held := _jobs_in_hand():
            recovery.renew_leases(held)
        # While this worker could not write, no doubt the others could not: they get a whole lease.
        now, lease = time.monotonic(), recovery.LEASE.total_seconds()
        if now - self.last_round > lease / 2:
            self.in_touch_since = now
        self.last_round = now
        if now - self.in_touch_since >= lease:
            recovery.take_back_abandoned(held)
        for queue in self.queues:
            recovery.resend_missing(queue)
        if self.is_deaf():
            log.error("Messages wait and this worker takes none: it stops, to be started again")
            self.last_excused = now
            os.kill(os.getpid(), signal.SIGTERM)

    def is_deaf(self) -> bool:
        """Celery can outlive its connection, and then look well and consume nothing."""
        now = time.monotonic()
        if len(activity.by_thread) >= self.threads or not any(map(depth, self.queues)):
            self.last_excused = now
        return now - max(self.last_excused, activity.last_start) > DEAF_SECONDS


def _jobs_in_hand() -> set[str]:
    """Those that run and, unless the worker is stopping, those about to, by their tasks' argument."""
    ids = activity.job_ids()
    for request in state.requests.copy().values() if state.should_stop is None else ():
        with suppress(ValueError, IndexError):
            ids.add(str(UUID(str(request.args[0]))))
    return ids
