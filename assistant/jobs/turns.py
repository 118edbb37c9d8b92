"""Questions take turns in the web process, so that a crowd of them does not slow every other page.

Python runs one thread at a time. Among 200 of them a search would get a two-hundredth of a core; beside
one, it gets half.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from weakref import WeakKeyDictionary

from django.http import HttpRequest, HttpResponse
from django.utils.decorators import async_only_middleware

_PATHS = tuple(f"{root}/assistant/{end}/" for root in ("/api", "/api/v1") for end in ("ask", "answers"))
_LONGEST_TURN = 0.2
"""Whatever takes longer is waiting for the database or the broker, and must not hold the others up."""

_lanes: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()
_side_lanes: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()

Handler = Callable[[HttpRequest], Awaitable[HttpResponse]]


@asynccontextmanager
async def turn(gives_way: bool = False) -> AsyncIterator[None]:
    """Those that give way join the line one at a time, so that a crowd of others goes first."""
    loop = asyncio.get_running_loop()
    lane = _lanes.setdefault(loop, asyncio.Lock())
    async with _side_lanes.setdefault(loop, asyncio.Lock()) if gives_way else nullcontext():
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
        # A question that is accepted sooner is answered sooner. A poll that is late loses nothing.
        async with turn(gives_way=request.method == "GET"):
            return await get_response(request)

    return in_turn
