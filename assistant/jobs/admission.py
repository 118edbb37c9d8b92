"""A web process admits questions one at a time, so that a crowd of them does not slow every other page.

Python runs one thread at a time. Among 200 of them a search would get a two-hundredth of a core; beside
one, it gets half.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from weakref import WeakKeyDictionary

_LONGEST_TURN = 0.2
"""Whatever takes longer is waiting for the database or the broker, and must not hold the others up."""
LONGEST_LINE = 250


class Admission:
    def __init__(self) -> None:
        self.waiting = 0
        self._turn, self._giving_way = asyncio.Lock(), asyncio.Lock()

    @property
    def is_crowded(self) -> bool:
        return self.waiting >= LONGEST_LINE

    @asynccontextmanager
    async def turn(self, gives_way: bool = False) -> AsyncIterator[None]:
        """Those that give way join the line one at a time, so that a crowd of others goes first."""
        async with self._giving_way if gives_way else nullcontext():
            self.waiting += 1
            try:
                await self._turn.acquire()
            finally:
                self.waiting -= 1
        loop = asyncio.get_running_loop()
        ended = loop.create_future()
        ended.add_done_callback(lambda _: self._turn.release())
        overtime = loop.call_later(_LONGEST_TURN, ended.cancel)
        try:
            yield
        finally:
            overtime.cancel()
            ended.cancel()


_by_loop: WeakKeyDictionary[asyncio.AbstractEventLoop, Admission] = WeakKeyDictionary()


def admission() -> Admission:
    loop = asyncio.get_running_loop()
    if loop not in _by_loop:
        _by_loop[loop] = Admission()
    return _by_loop[loop]
