"""Groups: those that are asked for, those that a comparison implies, and those that pass a test."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse

from assistant.planner.builtin import columns
from assistant.planner.builtin.building.draft import Draft, Unusable, value_of
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Key, Unit
from assistant.query import tree
from assistant.query.paths import Hop, column_behind
from assistant.register.column_types import CHOICE, NUMBER, YES_NO
from assistant.register.lists import Column, List
from assistant.register.text import name_key

_UNIT_OF_TWO: dict[int, Unit] = {2: "month", 6: "quarter", 24: "year"}
"""By the months that two periods in a row span."""


def date_keys(draft: Draft) -> None:
    for keys in (draft.by, draft.each):
        keys[:] = [key if key.column else replace(key, column=draft.the_date()) for key in keys]
    # "Held each year" are those with a date held, whatever their status has become.
    dates = [key.column for key in draft.by + draft.each if key.unit and key.column]
    named = {word for column in dates for word in name_key(column.heading or column.key).split()}

    def is_its_date(condition: tree.Condition) -> bool:
        is_a_status = isinstance(condition, tree.Among) and condition.column == draft.list.roles.get("status")
        return is_a_status and {*map(name_key, getattr(condition, "values", ()))} <= named

    draft.set(where=tree.all_of(*filterfalse(is_its_date, tree.conjuncts(draft.query.where))))


def comparison(draft: Draft) -> None:
    """What is set against something else is grouped by the column that tells them apart."""
    is_against = draft.context.has_operator("versus") and len(draft.by) < 2
    if draft.subject.rival or not ("compare" in draft.marks or is_against):
        return
    conditions = tree.conjuncts(draft.query.where)
    match [(each, key) for each in conditions if (key := _telling_apart(draft.list, each))]:
        case [(tree.Among("scope", scopes), _)]:
            _compare_scopes(draft, scopes)
        case [(_, key)]:
            draft.take(lambda column: column is key.column)
            draft.by, draft.is_yes_or_no = [key, *draft.by], False
        case _ if "compare" in draft.marks:
            has_several = draft.mentions[1:] or draft.query.measures[1:] or draft.is_one_record
            if not (draft.by or draft.each or has_several):
                raise Unusable


def _telling_apart(list_: List, condition: tree.Condition) -> Key | None:
    match condition:
        case tree.Among(key, (_, _, *_)) if key != "reference":
            return Key(list_, list_.columns[key])
        case tree.All(
            (
                tree.Compare(tree.Field(key, ()), ">=", tree.Constant(str(first))),
                tree.Compare(_, "<=", tree.Constant(str(last))),
            )
        ):
            months = (int(last[:4]) - int(first[:4])) * 12 + int(last[5:7]) - int(first[5:7]) + 1
            return Key(list_, list_.columns[key], _UNIT_OF_TWO[months]) if months in _UNIT_OF_TWO else None
    return None


def _compare_scopes(draft: Draft, scopes: tuple[str, ...]) -> None:
    """A scope takes in those under it, which groups would show apart."""
    if draft.by or draft.each or draft.subject.functions or draft.subject.rank:
        raise Unusable
    measures = draft.subject.measures or (tree.COUNT,)
    draft.set(
        measures=tuple(replace(m, where=tree.Among("scope", (each,))) for m in measures for each in scopes)
    )


def groups(draft: Draft) -> None:
    keys = draft.take_keys()
    if "grouped" in draft.marks:
        keys += [Key(draft.list, column) for column in draft.take(columns.is_groupable)]
        if not (keys or draft.query.by or draft.list.name == "measurements" or draft.context.previous):
            raise Unusable
    elif "weakly" in draft.marks:
        raise Unusable
    if not keys:
        return
    draft.take(lambda column: any(key.column is column for key in keys))
    if len(keys) == 1 and not draft.query.measures:
        keys += [Key(draft.list, column) for column in _second_keys(draft)]
    keys = sorted(dict.fromkeys(keys), key=lambda key: _place_of(draft.context, key))
    is_by_name = any(key.column and columns.is_naming(key.column) and not key.via for key in keys)
    if len(keys) > 2 or is_by_name or draft.is_one_record or draft.query.by or draft.query.order:
        raise Unusable
    draft.set(by=tuple(map(value_of, keys)), measures=draft.query.measures or tuple(_unsaid_figures(draft)))


def _unsaid_figures(draft: Draft) -> Iterator[tree.Aggregate]:
    """Cost by site is a total. Where the heading does not tell which is meant, the average is given too."""
    yield from (tree.Aggregate("sum", tree.Field(column.key)) for column in draft.take(columns.adds_up))
    for column in () if "count" in draft.marks else draft.take(_is_a_quantity):
        yield from (tree.Aggregate(function, tree.Field(column.key)) for function in ("sum", "average"))


def _is_a_quantity(column: Column) -> bool:
    return column.type is NUMBER and not columns.is_a_scale(column)


def _second_keys(draft: Draft) -> Iterator[Column]:
    """Statuses by owner; how many are red, amber, green, by owner."""
    yield from draft.take(lambda column: column.type in (CHOICE, YES_NO))
    if "grouped" in draft.marks:
        is_a_figure = columns.is_additive if "count" in draft.marks else _is_a_quantity
        yield from draft.take(lambda column: column.type is NUMBER and not is_a_figure(column))
    for each in tree.conjuncts(draft.query.where):
        if isinstance(each, tree.Among) and each.values[1:]:
            column = draft.list.columns[each.column]
            if column.type is CHOICE and len(each.values) >= len(draft.context.names.values(column)):
                yield column


def _place_of(context: Context, key: Key) -> int:
    return -1 if key.unit else context.places.get(key.column, len(context.words))


def threshold(draft: Draft) -> None:
    """Owners with more than three risks; do we have more than ten?"""
    bound, query = draft.subject.threshold, draft.query
    if not bound:
        return
    if draft.is_yes_or_no and not draft.mentions:
        draft.set(test=bound.on(tree.COUNT))
        return
    if any(isinstance(each, tree.Aggregate) and each.function == "distinct" for each in query.measures):
        if bound.on(tree.COUNT) != tree.Compare(tree.COUNT, ">=", tree.Constant(1)):
            raise Unusable
        return  # "How many people own at least one?"
    by = query.by or tuple(tree.Field(column.key) for column in draft.take(columns.is_groupable))
    if len(by) != 1 or "count" in draft.marks:
        raise Unusable
    link = column_behind(draft.list, by[0])
    is_by_link = link and link.is_link and link.key != "scope" and by[0] == tree.Field(link.key)
    wants_records = not (query.measures or draft.mentions or draft.context.says("identifiers"))
    if link and is_by_link and wants_records:
        count = tree.Aggregate(where=query.where, over=Hop(link, True).name)
        draft.query = tree.Query(link.linked.name, bound.on(count))
    else:
        draft.set(by=by, having=bound.on(tree.COUNT))


def having(draft: Draft) -> None:
    if not (test := draft.subject.having):
        return
    by = (*draft.query.by, *(tree.Field(column.key) for column in draft.take(columns.is_groupable)))
    if by[1:] or draft.subject.threshold or not (by or draft.is_yes_or_no):
        raise Unusable
    if by:
        draft.set(by=by, having=test)
    else:
        draft.set(test=test)
