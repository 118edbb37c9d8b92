import logging
import threading
from contextlib import suppress
from typing import Any

from celery.signals import worker_ready, worker_shutting_down

from assistant.broker import BULK, send
from assistant.errors import Unavailable
from assistant.search import freshness
from assistant.search.embedders import current_embedder
from assistant.search.models import Upkeep
from assistant.search.rebuild import Interrupted
from worker import semantic_index
from worker.celery import app

log = logging.getLogger(__name__)
_stopping = threading.Event()


@app.task(name=freshness.UPDATE, throws=(Unavailable,))
def update() -> None:
    Upkeep.objects.update(queued_at=None)
    if not freshness.is_enabled():
        return
    try:
        with suppress(Interrupted):
            semantic_index.update(_leave_if_stopping)
    except Unavailable as error:
        log.warning("The semantic index is not up to date. %s", error.detail)
        raise


@app.task(name="rebuild_semantic_index", throws=(Unavailable,))
def rebuild() -> None:
    """At start-up and nightly, for what no signal told of: a new model, or a change made in SQL."""
    if freshness.is_enabled():
        freshness.owe_update()
        update.run()


@app.task(name="resume_semantic_index", throws=(Unavailable,), ignore_result=True)
def resume() -> None:
    """Every minute, for an update that was killed, failed, or lost by the queue."""
    upkeep = Upkeep.load()
    if upkeep.is_owed and not upkeep.is_backing_off:
        update.run()


def _leave_if_stopping(done: int, to_do: int) -> None:
    if _stopping.is_set():
        raise Interrupted


@worker_shutting_down.connect
def _on_stop(**_: Any) -> None:
    _stopping.set()


@worker_ready.connect
def _on_start(**_: Any) -> None:
    if freshness.is_enabled():
        threading.Thread(target=_start_up, name="semantic start-up", daemon=True).start()


def _start_up() -> None:
    # The rebuild reports what is wrong. It runs on one worker, but each needs the model to answer questions.
    with suppress(Unavailable):
        send(rebuild.name, queue=BULK)
        current_embedder().prepare()
