"""Questions and their polls wait for their turn. Past a long line, a question is refused at once."""

from collections.abc import Awaitable, Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.decorators import async_only_middleware

from assistant.jobs.admission import admission
from assistant.jobs.queue import TooMany

_PALETTE, _REST = "/api/assistant/", "/api/v1/assistant/"
_PATHS = tuple(f"{root}{end}/" for root in (_PALETTE, _REST) for end in ("ask", "answers"))

Handler = Callable[[HttpRequest], Awaitable[HttpResponse]]


@async_only_middleware
def middleware(get_response: Handler) -> Handler:
    async def in_turn(request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(_PATHS):
            return await get_response(request)
        is_a_poll = request.method == "GET"
        if admission().is_crowded and not is_a_poll:
            return _refusal(request)
        # A question that is accepted sooner is answered sooner. A poll that is late loses nothing.
        async with admission().turn(gives_way=is_a_poll):
            return await get_response(request)

    return in_turn


def _refusal(request: HttpRequest) -> HttpResponse:
    """It reads no session, which would cost as much as taking the question."""
    with translation.override(translation.get_language_from_request(request)):
        message = str(TooMany.waiting())
        if request.path.startswith(_PALETTE):
            return HttpResponse(
                render_to_string("palette/refusal.html", {"message": message, "code": "refused"})
            )
    headers = {"Retry-After": str(TooMany.retry_after)}
    return JsonResponse({"detail": message, "code": "throttled"}, status=429, headers=headers)
