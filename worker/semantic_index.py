"""The semantic index's updates, which one lock serialises across every process."""

from contextlib import suppress

from assistant.search.indexing import Progress
from assistant.search.models import Upkeep
from assistant.search.rebuild import catch_up
from worker.locks import LockBusy, exclusive

LOCK = "semantic-index"


def update(progress: Progress = lambda done, to_do: None, wait: bool = False, force: bool = False) -> int:
    """How many records this call embedded. Raises Unavailable.

    Whoever finds the lock taken may leave: its holder looks for new requests after it lets go.
    """
    embedded = 0
    with suppress(LockBusy):
        while Upkeep.load().is_owed:
            embedded += _update_once(progress, wait, force)
            force = False
    return embedded


def _update_once(progress: Progress, wait: bool, force: bool) -> int:
    with exclusive(LOCK, wait) as check_lock:

        def on_progress(done: int, to_do: int) -> None:
            check_lock()
            progress(done, to_do)

        return catch_up(on_progress, force)
