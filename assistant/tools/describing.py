"""The `lists` tool: what a caller may ask about."""

from typing import Any, get_args

from assistant.query.names import Names
from assistant.query.paths import hops
from assistant.query.states import applies
from assistant.query.tree import State
from assistant.register.access import may_read
from assistant.register.column_types import CHOICE, PERSON
from assistant.register.lists import Column, List

_VALUES_LISTED = 30


def describe_list(names: Names, list_: List, with_values: bool) -> dict[str, Any]:
    """Without values it holds nothing of any record, and so counts as a tool's signature."""
    readable = [hop for hop in hops(list_) if may_read(names.person, hop.to)]
    columns = [c for c in list_.shown if not c.is_link or may_read(names.person, c.linked)]
    return {
        "name": list_.name,
        "title": list_.plural,
        "columns": [_column(names, column, with_values) for column in columns],
        "states": [state for state in get_args(State) if applies(list_, state)],
        "linked_from": [hop.name for hop in readable if hop.is_incoming and hop.link.key != "scope"],
    }


def _own_values(names: Names, column: Column) -> list[str]:
    """By rank, then by name: the order in which they were met would tell of hidden records."""
    own = (value for value in names.values(column) if value.key not in column.built_in_values)
    return [value.text for value in sorted(own, key=lambda value: (value.rank or 0, value.key))]


def _column(names: Names, column: Column, with_values: bool) -> dict[str, Any]:
    values = list(column.built_in_values)
    if with_values and column.type.has_values and column.type is not PERSON and not column.is_link:
        values += _own_values(names, column)
    described = {
        "name": column.key,
        "heading": column.heading,
        "type": column.type.name,
        "roles": [role for role, key in column.of.roles.items() if key == column.key],
        "unit": column.unit,
        "ranked": column.type is CHOICE and names.is_ranked(column),
        "target": column.target,
        "values": values[:_VALUES_LISTED],
        "more_values": max(len(values) - _VALUES_LISTED, 0),
    }
    return {name: value for name, value in described.items() if value}
