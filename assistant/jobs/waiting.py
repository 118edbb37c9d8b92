"""Waiting for jobs on the event loop. A waiter holds no thread and no connection: one poller serves all."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar
from uuid import UUID
from weakref import WeakKeyDictionary

from django.db import Error as DatabaseError
from django.db import connections
from django.db.models import BooleanField, ExpressionWrapper, Q
from django.utils import timezone

from assistant.jobs.models import Job

log = logging.getLogger(__name__)

T = TypeVar("T")

_PAUSE_SECONDS = 0.01
_PAUSE_PER_WAITER = 0.0005
_PAUSE_AFTER_FAILURE = 0.5
_QUICK = timedelta(seconds=0.3)
"""A job that gets so far this soon is about to end, and one reply does for two."""

_SHARED_THREADS = ThreadPoolExecutor(4, "database")
# Its own, so that slow queries on the others delay no wake-up.
_POLLING_THREAD = ThreadPoolExecutor(1, "poller")


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Runs code that uses the database on one of a few shared threads, and gives its connection back."""
    return await _run(_SHARED_THREADS, partial(function, *arguments))


async def _run(threads: ThreadPoolExecutor, function: Callable[[], T]) -> T:
    def run() -> T:
        try:
            return function()
        finally:
            connections.close_all()

    return await asyncio.get_running_loop().run_in_executor(threads, run)


async def wait_for(job: Job, *, first_result: bool = False, seconds: float | None = None) -> Job:
    """The job once it is over or, if asked, once it has a first result or `seconds` have passed."""
    # The poller sees a deadline pass. This limit is for when it cannot reach the database.
    limit = (job.deadline - timezone.now()).total_seconds() + _PAUSE_AFTER_FAILURE
    poller = _pollers.setdefault(asyncio.get_running_loop(), _Poller())
    with suppress(TimeoutError):
        await asyncio.wait_for(
            poller.watch(job.pk, first_result), limit if seconds is None else min(limit, seconds)
        )
    return await in_thread(_reloaded, job)


def _reloaded(job: Job) -> Job:
    try:
        job.refresh_from_db()
    except (Job.DoesNotExist, DatabaseError):
        job.deadline = timezone.now()
    return job


class _Poller:
    def __init__(self) -> None:
        self.waiters: dict[asyncio.Event, tuple[UUID, bool]] = {}
        self.task: asyncio.Task[None] | None = None

    async def watch(self, job_id: UUID, first_result: bool) -> None:
        ready = asyncio.Event()
        self.waiters[ready] = job_id, first_result
        if not self.task:
            self.task = asyncio.create_task(self._poll(), context=Context())
        try:
            await ready.wait()
        finally:
            del self.waiters[ready]

    async def _poll(self) -> None:
        try:
            while self.waiters:
                await asyncio.sleep(_PAUSE_SECONDS + _PAUSE_PER_WAITER * len(self.waiters))
                try:
                    await self._wake_the_ready()
                except DatabaseError:
                    log.warning("The database cannot be reached, so the waiting goes on")
                    await asyncio.sleep(_PAUSE_AFTER_FAILURE)
        finally:
            self.task = None

    async def _wake_the_ready(self) -> None:
        waiters = self.waiters.copy()
        ids = (
            {pk for pk, _ in waiters.values()},
            {pk for pk, first_result in waiters.values() if first_result},
        )
        is_over = await _run(_POLLING_THREAD, partial(_with_news, *ids))
        for ready, (job_id, first_result) in waiters.items():
            if job_id in is_over and (first_result or is_over[job_id]):
                ready.set()


def _with_news(job_ids: set[UUID], wanted_early: set[UUID]) -> dict[UUID, bool]:
    """Those that are over or have a result to show meanwhile, each with whether it is over."""
    now = timezone.now()
    over = Q(state=Job.State.DONE) | Q(deadline__lte=now)
    shows = Q(pk__in=wanted_early, first_result_at__isnull=False, created__lt=now - _QUICK)
    jobs = Job.objects.filter((Q(pk__in=job_ids) & over) | shows)
    return dict(jobs.values_list("pk", ExpressionWrapper(over, BooleanField())))


_pollers: WeakKeyDictionary[asyncio.AbstractEventLoop, _Poller] = WeakKeyDictionary()
