"""Periods, and conditions on dates."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta

from assistant.planner.builtin.chart import Costly, Match, rule
from assistant.planner.builtin.items import Bound, Col, Cond, Duration, Num, Period, Term, When
from assistant.planner.builtin.records import NAME
from assistant.query import tree
from assistant.query.paths import sort_of
from assistant.register.column_types import DATE, NUMBER
from assistant.register.lists import Column
from assistant.register.text import name_key


@rule(Period)
def within(match: Match, period: Period) -> Iterator[Any]:
    limits = [(operator, day) for operator, day in ((">=", period.first), ("<=", period.last)) if day]
    if not period.is_edge:
        yield When(tuple(limits), period.has_year)  # type: ignore[arg-type]


@rule("during", Period)
def during(match: Match, _during: str, period: Period) -> Iterator[Any]:
    yield from within(match, period)


@rule(("before", "after", "since", "until"), Period)
def one_side(match: Match, tag: str, period: Period) -> Iterator[Any]:
    sides: dict[str, Any] = {
        "before": ("<", period.first),
        "after": (">", period.last),
        "since": (">=", period.first),
        "until": ("<=", period.last),
    }
    operator, day = sides[tag]
    if period.is_edge and tag == "before" and period.last and (period.last + relativedelta(days=1)).day == 1:
        operator = "<="
    is_from = match.context.words[match.spans[0].start] == "from"  # "incidents from March" are of March
    if day:
        yield Costly(When(((operator, day),), period.has_year), 4 if is_from else -1)


@rule(Period, ("or_more", "or_less"))
def open_ended(match: Match, period: Period, tag: str) -> Iterator[Any]:
    if day := period.first if tag == "or_more" else period.last:
        yield When(((">=" if tag == "or_more" else "<=", day),), period.has_year)


@rule(Period, ("or", "and", "versus"), Period)
def two_in_a_row(match: Match, first: Period, _or: str, second: Period) -> Iterator[Any]:
    """In 2025 or 2026."""
    earlier, later = sorted((first, second), key=lambda period: period.first or date.min)
    if earlier.last and later.first and (later.first - earlier.last).days == 1:
        yield Period(earlier.first, later.last, first.has_year and second.has_year)


@rule("between", Period, "to", Period)
def between(match: Match, _between: str, first: Period, _to: str, last: Period) -> Iterator[Any]:
    if first.first and last.last:
        start = first.first if first.has_year else first.first + relativedelta(year=last.last.year)
        start -= relativedelta(years=start > last.last and not first.has_year)
        yield When(((">=", start), ("<=", last.last)), first.has_year or last.has_year)


@rule(("above", "below", "at_least", "before"), Duration, "ago")
@rule("ago", ("above", "below", "at_least"), Duration)
def ago(match: Match, *said: Any) -> Iterator[Any]:
    duration = next(each for each in said if isinstance(each, Duration))
    day, today = match.context.today - duration.length, match.context.today
    yield (
        When(((">=", day), ("<=", today)))
        if "below" in said
        else When((("<=" if "at_least" in said else "<", day),))
    )


@rule("before", Duration)
def older_than(match: Match, _before: str, duration: Duration) -> Iterator[Any]:
    if match.context.words[match.spans[0].start] == "older":
        yield When((("<", match.context.today - duration.length),))


@rule("not", Col, ("above", "since", "during", "at_least"), Duration)
@rule("not", Col, Duration)
def not_for_so_long(match: Match, _not: str, col: Col, *rest: Any) -> Iterator[Any]:
    """Not reviewed for over a year, which takes in those that never were."""
    if col.column.type is DATE and not _looks_ahead(col.column):
        since = tree.Compare(
            tree.Field(col.column.key), ">=", _day(match, match.context.today - rest[-1].length, True)
        )
        yield Costly(Cond(col.list, tree.Not(since), col.column), -3)


@rule(Term, When)
@rule(When, Term)
def dated(match: Match, first: Any, second: Any) -> Iterator[Any]:
    term, when = (first, second) if isinstance(first, Term) else (second, first)
    if sort_of(term.list, term.value) == "date":
        yield Costly(_condition(match, term, when), (first is when) - 3)
    elif term.column and _holds_years(term.column):
        yield _in_years(term.column, when)


def _holds_years(column: Column) -> bool:
    return column.type is NUMBER and bool(re.search(r"\b(year|annee)\b", name_key(column.heading)))


def _in_years(column: Column, when: When) -> Cond | None:
    """None unless the period is made of whole years."""
    is_whole = all(
        (day.month, day.day) == ((1, 1) if op in (">=", "<") else (12, 31)) for op, day in when.limits
    )
    tests = tuple(
        tree.Compare(tree.Field(column.key), op, tree.Constant(day.year)) for op, day in when.limits
    )
    return Cond(column.of, tree.All(tests) if tests[1:] else tests[0], column) if is_whole else None


@rule(When)
def undated(match: Match, when: When) -> Iterator[Any]:
    """With no column said, it is one that is named elsewhere in the question, or else when the record happened."""
    is_ahead = all(day >= match.context.today for _operator, day in when.limits) and when.has_year
    for list_ in match.context.lists:
        dates = [column for column in list_.columns_of(DATE) if column.heading or not list_.is_imported]
        column = list_.role("event") if list_.role("event") in dates else None
        if list_.name == "management_reviews" and is_ahead:
            column = list_.columns["planned_date"]
        elif is_ahead and list_.role("due") and list_.name != "risks":
            column = list_.role("due")
        for each in filter(_holds_years, list_.columns.values()) if not dates else ():
            yield Costly(_in_years(each, when), 11)
        for each in dates:
            costs = (
                [11] * (each is column)
                + [6 + (match.context.columns.get(each, 99) - NAME) // 2] * (each in match.context.columns)
                + [3] * _is_tested_before(match, each)
            )
            if costs:
                yield Costly(_condition(match, Term(list_, tree.Field(each.key), each), when), min(costs))


def _is_tested_before(match: Match, column: Column) -> bool:
    """By the question that this one follows: "and in 2028?"."""
    previous = match.context.previous
    fields = [node for node in tree.walk(previous and previous.where) if isinstance(node, tree.Field)]
    return any((column.of.name, column.key) == (previous.list, field.column) for field in fields)


@rule("passed", Col)
@rule(Col, "passed")
def passed(match: Match, first: Any, second: Any) -> Iterator[Any]:
    col = first if isinstance(first, Col) else second
    column, list_ = col.column, col.list
    states: dict[Any, tree.State] = {list_.role("due"): "overdue", list_.role("expiry"): "expired"}
    if column in states:
        yield Cond(list_, tree.Is(states[column]), column)
    elif column.type is DATE and (
        list_.role("event") is not column and not column.heading.lower().startswith(("last", "derni"))
    ):
        yield Costly(Cond(list_, tree.Compare(tree.Field(column.key), "<", tree.Today()), column), 2)


@rule("overdue", ("above", "at_least"), Duration)
@rule(("above", "at_least"), Duration, "overdue")
def long_overdue(match: Match, *said: Any) -> Iterator[Any]:
    duration = next(each for each in said if isinstance(each, Duration))
    day = _day(match, match.context.today - duration.length, True)
    for list_ in match.context.lists:
        if due := list_.role("due"):
            late = tree.Compare(tree.Field(due.key), "<" if "above" in said else "<=", day)
            yield Costly(Cond(list_, tree.All((tree.Is("overdue"), late)), due), -2)


@rule(Col, "overdue")
def done_late(match: Match, col: Col, _late: str) -> Iterator[Any]:
    """Closed late."""
    due = col.list.role("due")
    if due and col.column is col.list.role("closed"):
        yield Cond(col.list, tree.Compare(tree.Field(col.column.key), ">", tree.Field(due.key)), col.column)


@rule(Bound, "day")
def so_many_days(match: Match, bound: Bound, _days: str) -> Iterator[Any]:
    """For a number of days between two dates. A column that counts days has the word in its heading."""
    if not any(num.unit for _operator, num in bound.limits):
        yield Bound(tuple((operator, Num(num.value, "days")) for operator, num in bound.limits))


def _condition(match: Match, term: Term, when: When) -> Cond:
    today, limits = match.context.today, when.limits
    if (
        not when.has_year and term.column
    ):  # "in March" is the coming one for a deadline, and the last for an event
        days = [day for _operator, day in limits]
        shift = (max(days) < today) if _looks_ahead(term.column) else -(min(days) > today)
        limits = tuple((operator, day + relativedelta(years=shift)) for operator, day in limits)
    is_rolling = len(limits) == 2 and today in (limits[0][1], limits[1][1]) and limits[0][1].day != 1
    tests = tuple(
        tree.Compare(term.value, operator, _day(match, day, is_rolling)) for operator, day in limits
    )
    return Cond(term.list, tree.All(tests) if tests[1:] else tests[0], term.column)


def _looks_ahead(column: Column) -> bool:
    return column in (column.of.role("due"), column.of.role("expiry")) or column.key == "planned_date"


def _day(match: Match, day: date, is_relative: bool) -> tree.Value:
    days = (day - match.context.today).days
    return tree.Today(days) if is_relative and abs(days) < 40_000 else tree.Constant(day.isoformat())
