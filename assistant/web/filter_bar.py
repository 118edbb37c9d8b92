"""The filters above a list: a menu for each column, and a switch for each state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from assistant.query.describe import state_label
from assistant.query.names import Names
from assistant.register.access import visible
from assistant.register.column_types import DATE
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.tools.arguments import arguments_of
from assistant.web.addresses import STATES, Address
from assistant.web.controls import Control, choices, columns_in_use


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
    others: Sequence[tuple[str, str]]
    """Filters that the bar has no control for, and keeps."""


def filter_bar(names: Names, address: Address) -> FilterBar:
    address = address.flattened()
    list_, arguments = address.list, address.arguments
    columns = columns_in_use(list_)
    if list_.columns["scope"] not in columns and _has_scopes(names, list_):
        columns.append(list_.columns["scope"])
    if len(names.values(list_.columns[SHEET])) > 1:
        columns.append(list_.columns[SHEET])
    menus = [menu for column in columns if (menu := _menu(names, column, arguments)).controls]
    states = (name for name in STATES if name in arguments_of(list_) and arguments.get(name) is not False)
    switches = [Control(name, state_label(name), "checkbox", "true" * (name in arguments)) for name in states]
    controls = [*switches, *(control for menu in menus for control in menu.controls)]
    others = address.pairs(leaving_out={"search", *(control.name for control in controls)})
    return FilterBar(arguments.get("search", ""), menus, switches, others)


def _has_scopes(names: Names, list_: List) -> bool:
    """A record can have one from a form or from its parent, where its sheet has no such column."""
    scope = list_.columns["scope"]
    scopes = visible(names.person, scope.linked).order_by()
    return (
        scope in list_.shown and visible(names.person, list_).filter(scope__in=scopes.values("pk")).exists()
    )


def _menu(names: Names, column: Column, arguments: dict[str, Any]) -> Menu:
    if column.type.is_ordered:
        least, most = ("from", "to") if column.type is DATE else ("min", "max")
        bounds = {f"{column.key}_{least}": "≥", f"{column.key}_{most}": "≤"}
        controls = [
            Control(name, f"{column.label} {sign}", column.type.name, str(arguments.get(name, "")))
            for name, sign in bounds.items()
        ]
        return Menu(column.label, len(bounds.keys() & arguments.keys()), controls)
    if not column.type.has_values or column.key not in arguments_of(column.of):
        return Menu(column.label, 0, [])
    chosen = arguments.get(column.key, [])
    return Menu(column.label, len(chosen), choices(names, column, column.key, chosen))
