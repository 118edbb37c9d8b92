"""Questions take turns in the web process, so that a crowd of them does not slow every other page.

Python runs one thread at a time. Among 200 of them a search would get a two-hundredth of a core; beside
one, it gets half.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from weakref import WeakKeyDictionary

from django.http import HttpRequest, HttpResponse
from django.utils.decorators import async_only_middleware

_PATHS = tuple(f"{root}/assistant/{end}/" for root in ("/api", "/api/v1") for end in ("ask", "answers"))
_LONGEST_TURN = 0.2
"""Whatever takes longer is waiting for the database or the broker, and must not hold the others up."""

_lanes: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()

Handler = Callable[[HttpRequest], Awaitable[HttpResponse]]


@asynccontextmanager
async def turn() -> AsyncIterator[None]:
    loop = asyncio.get_running_loop()
    lane = _lanes.setdefault(loop, asyncio.Lock())
    await lane.acquire()
    ended = loop.create_future()
    ended.add_done_callback(lambda _: lane.release())
    overtime = loop.call_later(_LONGEST_TURN, ended.cancel)
    try:
        yield
    finally:
        overtime.cancel()
        ended.cancel()


@async_only_middleware
def middleware(get_response: Handler) -> Handler:
    async def in_turn(request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(_PATHS):
            return await get_response(request)
        async with turn():
            return await get_response(request)

    return in_turn
