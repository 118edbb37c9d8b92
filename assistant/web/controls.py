"""The controls of a list's filter bar."""

from dataclasses import dataclass, field
from typing import Any

from assistant.query.describe import state_label
from assistant.query.names import Names
from assistant.register.access import visible
from assistant.register.column_types import PERSON
from assistant.register.kinds import SHEET
from assistant.register.lists import Column
from assistant.tools.arguments import arguments_of
from assistant.web.addresses import Address

MOST_OPTIONS = 60


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    type: str
    """An input's type."""
    value: Any = ""
    options: list[tuple[str, str, bool]] = field(default_factory=list)
    """Value, label, and whether it is chosen."""


@dataclass(frozen=True)
class Menu:
    label: str
    chosen: int
    controls: list[Control]


@dataclass(frozen=True)
class FilterBar:
    search: str
    menus: list[Menu]
    switches: list[Control]
    others: list[tuple[str, str]]
    """Filters that the bar has no control for, and keeps."""


def filter_bar(names: Names, address: Address) -> FilterBar:
    list_, arguments, known = address.list, address.arguments, arguments_of(address.list)
    columns = [c for c in list_.shown if c.heading or not list_.is_imported and c.key != "sensitivity"]
    columns += [list_.columns[SHEET]] if len(names.values(list_.columns[SHEET])) > 1 else []
    menus = [menu for column in columns if (menu := _menu(names, column, arguments))]
    switches = [
        Control(name, state_label(name), "checkbox", arguments.get(name))
        for name in ("open", "overdue", "expired")
        if name in known and arguments.get(name) is not False
    ]
    shown = {
        "search",
        *(each.name for menu in menus for each in menu.controls),
        *(each.name for each in switches),
    }
    return FilterBar(arguments.get("search", ""), menus, switches, address.pairs(shown))


def _menu(names: Names, column: Column, arguments: dict[str, Any]) -> Menu | None:
    if column.type.is_ordered:
        ends = {"from": "≥", "to": "≤"} if column.type.name == "date" else {"min": "≥", "max": "≤"}
        controls = [
            Control(
                name := f"{column.key}_{end}",
                f"{column.label} {sign}",
                column.type.name,
                str(arguments.get(name, "")),
            )
            for end, sign in ends.items()
        ]
        return Menu(column.label, sum(bool(each.value) for each in controls), controls)
    chosen = arguments.get(column.key, [])
    control = choices(names, column, column.key, chosen) if column.type.has_values else None
    return control and Menu(column.label, len(chosen), [control])


def choices(names: Names, column: Column, name: str, chosen: Any) -> Control | None:
    """None if there are too many to tick, or none."""
    if column.is_link:
        records = visible(names.person, column.linked)[: MOST_OPTIONS + 1]
        labels = {record.reference: record.shown_title for record in records}
    else:
        values = [value for value in names.values(column) if value.is_used or not column.heading]
        values.sort(
            key=lambda v: -(v.rank or 0) if column.is_ranked else v.key if column.type is PERSON else 0
        )
        labels = {v.key if v.meaning == v.key else v.text: column.value_label(v.key) for v in values}
    labels |= {each: each for each in chosen if each not in labels}
    options = [(value, label, value in chosen) for value, label in labels.items()]
    return (
        Control(name, column.label, "checkbox", options=options) if 0 < len(options) <= MOST_OPTIONS else None
    )
