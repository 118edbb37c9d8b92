"""How allauth checks passwords and second factors here. Single sign-on is in `oidc`."""

import base64
import logging
import secrets
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.account.internal.stagekit import clear_login
from allauth.account.stages import LoginStage
from allauth.core.internal import ratelimit
from allauth.mfa.adapter import DefaultMFAAdapter
from cryptography.fernet import Fernet, InvalidToken
from django.contrib import auth, messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from assistant.accounts import identities, links, rules, sessions
from assistant.accounts.models import Contact
from assistant.accounts.sessions import Way
from assistant.register.models import Person
from config import env

log = logging.getLogger(__name__)

_SAID_BY_THE_PAGE = ("account/messages/logged_in.txt", "mfa/messages/recovery_codes_generated.txt")


def refusal(request: HttpRequest, reason: str) -> HttpResponse:
    if not request.user.is_authenticated:
        clear_login(request)
    messages.error(request, reason)
    return redirect("sign-in")


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": gettext_lazy("The user name or the password is wrong."),
        "too_many_login_attempts": gettext_lazy("Too many wrong tries. Try again later."),
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def is_safe_url(self, url: str) -> bool:
        """allauth would take any port of any allowed host, and loopback is always allowed."""
        return url_has_allowed_host_and_scheme(url, {self.request.get_host()}, self.request.is_secure())

    def authenticate(self, request: HttpRequest, **credentials: Any) -> Any:
        if env.current().sign_in.require_single_sign_on:
            raise ValidationError(rules.use_the_provider())
        account = _account_key(credentials["username"])
        # Counted before the slow check, or guesses sent together would all get through.
        tries = [
            self._count(request, "password_from_here", f"{account} {ratelimit.get_ip(request)}"),
            self._count(request, "password_from_anywhere", account),
        ]
        if person := auth.authenticate(request, **credentials):
            for each in tries:
                each.rollback()
        else:
            log.info("A wrong password came from %s", self.get_client_ip(request))
        return person

    def _count(self, request: HttpRequest, action: str, key: str) -> ratelimit.RateLimitUsage:
        if usage := ratelimit.consume(request, app="allauth.account", action=action, key=key):
            return usage
        raise ValidationError(_("Too many wrong passwords. Try again in a quarter of an hour."))

    def pre_login(self, request: HttpRequest, user: Any, **options: Any) -> HttpResponse | None:
        way, _has_second_factor = _way_in(request, user)
        if way not in (Way.PROVIDER, Way.RESCUE) and rules.must_use_provider(user):
            return refusal(request, rules.use_the_provider())
        return None if user.is_active else refusal(request, identities.deactivated())

    def get_login_stages(self) -> list[str]:
        return ["allauth.mfa.stages.AuthenticateStage", "assistant.accounts.adapters.Admission"]

    def login(self, request: HttpRequest, user: Any) -> None:
        way, has_second_factor = _way_in(request, user)  # Django may empty the session next.
        super().login(request, user)
        sessions.begin(request, way, has_second_factor)
        links.end(user)
        Contact.note_shut_out(user, False)
        Contact.note_language(user, get_language() or "")
        log.info("Person %s signed in by %s from %s", user.pk, way.name.lower(), self.get_client_ip(request))

    def add_message(
        self, request: HttpRequest, level: int, message_template: Any = None, *rest: Any, **options: Any
    ) -> None:
        if message_template not in _SAID_BY_THE_PAGE:
            super().add_message(request, level, message_template, *rest, **options)

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        return not rules.is_recent(self.request)

    def get_reauthentication_methods(self, user: Any) -> list[dict[str, Any]]:
        methods = super().get_reauthentication_methods(user)
        if rules.must_use_provider(user):
            methods = [method for method in methods if method["id"] != "reauthenticate"]
        return [*methods, {"id": "again", "description": _("Sign in again"), "url": reverse("sign-in-again")}]


class Admission(LoginStage):
    """The last stage, after the second factor. Only now is an identity at the provider tied to a person."""

    key = "admission"

    def handle(self) -> tuple[HttpResponse | None, bool]:
        try:
            if not self.login.user.is_active:
                raise identities.Refused(identities.deactivated())
            if social := (self.login.signal_kwargs or {}).get("sociallogin"):
                identities.connect(self.request, social)
                self.login.user.refresh_from_db()  # Its password signs the new session.
        except identities.Refused as refused:
            return refusal(self.request, str(refused)), False
        return None, True


class SecondFactorAdapter(DefaultMFAAdapter):
    """The secrets of authenticator apps and recovery codes are encrypted with the server's key."""

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:  # The key has changed, so no code is right.
            return base64.b32encode(secrets.token_bytes(20)).decode()

    def generate_authenticator_name(self, user: Any, type: Any) -> str:
        return _("Passkey")


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("second-factor", "", algorithm="sha256").digest()))


def _account_key(username: str) -> str:
    """A new password starts the count afresh. It is keyed, since people type passwords as user names."""
    person = Person.objects.named(username)
    account = f"{person.pk} {person.password}" if person else Person.fold(username)
    return salted_hmac("sign-in", account, algorithm="sha256").hexdigest()


def _way_in(request: HttpRequest, person: Person) -> tuple[Way, bool]:
    """How the sign-in that is under way began, and whether it has shown a second factor."""
    records = get_authentication_records(request, person)
    first = next(each for each in reversed(records) if each["method"] != "mfa" or each.get("passwordless"))
    return Way(first["method"]), records[-1]["method"] == "mfa"
