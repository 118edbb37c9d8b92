"""What the settings require of a sign-in, and of a session that is already open."""

import time
from enum import Enum, auto

from allauth.account.authentication import get_authentication_records
from django.http import HttpRequest
from django.utils.translation import gettext as _

from assistant.accounts import access, sessions
from assistant.accounts.sessions import Way
from assistant.register.models import Person
from config import env

RECENT_SECONDS = 10 * 60


class Standing(Enum):
    GOOD = auto()
    MUST_ENROL = auto()
    """It may add a second factor, and do nothing else."""
    ENDED = auto()


def standing(request: HttpRequest) -> Standing:
    """Checked at each request, so that a requirement holds from the moment that it is set."""
    required = env.current().sign_in
    if not (required.require_single_sign_on or required.require_second_factor):
        return Standing.GOOD
    if not isinstance(request.user, Person):
        return Standing.GOOD
    way = request.session.get(sessions.WAY)
    if required.require_single_sign_on and way not in (Way.PROVIDER, Way.RESCUE):
        return Standing.ENDED
    was_checked_there = way == Way.PROVIDER and required.oidc_checks_second_factor
    if not required.require_second_factor or was_checked_there or request.session.get(sessions.SECOND_FACTOR):
        return Standing.GOOD
    may_enrol = is_recent(request) and not access.second_factors(request.user).exists()
    return Standing.MUST_ENROL if may_enrol else Standing.ENDED


def is_recent(request: HttpRequest) -> bool:
    """Whether this person has just shown who they are, as is needed to change how they sign in."""
    records = get_authentication_records(request, request.user)
    return bool(records) and time.time() - records[-1]["at"] < RECENT_SECONDS


def groups_give_rights() -> bool:
    configured = env.current().sign_in
    return bool(configured.oidc_issuer and (configured.oidc_roles or configured.oidc_scopes))


def must_use_provider(person: Person) -> bool:
    """Otherwise someone whom the provider has demoted or removed would keep their rights by a password."""
    if env.current().sign_in.require_single_sign_on:
        return True
    return groups_give_rights() and access.identity(person) is not None


def use_the_provider() -> str:
    return _("Sign in with {provider}.").format(provider=env.current().sign_in.oidc_name)
