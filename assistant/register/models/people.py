import copy
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from typing import Any, ClassVar, Self
from uuid import UUID

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models, transaction
from django.dispatch import Signal
from django.utils.translation import gettext_lazy as _

from assistant.register.models.records import Link, Record
from assistant.register.models.revision import Revision
from assistant.register.roles import Role, grants

person_renamed = Signal()


class Person(AbstractBaseUser):
    USERNAME_FIELD = "username"

    username = models.CharField(
        _("User name"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    name = models.CharField(_("Full name"), max_length=200)
    role = models.CharField(_("Role"), max_length=20, choices=Role)
    scopes: Any = models.ManyToManyField(Record, through="ScopeLimit", blank=True, related_name="+")
    is_active = models.BooleanField(_("May sign in"), default=True)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    sees_phi = True
    day: date | None = None
    """The day whose records this reader is given, if not the present ones."""

    class Meta:
        ordering = ["name"]

    @transaction.atomic
    def save(self, *args: Any, **options: Any) -> None:
        renamed = Person.objects.filter(pk=self.pk).exclude(name=self.name).exists()
        is_new = self.pk is None
        if not self.password:
            self.set_unusable_password()
        super().save(*args, **options)
        if renamed:
            person_renamed.send(Person, person=self)
        if renamed or is_new:
            Revision.advance()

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
