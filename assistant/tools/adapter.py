"""Flat arguments as a query tree."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.members import spelling
from assistant.query.names import Names
from assistant.query.results import Chip
from assistant.register.access import visible
from assistant.register.lists import Column, List
from assistant.register.models import Person
from assistant.tools.arguments import ID, Argument, arguments_of
from assistant.tools.validation import validated

_MOST_NESTING = 2
_SHAPING = {"order": "order_by", "by.0": "group_by", "limit": "limit"}


def query_of(person: Person, list_: List, arguments: dict[str, Any]) -> tree.Query:
    """`arguments` are validated. Each condition says which of them it stands for."""
    order = arguments.get("order_by", "")
    return tree.Query(
        list_.name,
        _where(person, list_, arguments, 0),
        by=tuple(tree.Field(key) for key in [arguments.get("group_by")] if key),
        order=tree.Order(tree.Field(order.lstrip("-")), order.startswith("-")) if order else None,
        show=tuple(arguments.get("show", ())),
    )


def named_chips(query: tree.Query, chips: list[Chip]) -> list[Chip]:
    """With the name of the argument behind each, where there is one."""
    names = _SHAPING | {f"where.{at}": each.said for at, each in enumerate(tree.conjuncts(query.where))}
    return [chip.model_copy(update={"argument": names.get(chip.place) or chip.place}) for chip in chips]


def _where(person: Person, list_: List, arguments: dict[str, Any], depth: int) -> tree.Condition | None:
    conditions = [
        replace(argument.condition(_prepared(person, argument, arguments[name], depth)), said=name)
        for name, argument in arguments_of(list_).items()
        if name in arguments and argument.condition
    ]
    return tree.all_of(*conditions)


def _with_those_meant(names: Names, column: Column, given: list[str]) -> list[str]:
    """A built-in value takes in the owner's values that mean it."""
    found = []
    for name in given:
        found += list(map(spelling, names.values_named(column, name, by_meaning=True))) or [name]
    return found


def _prepared(person: Person, argument: Argument, value: Any, depth: int) -> Any:
    if argument.column and argument.column.built_in_values:
        return _with_those_meant(Names(person), argument.column, value)
    if not argument.other:
        return value
    other = Names(person).list_named(argument.other.name)
    if argument.schema is ID:
        reference = visible(person, other).filter(pk=value).values_list("reference", flat=True).first()
        if not reference and argument.column:
            raise NotUnderstood(_("I found no record with the identifier {id}.").format(id=value), [value])
        return reference or value
    if depth >= _MOST_NESTING:
        raise NotUnderstood(_("I cannot follow that many links."), [argument.name])
    filters = {name: known for name, known in arguments_of(other).items() if known.condition}
    return _where(person, other, validated(filters, value), depth + 1)
