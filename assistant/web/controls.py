"""The controls of a list's filter bar, and of a chip's menu."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from assistant.query.names import Names
from assistant.register.access import visible
from assistant.register.column_types import PERSON
from assistant.register.lists import Column, List, Value
from assistant.register.text import natural_key

_MOST_OPTIONS = 60


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    type: str
    """An input's type, or `select`."""
    value: str = ""
    options: list[tuple[str, str, bool]] = field(default_factory=list)
    """Value, label, and whether it is chosen."""


def one_of(name: str, label: str, labels: dict[str, str], chosen: str, type_: str = "select") -> Control:
    options = [(value, text, value == chosen) for value, text in labels.items()]
    return Control(name, label, type_, options=options)


def columns_in_use(list_: List) -> list[Column]:
    """Of an imported list, askgrc's own columns count only once they hold something."""

    def is_in_use(column: Column) -> bool:
        holds_values = column.key != "sensitivity" and any(v.is_used for v in column.values.values())
        return bool(column.heading) or holds_values or column in on_cards

    on_cards = list_.card
    return [column for column in list_.shown if not list_.is_imported or is_in_use(column)]


def choices(names: Names, column: Column, name: str, chosen: Sequence[str]) -> list[Control]:
    """A box to tick for each value. Where there are too many: one for each that is chosen, and a field."""
    offered = _offered(names, column)
    is_complete = 0 < len(offered) <= _MOST_OPTIONS
    labels = offered if is_complete else {}
    spellings = {_identity(column, value): value for value in labels}
    ticked = [spellings.get(_identity(column, value), value) for value in chosen]
    labels |= _labels(names, column, [value for value in ticked if value not in labels])
    options = [(value, label, value in ticked) for value, label in labels.items()]
    boxes = [Control(name, column.label, "checkbox", options=options)] if options else []
    if is_complete or not (offered or chosen):
        return boxes
    return [*boxes, Control(name, _("Add another") if chosen else column.label, "text")]


def _offered(names: Names, column: Column) -> dict[str, str]:
    if listed := _list_behind(column):
        records = visible(names.person, listed).defer("search_text")[: _MOST_OPTIONS + 1]
        return {record.reference: record.shown_title for record in records}
    values = [value for value in names.values(column) if not column.heading or names.is_held(column, value)]
    if column.is_ranked:
        values.sort(key=lambda value: -(value.rank or 0))
    elif column.heading or not column.built_in_values:
        values.sort(key=lambda value: natural_key(value.key))
    return {spelling(column, value): column.value_label(value.key) for value in values}


def spelling(column: Column, value: Value) -> str:
    """The owner's, where there is one: askgrc's own word would take in the other values that mean it."""
    is_askgrcs = value.meaning == value.key and not (column.heading and column.declared and value.text)
    return value.key if is_askgrcs else value.text


def _list_behind(column: Column) -> List | None:
    if column.is_link:
        return column.linked
    return column.of if column.key == "reference" else None


def _identity(column: Column, value: str) -> str:
    return value if _list_behind(column) else column.key_of(value)


def _labels(names: Names, column: Column, values: list[str]) -> dict[str, str]:
    titles = {}
    if listed := _list_behind(column):
        titles = {
            r.reference: r.shown_title for r in visible(names.person, listed).filter(reference__in=values)
        }
    elif column.type is PERSON:
        titles = {value: account.name for value in values if (account := names.account(value))}
    return {value: titles.get(value, value) for value in values}
