import copy
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from typing import Any, ClassVar, Self
from uuid import UUID

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.dispatch import Signal
from django.utils.translation import gettext_lazy as _

from assistant.register.models.records import Link, Record
from assistant.register.models.revision import Revision
from assistant.register.roles import Role, grants

person_renamed = Signal()
person_changed = Signal()
"""With `before`: the earlier values of the fields that changed."""

_WATCHED = ("username", "name", "role", "is_active")


class People(BaseUserManager["Person"]):
    def namesakes(self, username: str) -> list["Person"]:
        """Whatever the case. SQLite knows the case of ASCII letters only."""
        key = Person.fold(username)
        candidates = self.filter(username__iexact=key) if key.isascii() else self.all()
        found = [pk for pk, name in candidates.values_list("pk", "username") if Person.fold(name) == key]
        return list(self.filter(pk__in=found))

    def named(self, username: str) -> "Person | None":
        """An older register may have both Zoe and zoe. Each is then reached by her exact name alone."""
        found = self.namesakes(username)
        exact = [person for person in found if person.username == username]
        return next(iter(found if len(found) == 1 else exact), None)

    def get_by_natural_key(self, username: str | None) -> "Person":
        if person := self.named(username or ""):
            return person
        raise Person.DoesNotExist


class Person(AbstractBaseUser):
    USERNAME_FIELD = "username"

    username = models.CharField(
        _("User name"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    name = models.CharField(_("Full name"), max_length=200)
    role = models.CharField(_("Role"), max_length=20, choices=Role)
    scopes: Any = models.ManyToManyField(Record, through="ScopeLimit", blank=True, related_name="+")
    is_active = models.BooleanField(_("May sign in"), default=True)

    objects: ClassVar[People] = People()
    tokens: Any

    changed_by = ""
    """The user name that the log gives for what is saved, where no request tells it."""
    sees_phi = True
    day: date | None = None
    """The day whose records this reader is given, if not the present ones."""

    class Meta:
        ordering = ["name"]

    @transaction.atomic
    def save(self, *args: Any, **options: Any) -> None:
        stored = Person.objects.filter(pk=self.pk).values(*_WATCHED).first()
        if not self.password:
            self.set_unusable_password()
        super().save(*args, **options)
        saved = options.get("update_fields") or _WATCHED
        before = {
            key: was for key, was in (stored or {}).items() if key in saved and getattr(self, key) != was
        }
        if "name" in before:
            person_renamed.send(Person, person=self)
        if "name" in before or not stored:
            Revision.advance()
        if before:
            person_changed.send(Person, person=self, before=before)

    @cached_property
    def email(self) -> str:
        """Where their digests go; never a way to sign in. `accounts` stores it when the person is saved."""
        return self.contact.email if hasattr(self, "contact") else ""

    @property
    def language(self) -> str:
        """The one that they last signed in with or chose, if any."""
        return self.contact.language if hasattr(self, "contact") else ""

    @classmethod
    def fold(cls, username: str) -> str:
        return cls.normalize_username(username).lower()

    def clean_fields(self, exclude: Any = None) -> None:
        super().clean_fields(exclude)
        if (
            "username" in (exclude or ())
            or Person.objects.filter(pk=self.pk, username=self.username).exists()
        ):
            return
        if others := [other for other in Person.objects.namesakes(self.username) if other.pk != self.pk]:
            message = _("{name} already has the user name {username}.")
            raise ValidationError(
                {"username": message.format(name=others[0].name, username=others[0].username)}
            )

    def clean(self) -> None:
        super().clean()
        administrators = Person.objects.filter(role=Role.ADMIN, is_active=True).exclude(pk=self.pk)
        if not (self.is_staff and self.is_active) and not administrators.exists():
            raise ValidationError(_("There must always be an administrator who can sign in."))

    def has_perm(self, permission: str, obj: object = None) -> bool:
        return self.is_active and grants(self.role, permission)

    def has_perms(self, permissions: Iterable[str], obj: object = None) -> bool:
        return all(map(self.has_perm, permissions))

    @property
    def is_staff(self) -> bool:
        return self.role == Role.ADMIN

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_active and self.is_staff

    @cached_property
    def reach(self) -> frozenset[UUID] | None:
        """The scopes that this person is limited to, and those below them. None if there is no limit."""
        limits = list(ScopeLimit.objects.filter(person=self).values_list("scope_id", flat=True))
        return scopes_within(limits) if limits else None

    def without_phi(self) -> Self:
        """This person as a reader to whom `phi` records must not be shown."""
        reader = copy.copy(self)
        reader.sees_phi = False
        return reader

    def on(self, day: date | None) -> Self:
        """This person as a reader of the register as it stood on that day."""
        if day == self.day:
            return self
        reader = copy.copy(self)
        reader.day = day
        return reader


class ScopeLimit(models.Model):
    person = models.ForeignKey(Person, models.CASCADE)
    # PROTECT: someone whose last scope vanished would see everything.
    scope = models.ForeignKey(Record, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "scope"], name="scope_once_a_person")]

    def __str__(self) -> str:
        return f"{self.person} in {self.scope}"


def scope_parents() -> dict[UUID, UUID]:
    links = Link.objects.filter(source__list="scopes", column="parent")
    return dict(links.values_list("source_id", "target_id"))


def scopes_within(roots: Iterable[UUID]) -> frozenset[UUID]:
    children = defaultdict(list)
    for scope, parent in scope_parents().items():
        children[parent].append(scope)
    found, pending = set(), list(roots)
    while pending:
        if (scope := pending.pop()) not in found:
            found.add(scope)
            pending += children[scope]
    return frozenset(found)
