"""Paying the updates that are owed, and recording how that goes. The caller holds the rebuild lock."""

from django.db.models import F
from django.utils import timezone

from assistant.errors import Unavailable
from assistant.search.embedders import current_embedder
from assistant.search.indexing import Pass, Progress
from assistant.search.models import Upkeep


class Interrupted(Exception):
    """Raised by `progress` to stop without a failure. The update stays owed."""


def catch_up(progress: Progress, force: bool = False) -> int:
    """How many records it embedded. A change made during a pass brings another. Raises Unavailable."""

    def report(done: int, to_do: int) -> None:
        progress(done, to_do)
        Upkeep.write(done=done, to_do=to_do, alive_at=timezone.now())

    embedded = 0
    try:
        while (upkeep := Upkeep.load()).is_owed or force:
            embedded += Pass(current_embedder(), report).run(force)
            force = False
            Upkeep.write(
                completed=upkeep.requested, updated_at=timezone.now(), error="", failed_at=None, failures=0
            )
    except Interrupted:
        raise
    except Exception as error:
        cause = (
            error.detail if isinstance(error, Unavailable) else f"The update failed ({type(error).__name__})."
        )
        Upkeep.write(error=cause, failed_at=timezone.now(), failures=F("failures") + 1)
        raise
    finally:
        Upkeep.write(alive_at=None)
    return embedded
