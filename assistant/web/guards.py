"""What views check first."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest

from assistant.register.access import may_read
from assistant.register.kinds import KINDS, Kind
from assistant.register.models import Person


class SignedInRequest(HttpRequest):
    user: Person


def needs(permission: str) -> Callable[[Any], Any]:
    return permission_required(permission, raise_exception=True)


def readable_kind(request: SignedInRequest, name: str) -> Kind:
    if name not in KINDS:
        raise Http404
    if not may_read(request.user, KINDS[name]):
        raise PermissionDenied
    return KINDS[name]
