"""Records as a person reads them: each cell as it was typed, with hidden links left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.utils import timezone

from assistant.register.access import links_on, visible
from assistant.register.column_types import CHOICE, DATE, NUMBER, PERSON, keys_in
from assistant.register.formats import format_day, format_quantity
from assistant.register.kinds import ColumnRole
from assistant.register.lists import Column, List
from assistant.register.models import Person, Record
from assistant.register.saving import batches
from assistant.register.text import value_key
from assistant.register.translations import translated

_TONES = {
    "bad": {"critical", "non_compliant", "not_achieved", "suspended", "phi"},
    "warn": {"high", "partially_compliant"},
    "good": {"compliant", "achieved", "completed", "implemented", "validated", "treated"},
}


@dataclass(frozen=True)
class Cell:
    column: Column
    value: Any
    """For programs: a number, an ISO date, a built-in value's name, a link's reference, or the text."""
    text: str
    tone: str = ""
    linked: list[Record] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    """The parts of a link that name no record."""


@dataclass(frozen=True)
class Row:
    record: Record
    cells: list[Cell]


def rows(person: Person, records: Iterable[Record], columns: Sequence[Column]) -> list[Row]:
    """`records` come from `visible`. Costs two queries for each link column."""
    records = list(records)
    today = person.day or timezone.localdate()
    linked = {column: _linked(person, column, records) for column in columns if column.is_link}
    return [
        Row(
            record,
            [
                _link(record, c, linked[c][record.pk]) if c.is_link else _cell(record, c, today)
                for c in columns
            ],
        )
        for record in records
    ]


def _linked(person: Person, link: Column, records: list[Record]) -> dict[Any, list[Record]]:
    pairs: list[Any] = [(record.pk, record.scope_id) for record in records]
    if link.key != "scope":
        links = links_on(person.day).filter(column=link.key).order_by("pk").values_list("source", "target")
        pairs = [
            pair
            for batch in batches([each.pk for each in records])
            for pair in links.filter(source__in=batch)
        ]
    ids = {pk for _, pk in pairs} - {None}
    targets = visible(person, link.linked).defer("search_text").in_bulk(ids) if ids else {}
    found = defaultdict(list)
    for source, target in (pair for pair in pairs if pair[1] in targets):
        found[source].append(targets[target])
    return found


def _link(record: Record, link: Column, targets: list[Record]) -> Cell:
    unmatched = [link.value_label(key) for key in keys_in(record.values.get(link.key))]
    names = [target.cells.get(link.target_key) or target.reference for target in targets]
    text = "; ".join([*(target.shown_title for target in targets), *unmatched])
    return Cell(link, "; ".join(names + unmatched) or None, text, linked=targets, unmatched=unmatched)


def _cell(record: Record, column: Column, today: date) -> Cell:
    typed, value = record.cells.get(column.key, ""), record.values.get(column.key)
    if column.key == "reference":
        return Cell(column, record.reference, record.reference)
    if column.key == "sensitivity":
        value = "phi" if record.is_phi else "ordinary"
        return Cell(column, value, column.value_label(value), value_tone(column, value))
    if value is None:
        return Cell(column, None if column.type.is_ordered else typed, typed)
    if column.type.is_ordered:
        text = typed if column.heading and typed else format_value(column, value)
        return Cell(column, value, text, "bad" if _is_late(record, column, today) else "")
    if column.type is CHOICE and value in column.built_in_values:
        text = typed if column.heading and typed != value else column.built_in_label(value)
        return Cell(column, value, text, value_tone(column, value))
    if column.type is PERSON and value_key(typed) != value:  # a user name
        typed = column.value_label(value)
    text = (column.declared and translated(record.cells, column.key)) or typed
    return Cell(column, typed, text, value_tone(column, value))


def _is_late(record: Record, column: Column, today: date) -> bool:
    list_ = column.of
    if column.type is not DATE or record.values[column.key] >= today.isoformat():
        return False
    is_due = column is list_.role(ColumnRole.DUE) and _is_open(list_, record)
    return is_due or column is list_.role(ColumnRole.EXPIRY)


def _is_open(list_: List, record: Record) -> bool:
    status = list_.role(ColumnRole.STATUS)
    if status and (value := status.values.get(record.values.get(status.key))):
        return value.is_finished is False
    return list_.roles.get(ColumnRole.CLOSED) not in record.values


def value_tone(column: Column, key: Any) -> str:
    value = column.values.get(key)
    meaning = (value.meaning or (key if column.is_ranked else "")) if value else ""
    return next((tone for tone, values in _TONES.items() if meaning in values), "")


def format_value(column: Column, value: Any) -> str:
    """A stored value, where no cell says how it was typed."""
    if value is None:
        return ""
    if column.type is DATE:
        return format_day(date.fromisoformat(value))
    if column.type is NUMBER:
        word = next((each.text for each in column.values.values() if each.rank == value), "")
        is_year = isinstance(value, int | float) and value in range(1900, 2101) and not column.unit
        return word or (str(int(value)) if is_year else format_quantity(value, column.unit))
    return column.value_label(value)
