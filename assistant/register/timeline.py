"""A record's past, as a person reads it."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from assistant.register.access import visible, visible_past
from assistant.register.column_types import keys_in
from assistant.register.display import format_value
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.register.models import Action, PastLink, Person
from assistant.register.models.history import FOREVER, State
from assistant.register.restoring import differing


@dataclass(frozen=True)
class Difference:
    column: Column
    old: str
    new: str


@dataclass(frozen=True)
class Entry:
    state: Any
    before: Any
    """None where there is no earlier state that the reader may see."""
    differences: list[Difference]

    @property
    def what(self) -> str:
        return str(Action(self.state.action).label)


def last_state(person: Person, list_: List, record_id: UUID) -> QuerySet[Any]:
    return visible_past(person, list_).filter(pk=record_id, until=FOREVER)


def timeline(person: Person, list_: List, record_id: UUID) -> QuerySet[Any]:
    """The states that a write gave it, the latest first."""
    states = visible_past(person, list_).filter(pk=record_id).exclude(action=Action.FOLLOWED)
    return states.order_by("-number")


def entries(person: Person, list_: List, states: QuerySet[Any], names_links: bool = True) -> list[Entry]:
    """`states` come from `visible_past`, and are few. Without `names_links`, a link's sides are empty."""
    found = list(states.select_related("write__person").defer("search_text"))
    earlier = visible_past(person, list_).filter(number__in=[state.previous_id for state in found])
    before = {state.number: state for state in earlier.order_by().defer("search_text")}
    links = _link_texts(person, list_, [*found, *before.values()]) if names_links else {}

    def text(state: State, column: Column) -> str:
        return links.get((state.number, column.key), "") if column.is_link else _text(state, column)

    def differences(old: State | None, new: State) -> list[Difference]:
        keys = differing(old, new) if old else []
        columns = (column for key, column in list_.columns.items() if key in keys and key != SHEET)
        return [Difference(column, text(old, column), text(new, column)) for column in columns if old]

    pairs = ((state, before.get(state.previous_id)) for state in found)
    return [Entry(state, old, differences(old, state)) for state, old in pairs]


def _text(state: State, column: Column) -> str:
    typed, value = state.cells.get(column.key, ""), state.values.get(column.key)
    if column.key == "reference":
        return state.reference
    is_ours = not column.heading and (column.type.is_ordered or value in column.built_in_values)
    return format_value(column, value) if is_ours and value is not None else typed


def _link_texts(person: Person, list_: List, states: list[State]) -> dict[tuple[int, str], str]:
    """A cell's own text may name a record that the reader must not see."""
    rows = PastLink.objects.filter(version__in=[state.number for state in states]).order_by("pk")
    pairs = [*rows.values_list("version", "column", "target")]
    pairs += [(state.number, "scope", state.own_scope_id) for state in states if state.own_scope_id]
    links = [column for column in list_.columns.values() if column.is_link]
    targets = visible(person.on(timezone.localdate()), *(link.linked for link in links), with_removed=True)
    titles = dict(targets.filter(pk__in={target for *_place, target in pairs}).values_list("pk", "title"))
    parts: dict[tuple[int, str], list[str]] = {
        (state.number, link.key): list(map(link.value_label, keys_in(state.values.get(link.key))))
        for state in states
        for link in links
    }
    for number, key, target in pairs:
        if target in titles and (number, key) in parts:
            parts[number, key].append(titles[target])
    return {place: "; ".join(texts) for place, texts in parts.items()}
