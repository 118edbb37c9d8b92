"""Asking for the index to be updated. Nothing here embeds, so any process may call it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from assistant.broker import BULK, send
from assistant.errors import Unavailable
from assistant.search.models import SILENCE, Upkeep
from assistant.search.sources import WITHOUT_MEANING
from config import env

UPDATE = "update_semantic_index"
DEBOUNCE_SECONDS = 2


def is_enabled() -> bool:
    return env.current().assistant.semantic_enabled


def on_records_changed(lists: Sequence[str], **_: Any) -> None:
    if set(lists) - {WITHOUT_MEANING} and is_enabled():
        owe_update()
        transaction.on_commit(_queue_after_change, robust=True)


def owe_update() -> None:
    Upkeep.write(requested=F("requested") + 1)


def queue_update(delay: float = 0) -> None:
    """Callers share one task until it starts. Raises Unavailable if the queue is down."""
    now = timezone.now()
    if Upkeep.objects.filter(Q(queued_at=None) | Q(queued_at__lte=now - SILENCE)).update(queued_at=now):
        try:
            send(UPDATE, queue=BULK, countdown=delay or None)
        except Unavailable:
            Upkeep.objects.update(queued_at=None)
            raise


def _queue_after_change() -> None:
    # The change is saved and its update is owed, so the schedule makes up for a queue that is down.
    with suppress(Unavailable):
        queue_update(DEBOUNCE_SECONDS)
