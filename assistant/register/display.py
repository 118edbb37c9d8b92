"""Records as a person reads them: in their language, with hidden links left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from babel.dates import format_date
from babel.numbers import format_decimal
from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.register.access import visible
from assistant.register.kinds import Column, Type
from assistant.register.models import Person
from assistant.register.words import active_language

_LOCALES = {"en": "en_GB", "fr": "fr_FR"}
_TONES = {
    "bad": {"critical", "non_compliant", "not_achieved", "suspended", "phi"},
    "warn": {"high", "partially_compliant"},
    "good": {"compliant", "achieved", "completed", "implemented", "validated", "treated"},
}


@dataclass(frozen=True)
class Cell:
    column: Column
    value: Any
    """As the exchange format has it: a link is a reference."""
    text: str
    tone: str = ""
    linked: Any = None


@dataclass(frozen=True)
class Row:
    record: Any
    cells: list[Cell]


def rows(person: Person, records: Iterable[Any], columns: Sequence[Column]) -> list[Row]:
    """`records` come from `visible`. Costs one query for each link column."""
    records = list(records)
    linked = {
        column: linked_records(person, column, (getattr(record, column.path) for record in records))
        for column in columns
        if column.type is Type.LINK
    }
    return [Row(record, [_cell(record, column, linked) for column in columns]) for record in records]


def linked_records(person: Person, link: Column, ids: Iterable[Any]) -> dict[Any, Any]:
    return visible(person, link.target).only("reference", "title", "extra").in_bulk(set(ids) - {None})


def _cell(record: Any, column: Column, linked: dict[Column, dict[Any, Any]]) -> Cell:
    value = getattr(record, column.path)
    if column.type is not Type.LINK:
        return Cell(column, value, format_value(column, value), _tone(record, column, value))
    if target := linked[column].get(value):
        return Cell(column, target.reference, target.shown_title, linked=target)
    return Cell(column, None, "")


def _tone(record: Any, column: Column, value: Any) -> str:
    kind = column.kind
    if column.type is Type.DATE and value and value < timezone.localdate():
        is_late = column.name == kind.expiry or (
            column.name == kind.due and record.status not in kind.finished
        )
        return "bad" if is_late else ""
    return value_tone(value) if column.type is Type.CHOICE else ""


def value_tone(value: str) -> str:
    return next((tone for tone, values in _TONES.items() if value in values), "")


def format_value(column: Column, value: Any) -> str:
    if value is None:
        return ""
    if column.type is Type.DATE:
        return format_day(value)
    if column.type is Type.NUMBER:
        return format_percent(value) if column.is_percent else format_number(value)
    return column.value_label(value)


def format_day(day: date) -> str:
    return format_date(day, "medium", locale=_LOCALES[active_language()])


def format_number(number: float) -> str:
    return format_decimal(round(number, 6), locale=_LOCALES[active_language()], decimal_quantization=False)


def format_percent(number: float) -> str:
    return _("{number}%").format(number=format_number(number))
