"""The list language: the arguments of a kind's list tool, derived from its columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from assistant.register.kinds import Column, Kind, Type
from assistant.register.models import Person
from assistant.tools import conditions
from assistant.tools.conditions import Condition

Schema = dict[str, Any]

TEXT: Schema = {"type": "string", "maxLength": 2000, "pattern": r"^[^\u0000]*$"}
ID: Schema = {"type": "string", "format": "uuid"}
_DAY: Schema = {"type": "string", "format": "date"}
_NUMBER: Schema = {"type": "number", "minimum": -1e15, "maximum": 1e15}
_FLAG: Schema = {"type": "boolean"}
_NESTED: Schema = {"type": "object"}

DATE_BOUNDS = {"from": "gte", "to": "lte"}
NUMBER_BOUNDS = {"min": "gte", "max": "lte", "above": "gt", "below": "lt"}


@dataclass(frozen=True)
class Argument:
    name: str
    form: str
    """What it shares with its like in other kinds, such as `<date>_from`. docs/tools.md explains each."""
    schema: Schema
    condition: Callable[[Person, Any], Condition] | None = None
    """None if it shapes the result, or if it holds arguments of its own."""
    column: Column | None = None

    @property
    def is_nested(self) -> bool:
        return self.schema is _NESTED

    @property
    def inner_kind(self) -> Kind:
        """The kind whose filters a nested argument holds."""
        assert self.column
        return self.column.target if self.form == "<link>_where" else self.column.kind


def several(item: Schema) -> Schema:
    return {"type": "array", "items": item, "maxItems": 50}


def _enum(values: Any) -> Schema:
    return {"type": "string", "enum": list(values)}


@cache
def arguments_of(kind: Kind) -> dict[str, Argument]:
    by_column = (argument for column in kind.columns.values() for argument in _of_column(column))
    return {
        argument.name: argument for argument in (*_of_kind(kind), *by_column, *_across(kind), *_shaping(kind))
    }


def _of_kind(kind: Kind) -> Iterator[Argument]:
    yield Argument("search", "search", TEXT, conditions.search)
    yield Argument("id", "id", ID, partial(conditions.by_id, kind.columns["reference"]))
    flags = [
        ("open", kind.finished, conditions.is_open),
        ("overdue", kind.due, conditions.is_overdue),
        ("expired", kind.expiry, conditions.is_expired),
    ]
    yield from (Argument(name, name, _FLAG, partial(test, kind)) for name, applies, test in flags if applies)


def _of_column(column: Column) -> Iterator[Argument]:
    form = column.name if column.name in ("reference", "owner", "scope") else f"<{column.type}>"

    def argument(suffix: str, schema: Schema, condition: Any = None) -> Argument:
        return Argument(column.name + suffix, form + suffix, schema, condition, column)

    if column.type in (Type.DATE, Type.NUMBER):
        bounds, schema = (DATE_BOUNDS, _DAY) if column.type is Type.DATE else (NUMBER_BOUNDS, _NUMBER)
        for suffix, lookup in bounds.items():
            yield argument(f"_{suffix}", schema, partial(conditions.bounded, column, lookup))
    elif column.type is not Type.PROSE:
        values = several(_enum(column.values) if column.values else TEXT)
        yield argument("", values, partial(conditions.one_of, column))
        yield argument("_not", values, partial(conditions.one_of, column, negated=True))
    if column.type is Type.LINK:
        yield argument("_id", ID, partial(conditions.by_id, column))
        if column.name == "scope":
            yield argument("_only", TEXT, partial(conditions.directly_in_scope, column))
        else:
            yield argument("_where", _NESTED)


def _across(kind: Kind) -> Iterator[Argument]:
    optional = several(
        _enum(name for name in kind.columns if name not in ("reference", "title", "sensitivity"))
    )
    yield Argument("empty", "empty", optional, partial(conditions.filled, kind, False))
    yield Argument("filled", "filled", optional, partial(conditions.filled, kind, True))
    if kind.incoming:
        linking = several(_enum(kind.incoming))
        yield Argument("has", "has", linking, partial(conditions.linked_from, kind, True))
        yield Argument("lacks", "lacks", linking, partial(conditions.linked_from, kind, False))
    for name, link in kind.incoming.items():
        yield Argument(f"has_{name}", "has_<kind>", _NESTED, column=link)
        yield Argument(f"lacks_{name}", "lacks_<kind>", _NESTED, column=link)


def _shaping(kind: Kind) -> Iterator[Argument]:
    sortable = [c.name for c in kind.columns.values() if is_sortable(c)]
    groupable = [c.name for c in kind.columns.values() if is_groupable(c)]
    yield Argument("order_by", "order_by", _enum(sign + name for name in sortable for sign in ("", "-")))
    yield Argument("group_by", "group_by", _enum(groupable))
    yield Argument("show", "show", several(_enum(kind.columns)))
    yield Argument("limit", "limit", {"type": "integer", "minimum": 1})


def is_sortable(column: Column) -> bool:
    return column.type is not Type.LINK and column.name not in ("description", "guidance", "sensitivity")


def is_groupable(column: Column) -> bool:
    return column.type not in (Type.PROSE, Type.DATE) and column.name not in ("reference", "number")
