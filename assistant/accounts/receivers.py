"""Logs each change to a person, wherever it is made, and ends what it must end."""

from typing import Any
from uuid import UUID

from allauth.core import context
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authenticator_removed
from django.db.models.signals import m2m_changed, post_save
from django.dispatch import receiver
from django.http import HttpRequest

from assistant.accounts import access, sessions
from assistant.accounts.models import Change, Event
from assistant.register.models import Person, Record, ScopeLimit
from assistant.register.models.people import person_changed


@receiver(person_changed)
def log_the_fields(person: Person, before: dict[str, Any] | None, **_: Any) -> None:
    if before is None:
        return Event.record(person, Change.ADDED, person.role)
    for field in (Change.USERNAME, Change.NAME, Change.ROLE):
        if field in before:
            Event.record(person, field, getattr(person, field), before[field])
    if "is_active" in before:
        Event.record(person, Change.REACTIVATED if person.is_active else Change.DEACTIVATED)
        # On the way back too, for those who were deactivated by an earlier version or in the database.
        access.end_everything(person)
    return None


@receiver(m2m_changed, sender=ScopeLimit)
def log_the_scopes(instance: Person, action: str, pk_set: set[UUID] | None, **_: Any) -> None:
    change = {"post_add": Change.SCOPES_ADDED, "post_remove": Change.SCOPES_REMOVED}.get(action)
    if change and pk_set:
        known = dict(Record.objects.filter(pk__in=pk_set).values_list("pk", "reference"))
        # An import limits people before it writes its own new scopes.
        Event.record(instance, change, ", ".join(sorted(known.get(pk, str(pk)) for pk in pk_set)))


@receiver(post_save, sender=Authenticator)
def log_a_new_factor(instance: Authenticator, created: bool, **_: Any) -> None:
    """To add one is to show it."""
    if created:
        Event.record(instance.user, Change.FACTOR_ADDED, instance.type)
    if created and context.request and instance.type != Authenticator.Type.RECOVERY_CODES:
        context.request.session[sessions.SECOND_FACTOR] = True


@receiver(authenticator_removed)
def log_a_lost_factor(request: HttpRequest, user: Person, authenticator: Authenticator, **_: Any) -> None:
    Event.record(user, Change.FACTOR_REMOVED, authenticator.type)
    if not access.second_factors(user).exists():
        request.session[sessions.SECOND_FACTOR] = False
