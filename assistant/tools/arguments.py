"""The list language: the flat arguments of a list tool or a list page, derived from the list's columns.

They are read here and nowhere else: each becomes a part of the query tree.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from assistant.query import tree
from assistant.query.states import applies
from assistant.register.column_types import DATE, NUMBER, PROSE
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List

Schema = dict[str, Any]

TEXT: Schema = {"type": "string", "maxLength": 2000, "pattern": r"^[^\u0000]*$"}
ID: Schema = {"type": "string", "format": "uuid"}
OFFSET: Schema = {"type": "integer", "minimum": 0, "maximum": 10_000_000}
_DAY: Schema = {"type": "string", "format": "date"}
_NUMBER: Schema = {"type": "number", "minimum": -1e15, "maximum": 1e15}
_FLAG: Schema = {"type": "boolean"}
_NESTED: Schema = {"type": "object"}

_DATE_BOUNDS = {"from": ">=", "to": "<="}
_NUMBER_BOUNDS = {"min": ">=", "max": "<=", "above": ">", "below": "<"}


@dataclass(frozen=True)
class Argument:
    name: str
    schema: Schema
    condition: Callable[[Any], tree.Condition] | None = None
    """None if it shapes the result. An id reaches it as a reference, and nested arguments as a condition."""
    column: Column | None = None
    other: List | None = None
    """The list that its id, or its nested arguments, are of."""

    @property
    def is_nested(self) -> bool:
        return self.schema is _NESTED


def several(item: Schema) -> Schema:
    return {"type": "array", "items": item, "maxItems": 50}


def _enum(values: Any) -> Schema:
    return {"type": "string", "enum": list(values)}


@lru_cache(maxsize=256)
def arguments_of(list_: List) -> dict[str, Argument]:
    columns = sorted(list_.columns.values(), key=lambda column: not column.declared)
    by_column = (argument for column in columns for argument in _of_column(column))
    found: dict[str, Argument] = {}
    for argument in (*_of_list(list_), *by_column, *_across(list_), *_shaping(list_)):
        found.setdefault(argument.name, argument)
    return found


def _of_list(list_: List) -> Iterator[Argument]:
    yield Argument("search", TEXT, partial(tree.Words, prefix=True))
    yield Argument("id", ID, partial(_among, "reference"), other=list_)
    opposites: dict[tree.State, tree.Condition] = {
        "open": tree.Is("finished"),
        "overdue": tree.Not(tree.Is("overdue")),
        "expired": tree.Not(tree.Is("expired")),
    }
    for state, opposite in opposites.items():
        if applies(list_, state):
            yield Argument(state, _FLAG, {True: tree.Is(state), False: opposite}.__getitem__)


def _of_column(column: Column) -> Iterator[Argument]:
    key = column.key
    if column.type in (DATE, NUMBER):
        bounds, schema = (_DATE_BOUNDS, _DAY) if column.type is DATE else (_NUMBER_BOUNDS, _NUMBER)
        for suffix, operator in bounds.items():
            yield Argument(f"{key}_{suffix}", schema, partial(_bounded, key, operator), column)
    elif column.type is not PROSE and key != "title" and (key != SHEET or column.values):
        values = several(_enum(column.built_in_values) if column.built_in_values else TEXT)
        yield Argument(key, values, partial(_among, key), column)
        yield Argument(f"{key}_not", values, lambda names: tree.Not(_among(key, names)), column)
    if column.is_link:
        yield Argument(f"{key}_id", ID, partial(_among, key), column, column.linked)
        if key == "scope":
            yield Argument(
                "scope_only", TEXT, lambda name: tree.Linked(key, "some", _among("reference", name)), column
            )
        else:
            yield Argument(f"{key}_where", _NESTED, partial(tree.Linked, key, "some"), column, column.linked)


def _among(key: str, names: str | list[str]) -> tree.Condition:
    return tree.Among(key, (names,) if isinstance(names, str) else tuple(names))


def _bounded(key: str, operator: Any, bound: Any) -> tree.Condition:
    return tree.Compare(tree.Field(key), operator, tree.Constant(bound))


def _each(make: Callable[[str], tree.Condition], names: list[str]) -> tree.Condition:
    return tree.All(tuple(map(make, names))) if names[1:] else make(names[0])


def _across(list_: List) -> Iterator[Argument]:
    always_filled = ("reference", "title", "sensitivity")
    optional = several(_enum(column.key for column in list_.shown if column.key not in always_filled))
    yield Argument("empty", optional, partial(_each, tree.Empty))
    yield Argument("filled", optional, partial(_each, lambda key: tree.Not(tree.Empty(key))))
    links = {link.of.name: link for link in reversed(list_.incoming)}
    paths = {name: f"{name}.{link.key}" for name, link in links.items()}
    for word, quantifier in (("has", "some"), ("lacks", "none")) if links else ():
        linked = partial(_linked, paths, quantifier)
        yield Argument(word, several(_enum(reversed(links))), partial(_each, linked))
        for name, link in links.items():
            yield Argument(f"{word}_{name}", _NESTED, partial(linked, name), other=link.of)


def _linked(
    paths: dict[str, str], quantifier: Any, name: str, where: tree.Condition | None = None
) -> tree.Condition:
    return tree.Linked(paths[name], quantifier, where)


def _shaping(list_: List) -> Iterator[Argument]:
    sortable = [column.key for column in list_.shown if is_sortable(column)]
    groupable = [column.key for column in list_.columns.values() if is_groupable(column)]
    yield Argument("order_by", _enum(sign + key for key in sortable for sign in ("", "-")))
    yield Argument("group_by", _enum(groupable))
    yield Argument("show", several(_enum(column.key for column in list_.shown)))
    yield Argument("limit", {"type": "integer", "minimum": 1})
    yield Argument("offset", OFFSET)


def is_sortable(column: Column) -> bool:
    return not column.is_link and column.type is not PROSE and column.key != "sensitivity"


def is_groupable(column: Column) -> bool:
    naming = ("reference", "number", column.of.roles.get("title"), *(() if column.values else (SHEET,)))
    return column.type not in (PROSE, DATE) and column.key not in naming
