"""Every error is JSON, with a `detail` for people and a `code` for programs."""

from typing import Any

import pydantic
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, views
from rest_framework.response import Response

from assistant.jobs.queue import TooMany


class Problem(pydantic.BaseModel):
    detail: str
    code: str


class InvalidInput(Problem):
    errors: dict[str, list[str]] = {}


@csrf_exempt
@login_not_required
def not_found(request: HttpRequest, rest: str) -> JsonResponse:
    """For an address that matches no route, such as one with a malformed id."""
    return JsonResponse({"detail": exceptions.NotFound().detail, "code": "not_found"}, status=404)


def handle(error: Exception, context: Any) -> Response | None:
    if isinstance(error, RequestDataTooBig):
        return Response({"detail": "The request is too large.", "code": "too_large"}, 413)
    if isinstance(error, RecursionError):
        error = exceptions.ParseError("The JSON is nested too deeply.")
    elif isinstance(error, TooMany):
        error = exceptions.Throttled(error.retry_after, str(error))
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    response = views.exception_handler(error, context)
    if response and isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        summary = " ".join(f"{name}: {' '.join(map(str, texts))}" for name, texts in error.detail.items())
        response.data = {"detail": summary, "code": "invalid", "errors": error.detail}
    elif response and isinstance(detail := getattr(error, "detail", None), exceptions.ErrorDetail):
        response.data = {"detail": detail, "code": detail.code}
    return response
