"""Replying to an HTTP request once a job is ready.

Django keeps a thread for every open request, even in an async view. So the view returns at once, and
`HeldReplies`, which wraps Django, holds the reply back while it waits.
"""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from asgiref.sync import async_to_sync
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponse
from django.utils import translation

from assistant.jobs.admission import admission
from assistant.jobs.models import Job
from assistant.jobs.waiting import in_thread, wait_for

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]

_HOLD = "askgrc.hold"
_PLACEHOLDER_STATUS = 202


@dataclass
class _Hold:
    final_reply: Callable[[], Awaitable[HttpResponse]] | None = None


def reply_when_ready(
    request: HttpRequest,
    job: Job,
    reply: Callable[[Job], HttpResponse],
    *,
    first_result: bool = False,
    seconds: float | None = None,
) -> HttpResponse:
    """For a view to return. The client gets `reply(job)` when `wait_for` ends.

    `reply` runs on another thread, in the request's language, and may use the database. It gives a plain
    Django response, such as a JsonResponse, to which the middleware's headers are added.
    """
    language = translation.get_language()

    def build(ready: Job) -> HttpResponse:
        with translation.override(language):
            return convert_exception_to_response(lambda _: reply(ready))(request)  # type: ignore[return-value]

    wait = partial(wait_for, job, first_result=first_result, seconds=seconds)

    async def final_reply() -> HttpResponse:
        ready = await wait()
        async with admission().turn(gives_way=True):
            return await in_thread(build, ready)

    if not (hold := getattr(request, "scope", {}).get(_HOLD)):
        # Under WSGI, as with `runserver`, there is only the request's thread to wait on.
        return reply(job if job.is_over else async_to_sync(wait)())
    hold.final_reply = final_reply
    return HttpResponse(status=_PLACEHOLDER_STATUS)


class HeldReplies:
    def __init__(self, django: Application) -> None:
        self.django = django

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        hold, held = _Hold(), list[Message]()

        async def hold_or_send(message: Message) -> None:
            if held or (hold.final_reply and message.get("status") == _PLACEHOLDER_STATUS):
                held.append(message)
            else:
                await send(message)

        await self.django({**scope, _HOLD: hold}, receive, hold_or_send)
        if held and hold.final_reply and (response := await _unless_gone(hold.final_reply, receive)):
            headers = _headers(held[0]["headers"], response)
            await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
            await send({"type": "http.response.body", "body": response.content})


async def _unless_gone(reply: Callable[[], Awaitable[HttpResponse]], receive: Receive) -> HttpResponse | None:
    """Django has read the body, so the next message can only say that the client has left."""
    replying, leaving = asyncio.ensure_future(reply()), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([replying, leaving], return_when=asyncio.FIRST_COMPLETED)
        return replying.result() if replying.done() else None
    finally:
        replying.cancel()
        leaving.cancel()


def _headers(from_middleware: list[tuple[bytes, bytes]], response: HttpResponse) -> list[tuple[bytes, bytes]]:
    response["Content-Length"] = len(response.content)
    own = [(name.encode(), value.encode("latin-1")) for name, value in response.items()]
    return own + [(name, value) for name, value in from_middleware if name.decode() not in response]
