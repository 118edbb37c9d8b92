from typing import ClassVar

from allauth.core import context
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assistant.register.models import Person
from assistant.register.roles import Role

PROVIDER = "(provider)"
"""Who made a change that came from the provider's groups. No user name has brackets."""


class Contact(models.Model):
    """How to write to a person. Read it as `Person.email` and `Person.language`."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="contact")
    email = models.EmailField(blank=True)
    language = models.CharField(max_length=8, blank=True)
    is_shut_out = models.BooleanField(default=False)
    """By the provider's groups. Nothing is sent to them or for them until they have signed in again."""

    objects: ClassVar[models.Manager["Contact"]] = models.Manager()

    def __str__(self) -> str:
        return self.email

    @classmethod
    def note_language(cls, person: Person, language: str) -> None:
        cls.objects.update_or_create(person=person, defaults={"language": language})

    @classmethod
    def note_shut_out(cls, person: Person, is_shut_out: bool) -> None:
        cls.objects.update_or_create(person=person, defaults={"is_shut_out": is_shut_out})


class SignInLink(models.Model):
    """A person's latest link. Its token takes the server's key as well, so a backup holds no link."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="+")
    nonce = models.CharField(max_length=32)
    expires = models.DateTimeField()
    made_by = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    is_rescue = models.BooleanField(default=False)
    """It signs in without the provider, even where that is required."""

    objects: ClassVar[models.Manager["SignInLink"]] = models.Manager()

    def __str__(self) -> str:
        return f"until {self.expires}"


class Change(models.TextChoices):
    ADDED = "added", _("Added")
    USERNAME = "username", _("User name")
    NAME = "name", _("Full name")
    EMAIL = "email", _("Mail address")
    ROLE = "role", _("Role")
    DEACTIVATED = "deactivated", _("Deactivated")
    REACTIVATED = "reactivated", _("Reactivated")
    SCOPES_ADDED = "scopes_added", _("Scopes ticked")
    SCOPES_REMOVED = "scopes_removed", _("Scopes unticked")
    PASSWORD = "password", _("Password chosen")
    LINK = "link", _("Sign-in link made")
    RESCUE_LINK = "rescue_link", _("Rescue link made")
    FACTOR_ADDED = "factor_added", _("Second factor added")
    FACTOR_REMOVED = "factor_removed", _("Second factor removed")
    CONNECTED = "connected", _("Single sign-on connected")
    DISCONNECTED = "disconnected", _("Single sign-on disconnected")
    SESSION_ENDED = "session_ended", _("Session ended")
    TOKEN_MADE = "token_made", _("Token made")
    TOKEN_ENDED = "token_ended", _("Token ended")
    CLIENT_ALLOWED = "client_allowed", _("Client allowed")
    CLIENT_ENDED = "client_ended", _("Client disconnected")
    ACCESS_ENDED = "access_ended", _("All sessions, tokens and clients ended")


FACTORS = {"totp": _("Authenticator app"), "webauthn": _("Passkey"), "recovery_codes": _("Recovery codes")}


class Event(models.Model):
    """A change to a person or to their ways in. Nothing edits or deletes one."""

    at = models.DateTimeField(default=timezone.now)
    person = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    username = models.CharField(max_length=150)
    by = models.CharField(max_length=150, blank=True)
    """A user name, PROVIDER, or nothing for a command on the server."""
    change = models.CharField(max_length=20)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)

    objects: ClassVar[models.Manager["Event"]] = models.Manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.username}: {self.change}"

    @classmethod
    def record(cls, person: Person, change: Change, after: str = "", before: str = "") -> None:
        by = person.changed_by or (context.request.user.get_username() if context.request else "")
        cls.objects.create(
            person=person, username=person.username, by=by, change=change, before=before, after=after
        )

    @property
    def label(self) -> object:
        return Change(self.change).label

    @property
    def author(self) -> object:
        return {"": _("A command"), PROVIDER: _("The provider")}.get(self.by, self.by)

    @property
    def detail(self) -> str:
        labels: dict[str, object] = {}
        if self.change in (Change.ADDED, Change.ROLE):
            labels.update(Role.choices)
        elif self.change in (Change.FACTOR_ADDED, Change.FACTOR_REMOVED):
            labels.update(FACTORS)
        return " → ".join(str(labels.get(value, value)) for value in (self.before, self.after) if value)


class CacheEntry(models.Model):
    """The table of Django's database cache, where every process finds the same counts of wrong guesses."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)

    objects: ClassVar[models.Manager["CacheEntry"]] = models.Manager()

    def __str__(self) -> str:
        return self.cache_key

    @classmethod
    def purge(cls) -> None:
        cls.objects.filter(expires__lt=timezone.now()).delete()
