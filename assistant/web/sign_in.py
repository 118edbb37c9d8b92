"""Ways in: a throttled password, or a link that works once."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac

from assistant.register.models import Person
from assistant.web.models import FailedSignIn
from config import env

# Lower for one address, so that a stranger's guesses do not lock the owner out at once.
_TRIES_FROM_AN_ADDRESS = 5
_TRIES_FROM_ANYWHERE = 25


class ThrottledBackend(ModelBackend):
    def authenticate(
        self, request: Any, username: Any = None, password: Any = None, **credentials: Any
    ) -> Any:
        if username is None or password is None:
            return None
        if is_throttled(request, username):
            raise PermissionDenied
        # Counted before the slow check, or guesses sent together would all get through.
        attempt = FailedSignIn.objects.create(account=_account(username), address=_address(request))
        if person := super().authenticate(request, username, password):
            FailedSignIn.objects.filter(account=attempt.account, address=attempt.address).delete()
        return person


def is_throttled(request: HttpRequest | None, username: str) -> bool:
    addresses = list(FailedSignIn.recent(_account(username)).values_list("address", flat=True))
    return (
        addresses.count(_address(request)) >= _TRIES_FROM_AN_ADDRESS or len(addresses) >= _TRIES_FROM_ANYWHERE
    )


def _account(username: str) -> str:
    return salted_hmac("sign-in", username.casefold(), algorithm="sha256").hexdigest()


def _address(request: HttpRequest | None) -> str:
    return request.META.get("REMOTE_ADDR", "")[:64] if request else ""


def purge() -> None:
    FailedSignIn.purge()


def site_address(port: int = 8000) -> str:
    url = env.current().server.url
    return str(url).rstrip("/") if url else f"http://127.0.0.1:{port}"


def sign_in_path(person: Person) -> str:
    """The token depends on the time of the last sign-in, so using it ends it."""
    return reverse("sign-in-link", args=[person.pk, default_token_generator.make_token(person)])


def sign_in_link(person: Person, port: int) -> str:
    return site_address(port) + sign_in_path(person)


def person_of_link(person_id: int, token: str) -> Person | None:
    person = Person.objects.filter(pk=person_id, is_active=True).first()
    return person if default_token_generator.check_token(person, token) else None
