"""Where a tree's names lead: to a column, or along a link, and what sort of value a node gives."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

from dateutil.relativedelta import relativedelta
from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.query.errors import NotUnderstood, misplaced
from assistant.query.tree import (
    Aggregate,
    Changed,
    Changes,
    Constant,
    Difference,
    Field,
    Node,
    Overall,
    Part,
    Periods,
    Today,
    Value,
    Was,
    rewritten,
)
from assistant.register.column_types import DATE, NUMBER
from assistant.register.lists import Column, List
from assistant.register.text import name_key
from assistant.register.words import LANGUAGES

Sort = Literal["number", "date", "ranked", "label"]


@dataclass(frozen=True)
class Hop:
    """A link, followed in one direction."""

    link: Column
    is_incoming: bool

    @property
    def name(self) -> str:
        return f"{self.link.of.name}.{self.link.key}" if self.is_incoming else self.link.key

    @property
    def to(self) -> List:
        return self.link.of if self.is_incoming else self.link.linked

    @property
    def back(self) -> "Hop":
        return Hop(self.link, not self.is_incoming)


def hops(list_: List) -> list[Hop]:
    outgoing = [Hop(c, False) for c in list_.columns.values() if c.is_link and c in list_.shown]
    incoming = [link for link in list_.catalog.links() if link.target == list_.name]
    return outgoing + [
        Hop(link, True) for link in incoming if (link.of.name, link.key) != ("scopes", "scope")
    ]


def hop_named(list_: List, name: str) -> Hop:
    """By its own name, or by that of the one list that it leads to."""
    other, _dot, key = name.rpartition(".")
    holder = list_.catalog.get(other) if other else list_
    link = holder.columns.get(key) if holder else None
    if link and link.is_link and (not other or link.target == list_.name):
        return Hop(link, bool(other))
    found = [hop for hop in hops(list_) if hop.to.name == name]
    if len(found) != 1:
        message = _("Nothing named “{name}” is linked to the {kinds}.")
        raise NotUnderstood(message.format(name=name, kinds=list_.plural), [name])
    return found[0]


def column_named(list_: List, name: str) -> Column:
    """By its key, its role or its heading."""
    if column := list_.columns.get(name) or list_.role(name) or next(list_.column_headed(name), None):
        return column
    for column in list_.columns.values():
        if any(name_key(name) in map(name_key, column.built_in_names(each)[:1]) for each in LANGUAGES):
            return column
    message = _("The {kinds} have no column “{name}”.")
    raise NotUnderstood(message.format(kinds=list_.plural, name=name), [name])


def column_behind(list_: List, value: Value | None) -> Column | None:
    """The column whose values, and unit, a node's are."""
    match value:
        case Field(name, via):
            for link in via:
                list_ = hop_named(list_, link).to
            return list_.columns[name]
        case Aggregate(function, of, _, over) if function not in ("count", "distinct"):
            return column_behind(hop_named(list_, over).to if over else list_, of)
        case Was(name):
            return list_.columns[name]
        case Overall(of):
            return column_behind(list_, of)
    return None


def first_hop(list_: List, value: Value) -> tuple[Hop, Value] | None:
    """For a column that is reached through links: the first of them, and the same value as seen past it."""
    match value:
        case Field(name, (first, *rest)):
            return hop_named(list_, first), Field(name, tuple(rest))
        case Part(_, Field(name, (first, *rest))):
            return hop_named(list_, first), replace(value, of=Field(name, tuple(rest)))
    return None


def day_of(today: Today, start: date | None = None) -> date:
    return (start or timezone.localdate()) + relativedelta(months=today.months, days=today.days)


def day_in(value: Value) -> date:
    """Raises NotUnderstood unless it is one day, which history could reach."""
    if isinstance(value, Today):
        return day_of(value)
    text = as_day(str(value.value)) if isinstance(value, Constant) and isinstance(value.value, str) else None
    if not text or not "1900" < text < "2200":
        raise misplaced(str(value.value) if isinstance(value, Constant) else value.type)
    return date.fromisoformat(text)


def ends_of(node: Changed | Periods) -> tuple[date | None, date | None]:
    return day_in(node.first) if node.first else None, day_in(node.last) if node.last else None


def on_the_day(part: Any, day: date) -> Any:
    """With that day for "today"."""

    def fixed(node: Node) -> Node | None:
        return Constant(day_of(node, day).isoformat(), said=node.said) if isinstance(node, Today) else None

    return rewritten(part, fixed)


def as_day(text: str) -> str | None:
    """As days are stored."""
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        return None


def sort_of(list_: List, value: Value) -> Sort:
    match value:
        case Today():
            return "date"
        case Constant(str(text)):
            return "date" if as_day(text) == text else "label"
        case Part() | Periods():
            return "label"
        case Changes(function):
            return "number" if function == "count" else "date"
        case Difference():
            return "number"
        case Aggregate("min" | "max" | "latest", Changes("first" | "last")):
            return "date"
        case Overall(of):
            return sort_of(list_, of)
    column = column_behind(list_, value)
    if column is None or column.type is NUMBER:
        return "number"
    return "date" if column.type is DATE else "ranked" if column.is_ranked else "label"
