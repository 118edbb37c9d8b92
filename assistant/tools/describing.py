"""The `lists` tool: what a caller may ask about."""

from typing import Any

from assistant.query.names import Names
from assistant.query.paths import hops
from assistant.query.states import applies
from assistant.register.access import may_read
from assistant.register.column_types import PERSON
from assistant.register.lists import Column, List

_STATES = ("open", "finished", "overdue", "expired", "off_target", "on_target")
_VALUES_LISTED = 30


def describe_list(names: Names, list_: List, with_values: bool) -> dict[str, Any]:
    """Without values it holds nothing of any record, and so counts as a tool's signature."""
    readable = [hop for hop in hops(list_) if may_read(names.person, hop.to)]
    columns = [c for c in list_.shown if not c.is_link or may_read(names.person, c.linked)]
    return {
        "name": list_.name,
        "title": list_.plural,
        "columns": [_column(names, column, with_values) for column in columns],
        "states": [state for state in _STATES if applies(list_, state)],  # type: ignore[arg-type]
        "linked_from": [hop.name for hop in readable if hop.is_incoming and hop.link.key != "scope"],
    }


def _column(names: Names, column: Column, with_values: bool) -> dict[str, Any]:
    values = list(column.built_in_values)
    if with_values and column.type.has_values and column.type is not PERSON and not column.is_link:
        values += [value.text for value in names.values(column) if value.key not in values]
    described = {
        "name": column.key,
        "heading": column.heading,
        "type": column.type.name,
        "roles": [role for role, key in column.of.roles.items() if key == column.key],
        "unit": column.unit,
        "ranked": column.is_ranked,
        "target": column.target,
        "values": values[:_VALUES_LISTED],
        "more_values": max(len(values) - _VALUES_LISTED, 0),
    }
    return {name: value for name, value in described.items() if value}
