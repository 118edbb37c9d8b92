"""What a session remembers of how it began, and finding a person's sessions."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import models
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assistant.register.models import Person

WAY, SECOND_FACTOR, CAME_BY_LINK = "way", "second_factor", "came_by_link"
_ORIGIN = "origin"
# The first that a browser names is the true one: each also names those that it descends from.
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
_SYSTEMS = {"Windows": "Windows", "Android": "Android", "like Mac": "iOS", "Mac": "macOS", "Linux": "Linux"}


class Way(models.TextChoices):
    """The values are the methods of allauth's authentication records."""

    PASSWORD = "password", _("Password")
    PASSKEY = "mfa", _("Passkey")
    PROVIDER = "socialaccount", _("Single sign-on")
    LINK = "link", _("Sign-in link")
    RESCUE = "rescue", _("Rescue link")


@dataclass(frozen=True)
class OpenSession:
    key: str
    data: dict[str, Any]

    @property
    def id(self) -> str:
        """For a page, where the key itself would be a credential."""
        return hashlib.sha256(self.key.encode()).hexdigest()[:16]

    @property
    def way(self) -> object:
        return Way(self.data[WAY]).label if WAY in self.data else ""

    @property
    def origin(self) -> dict[str, Any]:
        return self.data.get(_ORIGIN, {})

    @property
    def began(self) -> datetime | None:
        return datetime.fromtimestamp(self.origin["at"], UTC) if self.origin else None

    def end(self) -> None:
        SessionStore().delete(self.key)


def begin(request: HttpRequest, way: Way, has_second_factor: bool) -> None:
    agent = request.headers.get("User-Agent", "")
    names = (
        next((name for sign, name in each.items() if sign in agent), "") for each in (_BROWSERS, _SYSTEMS)
    )
    origin = {
        "at": time.time(),
        "address": request.META.get("REMOTE_ADDR", ""),
        "browser": ", ".join(filter(None, names)) or agent[:60],
    }
    request.session.update(
        {WAY: way.value, SECOND_FACTOR: has_second_factor, CAME_BY_LINK: way in (Way.LINK, Way.RESCUE)}
    )
    request.session[_ORIGIN] = origin


def of(person: Person) -> list[OpenSession]:
    """Newest first, and without those that a new password has ended."""
    signature = person.get_session_auth_hash()
    found = [each for each in _all_of(person) if each.data.get(auth.HASH_SESSION_KEY) == signature]
    return sorted(found, key=lambda session: -session.origin.get("at", 0))


def end_all(person: Person, but: str | None = None) -> None:
    for session in [each for each in _all_of(person) if each.key != but]:
        session.end()


def _all_of(person: Person) -> Iterator[OpenSession]:
    """Also those that wait for a second factor. Sessions last hours, so there are few to go through."""
    store = SessionStore()
    rows = Session.objects.filter(expire_date__gt=timezone.now()).values_list("session_key", "session_data")
    for key, encoded in rows:
        data = store.decode(encoded)
        if str(person.pk) in (data.get(auth.SESSION_KEY), data.get("account_authentication_methods_user")):
            yield OpenSession(key, data)
