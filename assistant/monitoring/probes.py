"""Answered by a middleware and not a view, since a probe has no session and often no known host name."""

from collections.abc import Callable

from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST

from assistant.broker import QUESTIONS, depth
from assistant.errors import Unavailable
from assistant.monitoring.metrics import exposition
from config import env

View = Callable[[HttpRequest], HttpResponse]


def middleware(get_response: View) -> View:
    return lambda request: _PROBES.get(request.path.rstrip("/"), get_response)(request)


def liveness(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


def readiness(request: HttpRequest) -> HttpResponse:
    parts = {"database": _works(_query), "queue": _works(lambda: depth(QUESTIONS))}
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


def metrics(request: HttpRequest) -> HttpResponse:
    if not (token := env.current().server.metrics_token):
        return HttpResponse("Set ASKGRC_METRICS_TOKEN to serve metrics.\n", "text/plain", status=404)
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {token.get_secret_value()}"
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(exposition(), CONTENT_TYPE_LATEST, headers={"Cache-Control": "no-store"})


def _query() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _works(check: Callable[[], object]) -> bool:
    try:
        check()
    except (DatabaseError, Unavailable):
        return False
    return True


_PROBES: dict[str, View] = {"/healthz": liveness, "/readyz": readiness, "/metrics": metrics}
