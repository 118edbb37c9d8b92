"""Logs each change to a person, wherever it is made, and ends what it must end."""

from typing import Any
from uuid import UUID

from allauth.core import context
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authenticator_removed
from django.db.models.signals import m2m_changed, post_save
from django.dispatch import receiver
from django.http import HttpRequest

from assistant.accounts import access, links, sessions
from assistant.accounts.models import Change, Contact, Event
from assistant.register.models import Person, Record, ScopeLimit
from assistant.register.models.people import person_changed
from assistant.register.roles import MANAGE_PEOPLE


@receiver(post_save, sender=Person)
def log_a_new_person(instance: Person, created: bool, **_: Any) -> None:
    if created:
        Event.record(instance, Change.ADDED, instance.role)


@receiver(person_changed)
def log_the_fields(person: Person, before: dict[str, Any], **_: Any) -> None:
    for field in (Change.USERNAME, Change.NAME, Change.ROLE):
        if field in before:
            Event.record(person, field, getattr(person, field), before[field])
    if "role" in before and not person.has_perm(MANAGE_PEOPLE):
        links.end_those_made_by(person)
    if "is_active" in before:
        Event.record(person, Change.REACTIVATED if person.is_active else Change.DEACTIVATED)
        # On the way back too, for those who were deactivated by an earlier version or in the database.
        access.end_everything(person)


@receiver(post_save, sender=Person)
def log_a_new_password(instance: Person, **_: Any) -> None:
    if vars(instance).get("_password"):  # Django holds it from `set_password` until the save has ended.
        Event.record(instance, Change.PASSWORD)
        links.end(instance)


@receiver(post_save, sender=Person)
def store_the_address(instance: Person, update_fields: object, **_: Any) -> None:
    if update_fields or "email" not in vars(instance):
        return
    before = Contact.objects.filter(person=instance).values_list("email", flat=True).first() or ""
    if instance.email != before:
        Contact.objects.update_or_create(person=instance, defaults={"email": instance.email})
        Event.record(instance, Change.EMAIL, instance.email or "—", before)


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
