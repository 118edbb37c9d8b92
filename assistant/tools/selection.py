"""Arguments as a query over what the asker may see, with how each of them reads."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Case, F, QuerySet, Value, When
from django.db.models.functions import Lower, NullIf
from django.utils.translation import gettext as _

from assistant.register.kinds import Column, Kind, Type
from assistant.register.models import Person
from assistant.tools import conditions
from assistant.tools.arguments import Argument, arguments_of
from assistant.tools.conditions import Condition
from assistant.tools.errors import NotUnderstood
from assistant.tools.results import Chip
from assistant.tools.validation import validated

_MAX_NESTING = 2


@dataclass(frozen=True)
class Selection:
    records: QuerySet[Any]
    chips: list[Chip]
    phi: bool


def select(person: Person, kind: Kind, arguments: dict[str, Any], depth: int = 0) -> Selection:
    """`arguments` are validated. Raises Denied or NotUnderstood."""
    records, known = conditions.readable(person, kind), arguments_of(kind)
    found = {
        name: condition
        for name, argument in known.items()
        if name in arguments and (condition := _condition(person, argument, arguments[name], depth))
    }
    records = records.filter(*(condition.q for condition in found.values()))
    chips = [Chip(argument=name, text=condition.reading) for name, condition in found.items()]
    if order := arguments.get("order_by"):
        key = _sort_key(kind.columns[order.lstrip("-")])
        records = records.order_by(
            (key.desc if order.startswith("-") else key.asc)(nulls_last=True), "sort_key"
        )
        chips.append(Chip(argument="order_by", text=order_reading(kind, order)))
    return Selection(records, chips, any(condition.phi for condition in found.values()))


def _condition(person: Person, argument: Argument, value: Any, depth: int) -> Condition | None:
    if argument.is_nested:
        return _nested(person, argument, value, depth + 1)
    return argument.condition(person, value) if argument.condition else None


def _nested(person: Person, argument: Argument, given: Any, depth: int) -> Condition:
    link = argument.column
    assert link
    if depth > _MAX_NESTING:
        raise NotUnderstood(_("I cannot follow that many links."), [argument.name])
    kind = argument.inner_kind
    filters = {
        name: known for name, known in arguments_of(kind).items() if known.condition or known.is_nested
    }
    inner = select(person, kind, validated(filters, given), depth)
    if argument.form == "<link>_where":
        q, head = conditions.links_to(link, inner.records), link.label
    elif argument.form == "has_<kind>":
        q, head = conditions.is_linked_from(link, inner.records), _("With {kinds}")
    else:
        q, head = ~conditions.is_linked_from(link, inner.records), _("Without {kinds}")
    reading = nested_reading(head.format(kinds=kind.plural), [chip.text for chip in inner.chips])
    return Condition(q, reading, inner.phi)


def nested_reading(head: str, readings: list[str]) -> str:
    return f"{head} ({'; '.join(readings)})" if readings else head


def _sort_key(column: Column) -> Any:
    if column.type is Type.CHOICE:
        return Case(*(When(**{column.path: value}, then=rank) for rank, value in enumerate(column.values)))
    if column.type in (Type.DATE, Type.NUMBER):
        return F(column.path)
    stored = {"reference": "sort_key", "title": "title_key"}.get(column.name)
    return F(stored) if stored else NullIf(Lower(column.path), Value(""))


def order_reading(kind: Kind, order: str) -> str:
    column, descending = kind.columns[order.lstrip("-")], order.startswith("-")
    if column.type is Type.DATE:
        pattern = _("{column}, latest first") if descending else _("{column}, earliest first")
    elif column.type is Type.NUMBER or column.is_ranked:
        pattern = _("{column}, highest first") if descending else _("{column}, lowest first")
    else:
        pattern = _("{column}, in reverse order") if descending else _("{column}, in order")
    return pattern.format(column=column.label)
