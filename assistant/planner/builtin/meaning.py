"""What a phrase may mean. Which meaning holds is decided later, against a kind of record."""

from dataclasses import dataclass, field, fields
from datetime import date
from enum import IntEnum, auto
from typing import Any

from dateutil.relativedelta import relativedelta

from assistant.planner.builtin.roles import SOFT, Role
from assistant.planner.builtin.tokens import Token
from assistant.register.kinds import Column, Kind, Type


class Fit(IntEnum):
    """How much of a title was said."""

    WEAK = auto()
    STRONG = auto()
    FULL = auto()


@dataclass(frozen=True)
class Named:
    kind: Kind
    references: tuple[str, ...]
    fit: Fit
    title: str = ""
    """Of the first of them."""


@dataclass(frozen=True)
class Period:
    first: date | None
    last: date | None
    has_year: bool = True
    """If not, the dates are this year's, and the question decides which year is meant."""
    is_edge: bool = False
    """The start or the end of something: a bound, but no day in particular."""


@dataclass
class Meaning:
    roles: list[Role] = field(default_factory=list)
    kinds: list[Kind] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    values: list[tuple[Column, str]] = field(default_factory=list)
    opposites: list[tuple[Column, str]] = field(default_factory=list)
    """The values that it is the opposite of, as "assessed" is of "not assessed"."""
    records: list[Named] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    number: float | None = None
    period: Period | None = None
    duration: relativedelta | None = None
    quotation: bool = False

    def __or__(self, other: "Meaning") -> "Meaning":
        return Meaning(**{name: _both(getattr(self, name), getattr(other, name)) for name in _FIELDS})


_FIELDS = [each.name for each in fields(Meaning)]


def _both(first: Any, second: Any) -> Any:
    if isinstance(first, list):
        return first + [item for item in second if item not in first]
    return second if first is None or first is False else first


@dataclass(frozen=True, eq=False)
class Phrase:
    tokens: tuple[Token, ...]
    text: str
    meaning: Meaning
    cost: float = 1

    def has(self, *roles: Role) -> bool:
        return any(role in roles for role in self.meaning.roles)

    @property
    def is_soft(self) -> bool:
        return not SOFT.isdisjoint(self.meaning.roles)

    @property
    def is_unknown(self) -> bool:
        return self.meaning == Meaning()

    def column_in(self, kind: Kind, *types: Type) -> Column | None:
        """The column of `kind` that this phrase names. A link is named by the kind that it leads to."""
        named = [column for column in self.meaning.columns if column.kind is kind]
        named += [c for c in kind.columns_of(Type.LINK) if c.target in self.meaning.kinds]
        if self.has(Role.OWNS):
            named.append(kind.columns["owner"])
        return next((column for column in named if not types or column.type in types), None)

    def values_in(self, kind: Kind) -> dict[Column, list[str]]:
        found: dict[Column, list[str]] = {}
        for column, value in self.meaning.values:
            if column.kind is kind:
                found.setdefault(column, []).append(value)
        return found
