"""A sign-in link works once, for a day, and only while it is its person's latest."""

import secrets
from datetime import timedelta

from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from assistant.accounts.models import Change, Event, SignInLink
from assistant.register.models import Person

LIFETIME = timedelta(days=1)


@transaction.atomic
def make(person: Person, made_by: Person | None = None, is_rescue: bool = False) -> SignInLink:
    Event.record(person, Change.RESCUE_LINK if is_rescue else Change.LINK)
    fields = {
        "nonce": secrets.token_hex(16),
        "expires": timezone.now() + LIFETIME,
        "made_by": made_by,
        "is_rescue": is_rescue,
    }
    return SignInLink.objects.update_or_create(person=person, defaults=fields)[0]


def path_of(link: SignInLink) -> str:
    return reverse("sign-in-link", args=[link.pk, _token(link)])


def live(person: Person) -> SignInLink | None:
    return SignInLink.objects.exclude(nonce="").filter(person=person, expires__gt=timezone.now()).first()


def find(person_id: int, token: str) -> SignInLink | None:
    if not (person := Person.objects.filter(pk=person_id, is_active=True).first()):
        return None
    if link := live(person):
        return link if constant_time_compare(token, _token(link)) else None
    # Links had no row in version 0.1, and one may be on its way during an upgrade.
    is_earlier = not SignInLink.objects.filter(person=person).exists()
    is_valid = is_earlier and default_token_generator.check_token(person, token)
    return SignInLink(person=person) if is_valid else None


@transaction.atomic
def use(person_id: int, token: str) -> SignInLink | None:
    """Of two requests at once, one gets it."""
    Person.objects.select_for_update().filter(pk=person_id).first()
    if link := find(person_id, token):
        end(link.person)
    return link


def end(person: Person) -> None:
    SignInLink.objects.update_or_create(person=person, defaults={"nonce": "", "expires": timezone.now()})


def end_those_made_by(person: Person) -> None:
    """Their maker may have kept them."""
    SignInLink.objects.filter(made_by=person).update(nonce="", expires=timezone.now())


def _token(link: SignInLink) -> str:
    return salted_hmac("sign-in-link", f"{link.pk} {link.nonce}", algorithm="sha256").hexdigest()[:40]
