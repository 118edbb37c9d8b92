"""A worker's threads compute two at a time, and give their slot up while they wait for a provider.

Python runs one thread at a time, so more would finish no sooner. They would starve the thread that talks to
providers, until its connections timed out.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_WIDTH = 2
_PATIENCE = 0.25
"""If no slot comes free in this long, those ahead are waiting on something, and the next one goes anyway."""

_slots, _line = threading.Semaphore(_WIDTH), threading.Lock()


class _Mine(threading.local):
    is_inside = has_a_slot = False


_mine = _Mine()


@contextmanager
def held() -> Iterator[None]:
    _enter()
    try:
        yield
    finally:
        _leave()


@contextmanager
def released() -> Iterator[None]:
    was_inside = _mine.is_inside
    _leave()
    try:
        yield
    finally:
        if was_inside:
            _enter()


def _enter() -> None:
    with _line:
        _mine.is_inside, _mine.has_a_slot = True, _slots.acquire(timeout=_PATIENCE)


def _leave() -> None:
    if _mine.has_a_slot:
        _slots.release()
    _mine.is_inside = _mine.has_a_slot = False
