"""The form control for an argument: in a list's filter bar, and behind a chip."""

from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from assistant.register.kinds import Kind, Type
from assistant.tools.addresses import query_pairs
from assistant.tools.arguments import Argument, arguments_of
from assistant.tools.selection import order_reading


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
class FilterBar:
    search: str
    menus: list[Control]
    switches: list[Control]
    others: list[tuple[str, str]]
    """Filters that the bar has no control for, and keeps."""


def filter_bar(kind: Kind, arguments: dict[str, Any]) -> FilterBar:
    known = arguments_of(kind)
    choices = (column.name for column in kind.columns_of(Type.CHOICE) if column.name != "sensitivity")
    menus = [_choice(known[name], arguments.get(name, [])) for name in choices]
    labels = {"open": _("Open"), "overdue": _("Overdue"), "expired": _("Expired")}
    switches = [
        Control(name, label, "checkbox", arguments.get(name))
        for name, label in labels.items()
        if name in known and arguments.get(name) is not False
    ]
    shown = {"search", *(control.name for control in menus + switches)}
    others = query_pairs({name: value for name, value in arguments.items() if name not in shown})
    return FilterBar(arguments.get("search", ""), menus, switches, others)


def chip_control(kind: Kind, argument: Argument, value: Any) -> Control | None:
    """None if the chip can only be removed."""
    name, column, schema = argument.name, argument.column, argument.schema
    if column and column.values:
        return _choice(argument, value)
    if name == "group_by":
        return _one_of(name, {each: kind.columns[each].label for each in schema["enum"]}, value)
    if name == "order_by":
        return _one_of(name, {each: order_reading(kind, each) for each in schema["enum"]}, value)
    if schema["type"] == "boolean":
        return _one_of(name, {"true": _("Yes"), "false": _("No")}, str(value).lower())
    label = column.label if column else _("Words")
    if column and column.type in (Type.DATE, Type.NUMBER):
        return Control(name, label, column.type, str(value))
    if schema["type"] == "string" and "format" not in schema:
        return Control(name, label, "text", value)
    if column and schema["type"] == "array" and len(value) == 1:
        return Control(name, label, "text", value[0])
    return None


def _choice(argument: Argument, chosen: list[str]) -> Control:
    column = argument.column
    assert column
    options = [(v, column.value_label(v), v in chosen) for v in dict.fromkeys([*column.values, *chosen])]
    return Control(argument.name, column.label, "checkbox", len(chosen), options)


def _one_of(name: str, labels: dict[str, str], chosen: str) -> Control:
    return Control(
        name, "", "radio", chosen, [(value, label, value == chosen) for value, label in labels.items()]
    )
