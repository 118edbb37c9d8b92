import threading
import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from celery.signals import worker_shutting_down
from django.utils import timezone

from assistant.broker import QUESTIONS
from assistant.digests import delivery
from assistant.digests.models import Digest
from assistant.jobs.models import Job
from worker.celery import app
from worker.locks import LockBusy, exclusive

_RECENTLY = timedelta(seconds=5)
_REST_PER_SECOND_OF_WORK = 9
_LONGEST_REST = 2

_stopping = threading.Event()


@app.task(name=delivery.SEND_DIGESTS, ignore_result=True)
def send_digests() -> None:
    """One worker sends them all, in turn. If it dies, its lock is freed and beat's next call goes on."""
    with suppress(LockBusy), exclusive("digests") as check_lock:
        while not _stopping.is_set():
            began = time.monotonic()
            check_lock()
            if not delivery.step(check_lock):
                Digest.purge()
                return
            _give_way_to_questions(time.monotonic() - began)


def _give_way_to_questions(seconds_worked: float) -> None:
    if Job.objects.filter(queue=QUESTIONS, created__gt=timezone.now() - _RECENTLY).exists():
        _stopping.wait(min(seconds_worked * _REST_PER_SECOND_OF_WORK, _LONGEST_REST))


@worker_shutting_down.connect
def _on_stop(**_: Any) -> None:
    _stopping.set()
