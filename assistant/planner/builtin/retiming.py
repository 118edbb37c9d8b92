"""A follow-up about history: the same at another time, or another change at the same time."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from dateutil.relativedelta import relativedelta

from assistant.planner.builtin import timing
from assistant.planner.builtin.building import query_of
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Subject, Time
from assistant.query import tree
from assistant.query.paths import day_in
from assistant.query.series import periods_of

_SWAPS = frozenset({"and", "instead"})


def in_its_time(
    context: Context, subject: Subject, edit: Callable[[Subject], tree.Query | None]
) -> tree.Query | None:
    """What `edit` makes of the last query, which stays at its time unless another is said."""
    previous, time = context.previous, subject.time
    if not previous:
        return None
    is_a_fragment = subject.list.name == previous.list and subject.is_plain_but_for_time(*_SWAPS, "count")
    if time and is_a_fragment and not subject.where:
        return _moved(context, previous, _in_the_same_year(time, previous))
    earlier = timing.changes_in([previous.where])
    if earlier and subject.marks & _SWAPS and subject.where:
        said = subject.where if isinstance(subject.where, tree.Changed) else None
        said = said or timing.as_a_change(context, subject.list, subject.where)
        if said:
            return _with_another_change(context, subject, said, earlier) if is_a_fragment else None
    query = edit(subject)
    if not query or (periods_of(previous) and not periods_of(query)):
        return None
    if periods_of(query):
        return None if query.as_of or previous.as_of else query
    is_on_a_day = time and time.is_a_state
    as_of = tree.Constant(str(time.last)) if time and is_on_a_day else previous.as_of
    return None if as_of and context.says("now") else replace(query, as_of=as_of)


def _with_another_change(
    context: Context, subject: Subject, said: tree.Changed, earlier: list[tree.Changed]
) -> tree.Query | None:
    previous = context.previous
    query = query_of(context, replace(subject, conditions=(said,), predicate=(), marks=frozenset()))
    if not (previous and query and isinstance(query.where, tree.Changed)) or len(set(earlier)) > 1:
        return None
    new = query.where if subject.time else replace(query.where, first=earlier[0].first, last=earlier[0].last)
    changed: tree.Query = tree.rewritten(previous, lambda node: new if node in earlier else None)
    return changed


def _moved(context: Context, previous: tree.Query, time: Time) -> tree.Query | None:
    changes, periods = timing.changes_in([previous.where]), periods_of(previous)
    if not (changes or periods):
        is_a_month = previous.as_of and time.first and time.last and (time.last - time.first).days < 31
        is_a_day = time.is_a_state or (is_a_month and not time.is_a_length)
        return replace(previous, as_of=tree.Constant(str(time.last))) if is_a_day else None
    if time.is_a_state or len({(each.first, each.last) for each in changes}) > 1:
        return None
    first, last = (timing.day_node(day, time, context.today) for day in (time.first, time.last))
    if periods:
        return replace(previous, by=(replace(periods, first=first, last=last), *previous.by[1:]))

    def moved(node: tree.Node) -> tree.Node | None:
        return replace(node, first=first, last=last) if isinstance(node, tree.Changed) else None

    query: tree.Query = tree.rewritten(previous, moved)
    return query


def _in_the_same_year(time: Time, previous: tree.Query) -> Time:
    """ "And in April?" after March 2025."""
    timed = [node for node in tree.walk(previous) if isinstance(node, tree.Changed | tree.Periods)]
    known = next(filter(None, (previous.as_of, *(each.first for each in timed))), None)
    said = time.first or time.last
    if time.has_year or not (known and said):
        return time

    def shifted(day: date | None) -> date | None:
        years = day_in(known).year - said.year
        return day and day + relativedelta(years=years, day=31 if timing.is_a_month_end(day) else day.day)

    return replace(time, first=shifted(time.first), last=shifted(time.last))
