"""The controls behind an answer's chips, and what a part of the query becomes once they are changed."""

from dataclasses import replace
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.editing import part_at
from assistant.query.errors import NotUnderstood
from assistant.query.paths import sort_of
from assistant.query.selection import Selection
from assistant.register.column_types import NUMBER
from assistant.tools.arguments import is_groupable, is_sortable
from assistant.web.controls import Control, choices

VALUE = "value"


def controls_for(selection: Selection, place: str) -> list[Control]:
    """None, if the chip can only be removed."""
    part, list_ = part_at(selection.asked, place), selection.list
    match part:
        case tree.Among(key, values) | tree.Not(tree.Among(key, values)):
            column = list_.columns[key]
            menu = choices(selection.names, column, VALUE, values) if column.type.has_values else None
            return (
                [menu]
                if menu
                else [Control(VALUE, column.label, "text", each) for each in values[:5] if len(values) <= 5]
            )
        case tree.Compare() | tree.All() if bounds := _bounds(part):
            return [_bound(selection, each) for each in bounds]
        case tree.Words(text) | tree.About(text):
            return [Control(VALUE, _("Words"), "text", text)]
        case tree.Is() | tree.Not(tree.Is()):
            return [_one_of({"same": _("Yes"), "opposite": _("No")}, "same")]
        case int():
            return [Control(VALUE, _("How many"), "number", str(part))]
        case tree.Order(by):
            options = _orders(selection, by)
            chosen = next(key for key, order in options.items() if order == part)
            return [
                _one_of(
                    {key: selection.describer.order(list_, order) for key, order in options.items()}, chosen
                )
            ]
        case tree.Field() | tree.Part() if not place.startswith("measures"):
            keys = _keys(selection, part)
            chosen = next(key for key, value in keys.items() if value == part)
            return [
                _one_of({key: selection.describer.value(list_, value) for key, value in keys.items()}, chosen)
            ]
        case tree.Aggregate(function, of) if of and sort_of(list_, of) == "number" and function in _FUNCTIONS:
            return [
                _one_of(
                    {f: selection.describer.value(list_, replace(part, function=f)) for f in _FUNCTIONS},
                    function,
                )
            ]
    return []


_FUNCTIONS: tuple[Any, ...] = ("sum", "average", "median", "min", "max")


def changed_part(selection: Selection, place: str, posted: QueryDict) -> Any:
    """None if it is to be removed. Raises NotUnderstood."""
    part, given = part_at(selection.asked, place), [text.strip() for text in posted.getlist(VALUE)]
    if not any(given):
        return None
    try:
        match part:
            case tree.Among():
                return replace(part, values=tuple(filter(None, given)))
            case tree.Not(tree.Among() as among):
                return tree.Not(replace(among, values=tuple(filter(None, given))))
            case tree.Compare() | tree.All() if bounds := _bounds(part):
                return tree.all_of(
                    *(_with_bound(selection, b, text) for b, text in zip(bounds, given, strict=True) if text)
                )
            case tree.Words():
                return replace(part, text=given[0])
            case tree.About():
                return tree.About(given[0])
            case tree.Is() | tree.Not(tree.Is()):
                return part if given[0] == "same" else tree.negation(part)
            case int() if 1 <= int(given[0]) <= tree.MOST_SHOWN:
                return int(given[0])
            case tree.Order(by):
                return _orders(selection, by)[given[0]]
            case tree.Field() | tree.Part():
                return _keys(selection, part)[given[0]]
            case tree.Aggregate() if given[0] in _FUNCTIONS:
                return replace(part, function=given[0])  # type: ignore[arg-type]
    except (KeyError, ValueError):
        pass
    raise NotUnderstood(_("“{value}” cannot be used there.").format(value=given[0][:80]))


def _bounds(part: Any) -> list[tree.Compare]:
    parts = part.of if isinstance(part, tree.All) else (part,)
    are_bounds = all(
        isinstance(each, tree.Compare) and isinstance(each.right, tree.Constant | tree.Today)
        for each in parts
    )
    return list(parts) if are_bounds else []


def _bound(selection: Selection, compare: tree.Compare) -> Control:
    sort = sort_of(selection.list, compare.left)
    value = selection.compiler.value(selection.list, compare.right).value
    label = f"{selection.describer.value(selection.list, compare.left)} {compare.operator}"
    return Control(
        VALUE, label, sort if sort in ("number", "date") else "text", str(value).removesuffix(".0")
    )


def _with_bound(selection: Selection, compare: tree.Compare, text: str) -> tree.Compare:
    is_number = sort_of(selection.list, compare.left) == "number"
    return replace(compare, right=tree.Constant(float(text) if is_number else text))


def _orders(selection: Selection, by: tree.Value) -> dict[str, tree.Order]:
    values = {"": by} if selection.asked.by or not isinstance(by, tree.Field) or by.via else {}
    if not selection.asked.by:
        columns = (
            c
            for c in selection.list.shown
            if is_sortable(c) and (c.heading or not selection.list.is_imported or tree.Field(c.key) == by)
        )
        values |= {column.key: tree.Field(column.key) for column in columns}
    return {f"{sign}{key}": tree.Order(value, sign == "-") for key, value in values.items() for sign in "-+"}


def _keys(selection: Selection, current: tree.Value) -> dict[str, tree.Value]:
    list_ = selection.list
    columns = [
        c
        for c in list_.shown
        if is_groupable(c) and c.type is not NUMBER and (c.heading or not list_.is_imported)
    ]
    keys: dict[str, tree.Value] = {column.key: tree.Field(column.key) for column in columns}
    if isinstance(current, tree.Part):
        keys = {f"@{part}": replace(current, part=part) for part in ("month", "quarter", "year")} | keys  # type: ignore[arg-type]
    return keys if current in keys.values() else {"@": current} | keys


def _one_of(labels: dict[str, str], chosen: str) -> Control:
    return Control(
        VALUE, "", "radio", options=[(value, label, value == chosen) for value, label in labels.items()]
    )
