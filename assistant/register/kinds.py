"""What is known about each kind of record, derived from its model and its one declaration."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import models

from assistant.register import words
from assistant.register.fields import Choice, Percent

if TYPE_CHECKING:
    from assistant.register.models import Record

KINDS: dict[str, "Kind"] = {}

_COMMON = ("reference", "title", "description", "owner", "scope", "sensitivity")


class Type(StrEnum):
    PROSE = "prose"
    TEXT = "text"
    PERSON = "person"
    CHOICE = "choice"
    NUMBER = "number"
    DATE = "date"
    LINK = "link"


@dataclass(frozen=True, eq=False)
class Column:
    kind: "Kind"
    name: str
    type: Type
    field: Any

    @property
    def label(self) -> str:
        return words.column_names(self)[0]

    @property
    def values(self) -> tuple[str, ...]:
        return self.field.values if self.type is Type.CHOICE else ()

    @property
    def is_percent(self) -> bool:
        return isinstance(self.field, Percent)

    @property
    def is_ranked(self) -> bool:
        return self.type is Type.CHOICE and self.field.ranked

    @property
    def target(self) -> "Kind":
        """The kind that a link leads to."""
        return self.field.related_model.kind

    @cached_property
    def path(self) -> str:
        """Where queries and pages read it: the value in force, if that can differ from the stored one."""
        in_force = f"{self.name}_in_force"
        derived = self.name in ("scope", "sensitivity") or hasattr(self.kind.model, in_force)
        return in_force if derived else self.field.attname

    def value_label(self, value: str) -> str:
        return words.value_names(self, value)[0] if value in self.values else value


@dataclass(frozen=True, eq=False)
class Kind:
    model: type["Record"]
    name: str
    prefix: str
    """Begins the references that askgrc makes up."""
    permission: str
    card: tuple[str, ...]
    """The columns that matter most, in order."""
    parent: str | None = None
    """The link whose record gives this one its scope and sensitivity."""
    due: str | None = None
    """The date after which an open record is overdue."""
    expiry: str | None = None
    """The date after which a record is expired, whatever its status."""
    happened: str | None = None
    """The date that says which record is the latest."""
    rank: str | None = None
    """The number that says which record is the biggest."""

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def columns(self) -> dict[str, Column]:
        fields = {field.name: field for field in self.model._meta.fields if field.editable}
        names = [*_COMMON, *(name for name in fields if name not in _COMMON)]
        return {name: Column(self, name, _type_of(fields[name]), fields[name]) for name in names}

    def columns_of(self, *types: Type) -> list[Column]:
        return [column for column in self.columns.values() if column.type in types]

    @cached_property
    def incoming(self) -> dict[str, Column]:
        """By kind, the link that leads here. Being in a scope does not count as linking to it."""
        links = (column for kind in KINDS.values() for column in kind.columns_of(Type.LINK))
        return {link.kind.name: link for link in links if link.target is self and link.name != "scope"}

    @property
    def finished(self) -> tuple[str, ...]:
        status = self.columns.get("status")
        return status.field.finished if status else ()

    @property
    def singular(self) -> str:
        return words.kind_entry(self)["one"]

    @property
    def plural(self) -> str:
        return words.kind_entry(self)["many"]

    @property
    def is_feminine(self) -> bool:
        return words.kind_entry(self).get("feminine", False)


_Model = TypeVar("_Model", bound=type["Record"])


def kind(name: str, **declaration: Any) -> Callable[[_Model], _Model]:
    def register(model: _Model) -> _Model:
        model.kind = KINDS[name] = Kind(model, name, **declaration)
        return model

    return register


def _type_of(field: Any) -> Type:
    if field.name in ("title", "description", "guidance"):
        return Type.PROSE
    if field.name == "owner":
        return Type.PERSON
    types = {
        Choice: Type.CHOICE,
        models.ForeignKey: Type.LINK,
        models.DateField: Type.DATE,
        models.FloatField: Type.NUMBER,
        models.TextField: Type.TEXT,
    }
    return next(type_ for cls, type_ in types.items() if isinstance(field, cls))
