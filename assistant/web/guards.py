"""What views check first."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest

from assistant.register import catalog
from assistant.register.access import may_read
from assistant.register.lists import List
from assistant.register.models import Person


class SignedInRequest(HttpRequest):
    user: Person


def needs(permission: str) -> Callable[[Any], Any]:
    return permission_required(permission, raise_exception=True)


def readable_list(request: SignedInRequest, name: str) -> List:
    """An own list that is closed to someone is as absent as one that does not exist."""
    list_ = catalog.current().get(name)
    if list_ and may_read(request.user, list_):
        return list_
    raise PermissionDenied if list_ and list_.kind else Http404
