"""A worker's threads compute two at a time, and step aside while they wait for a provider.

Python runs one thread at a time, so more would finish no sooner. They would starve the thread that talks to
providers, until its connections timed out.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_WIDTH = 2
_PATIENCE = 0.25
"""If no place comes free in this long, those ahead are waiting on something, and the next one goes anyway."""

_places, _line = threading.Semaphore(_WIDTH), threading.Lock()


class _Mine(threading.local):
    is_inside = has_a_place = False


_mine = _Mine()


@contextmanager
def inside() -> Iterator[None]:
    _enter()
    try:
        yield
    finally:
        _leave()


@contextmanager
def aside() -> Iterator[None]:
    was_inside = _mine.is_inside
    _leave()
    try:
        yield
    finally:
        if was_inside:
            _enter()


def _enter() -> None:
    with _line:
        _mine.is_inside, _mine.has_a_place = True, _places.acquire(timeout=_PATIENCE)


def _leave() -> None:
    if _mine.has_a_place:
        _places.release()
    _mine.is_inside = _mine.has_a_place = False
