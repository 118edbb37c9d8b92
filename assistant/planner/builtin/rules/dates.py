"""Periods, and conditions on dates."""

from datetime import date

from dateutil.relativedelta import relativedelta

from assistant.planner.builtin import columns
from assistant.planner.builtin.grammar import WORD, Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import Col, Cond, Duration, Period, Term, When
from assistant.planner.builtin.merging import is_finished
from assistant.query import tree
from assistant.register.column_types import DATE
from assistant.register.lists import Column, List

_FURTHEST_DAYS = 40_000
_SPANS: dict[str, tree.Operator] = {"above": ">", "below": "<", "at_least": ">=", "at_most": "<="}


@rule(Period)
@rule("during", Period)
def within(match: Match, period: Period) -> Meanings:
    if not period.is_edge:
        yield When.between(period.first, period.last, period.has_year)


@rule(("before", "after", "since", "until"), Period)
def one_side(match: Match, period: Period) -> Meanings:
    ends_a_month = period.is_edge and period.last and (period.last + relativedelta(days=1)).day == 1
    sides: dict[str, tuple[tree.Operator, date | None]] = {
        "before": ("<=" if ends_a_month else "<", period.first),
        "after": (">", period.last),
        "since": (">=", period.first),
        "until": ("<=", period.last),
    }
    operator, day = sides[match.tag]
    is_weak = "between" in match.context.tags[match.start]  # "incidents from March" are of March
    if day:
        yield Costly(When(((operator, day),), period.has_year), 4 if is_weak else -1)


@rule(Period, ("or_more", "or_less"))
@rule(Period, "or", ("after", "before"))
def open_ended(match: Match, period: Period) -> Meanings:
    first, last = (period.first, None) if match.tags[-1] in ("or_more", "after") else (None, period.last)
    if first or last:
        yield When.between(first, last, period.has_year)


@rule(Period, ("or", "and", "versus"), Period)
def two_in_a_row(match: Match, first: Period, second: Period) -> Meanings:
    """In 2025 or 2026."""
    earlier, later = sorted((first, second), key=lambda period: period.first or date.min)
    if earlier.last and later.first and (later.first - earlier.last).days == 1:
        yield Period(earlier.first, later.last, first.has_year and second.has_year)


@rule("between", Period, "to", Period)
def between(match: Match, first: Period, last: Period) -> Meanings:
    if first.first and last.last:
        start = first.first if first.has_year else first.first + relativedelta(year=last.last.year)
        start -= relativedelta(years=start > last.last and not first.has_year)
        yield When.between(start, last.last, first.has_year or last.has_year)


@rule("from_now_to", Period)
def from_now_to(match: Match, period: Period) -> Meanings:
    today, last = match.context.today, period.last
    if last and (last >= today or not period.has_year):
        yield When.between(today, last + relativedelta(years=last < today))


@rule(("above", "below", "at_least", "before"), Duration, "ago")
@rule("ago", ("above", "below", "at_least"), Duration)
@rule("older", Duration)
def ago(match: Match, duration: Duration) -> Meanings:
    today = match.context.today
    if "below" in match.tags:
        yield When.between(today - duration.length, today)
    else:
        yield When((("<=" if "at_least" in match.tags else "<", today - duration.length),))


@rule(("above", "at_least"), Duration, "hence")
@rule("hence", ("above", "at_least"), Duration)
def so_far_ahead(match: Match, duration: Duration) -> Meanings:
    is_in_order = (match.tag == "hence") == (match.context.language == "fr")
    if is_in_order:
        yield When(((">" if "above" in match.tags else ">=", match.context.today + duration.length),))


@either_way(Term, When)
def dated(match: Match, term: Term, when: When) -> Meanings:
    if term.sort == "date":
        is_too_soon = term.column and columns.is_a_last_time(term.column) and _is_ahead(match, when)
        yield Costly(_condition(match, term, when), match.is_turned - 3 + 8 * bool(is_too_soon))
    elif term.column and columns.holds_years(term.column):
        yield _in_years(term.column, when)


@rule(When)
def undated(match: Match, when: When) -> Meanings:
    """With no column said, it is one that is named elsewhere in the question, or else the list's own date."""
    context = match.context
    is_ahead = _is_ahead(match, when)
    for list_ in context.lists:
        dates = columns.dates_of(list_)
        for column in filter(columns.holds_years, list_.columns.values()) if not dates else ():
            yield Costly(_in_years(column, when), 11)
        for column in dates:
            costs = [11] if column is _own_date(list_, is_ahead) else []
            costs += [6 + (context.columns[column] - WORD) // 2] if column in context.columns else []
            costs += [3] if _was_tested(match, column) else []
            if costs and not (is_ahead and len(dates) > 1 and columns.is_a_last_time(column)):
                yield Costly(_condition(match, Term.of(column), when), min(costs))


def _is_ahead(match: Match, when: When) -> bool:
    return when.has_year and all(day >= match.context.today for _operator, day in when.limits)


def _own_date(list_: List, is_ahead: bool) -> Column | None:
    if is_ahead and list_.name == "management_reviews":
        return list_.columns["planned_date"]
    is_a_deadline = is_ahead and list_.role("due") and list_.name != "risks"
    return list_.role("due" if is_a_deadline else "event")


def _was_tested(match: Match, column: Column) -> bool:
    """By the question that this one follows: "and in 2028?"."""
    previous = match.context.previous
    if not previous or previous.list != column.of.name:
        return False
    return tree.Field(column.key) in tree.compared(previous.where)


@rule("not", Term, "until", Period)
def not_until(match: Match, term: Term, period: Period) -> Meanings:
    is_a_deadline = "by" in match.context.tags[match.spans[2].start]
    if term.sort == "date" and period.first and not is_a_deadline:
        yield Costly(_condition(match, term, When.between(period.first, None, period.has_year)), -8)


@rule("not", Col, ("above", "since", "during", "at_least"), Duration)
@rule("not", Col, ("since", "during"), ("above", "at_least"), Duration)
@rule("not", Col, Duration)
def not_for_so_long(match: Match, col: Col, duration: Duration) -> Meanings:
    """Not reviewed for over a year, which takes in those that never were."""
    if col.column.type is DATE and not columns.looks_ahead(col.column):
        since = tree.Compare(tree.Field(col.column.key), ">=", _before_today(match, duration))
        yield Costly(Cond.on(col.column, tree.Not(since)), -5)


@rule(Term, tuple(_SPANS), Duration, Term)
@rule(Term, tuple(_SPANS), Duration, ("after", "since", "between"), Term)
@rule(Term, tuple(_SPANS), Duration, ("after", "since", "between"), "their", Term)
def so_long_after(match: Match, last: Term, duration: Duration, first: Term) -> Meanings:
    """Shipped within 14 days of being created."""
    if match.tags[1:] or match.gap_has("of", -1):
        yield _lasting(first, last, match.tag, duration)


@rule(Term, ("above", "at_least"), Duration, "before", Term)
@rule(Term, ("above", "at_least"), Duration, "before", "their", Term)
def so_long_before(match: Match, first: Term, duration: Duration, last: Term) -> Meanings:
    """Fixed at least 30 days before the deadline. "Within 30 days before" would also take the late ones."""
    yield _lasting(first, last, match.tag, duration)


@rule(tuple(_SPANS), Duration, "between", Term, "to", Term)
def so_long_between(match: Match, duration: Duration, first: Term, last: Term) -> Meanings:
    yield _lasting(first, last, match.tag, duration)


@rule(tuple(_SPANS), Duration, "to", Col)
@rule(Col, ("at_most", "below"), Duration, turned=True)
def so_long_to_close(match: Match, duration: Duration, col: Col) -> Meanings:
    """Took over 30 days to close; resolved within a week."""
    if (event := col.list.role("event")) and col.column is col.list.role("closed"):
        yield _lasting(Term.of(event), Term.of(col.column), match.tag, duration)


def _lasting(first: Term, last: Term, comparison: str, duration: Duration) -> Costly | None:
    length = duration.length
    if first.list is not last.list or first == last or {first.sort, last.sort} != {"date"}:
        return None
    if length.months or length.years:  # They are no fixed number of days.
        return None
    days = tree.Difference(last.value, first.value)
    return Costly(Cond(first.list, tree.Compare(days, _SPANS[comparison], tree.Constant(length.days))), -14)


@either_way("passed", Col)
def passed(match: Match, col: Col) -> Meanings:
    column = col.column
    if column is col.list.role("expiry"):
        yield Cond.on(column, tree.Is("expired"))
    elif column is col.list.role("due"):
        yield Cond.on(column, tree.Is("overdue"))
    elif column.key == "planned_date" and (event := col.list.role("event")):
        held, planned = tree.Field(event.key), tree.Field(column.key)
        is_still_awaited = tree.All((tree.Is("open"), tree.Compare(planned, "<", tree.Today())))
        yield Cond.on(column, tree.AnyOf((tree.Compare(held, ">", planned), is_still_awaited)))
    elif column.type is DATE and not columns.looks_back(column):
        yield Costly(Cond.on(column, tree.Compare(tree.Field(column.key), "<", tree.Today())), 2)


@rule(Col, "not", "passed")
def not_passed(match: Match, col: Col) -> Meanings:
    if col.column.type is DATE and not columns.looks_back(col.column):
        yield Cond.on(col.column, columns.not_passed(col.column))


@rule("not", "due")
def not_yet_due(match: Match) -> Meanings:
    if not (match.begins_with("determiners") or match.spans[1].places[1:]) and match.context.language == "en":
        for due in filter(None, (list_.role("due") for list_ in match.context.lists)):
            yield Costly(Cond.on(due, columns.not_passed(due)), 6)


@rule(Cond, Period)
def as_of_today(match: Match, cond: Cond, period: Period) -> Meanings:
    is_a_state = isinstance(cond.condition, tree.Is) or (
        cond.column and cond.column is cond.list.role("status")
    )
    is_still_so = isinstance(cond.condition, tree.Is) or not is_finished(cond.list, cond.condition)
    if is_a_state and is_still_so and period.first == period.last == match.context.today:
        yield cond


@rule("overdue", ("above", "at_least"), Duration)
@rule(("above", "at_least"), Duration, "overdue")
def long_overdue(match: Match, duration: Duration) -> Meanings:
    day = _before_today(match, duration)
    for list_ in match.context.lists:
        if due := list_.role("due"):
            late = tree.Compare(tree.Field(due.key), "<" if "above" in match.tags else "<=", day)
            yield Costly(Cond.on(due, tree.All((tree.Is("overdue"), late))), -2)


@rule(("above", "at_least"), Duration, "passed", Col)
@rule(("above", "at_least"), Duration, "passed", "their", Col)
@rule("passed", "their", Col, ("above", "at_least"), Duration, turned=True)
def long_past_its_date(match: Match, duration: Duration, col: Col) -> Meanings:
    if col.column is col.list.role("due"):
        yield from long_overdue(match, duration)


@rule(Col, ("above", "at_least"), Duration, "overdue")
def done_so_late(match: Match, col: Col, duration: Duration) -> Meanings:
    """Closed more than three days late."""
    if (due := col.list.role("due")) and col.column is col.list.role("closed"):
        yield _lasting(Term.of(due), Term.of(col.column), match.tag, duration)


@rule(Col, "overdue")
def done_late(match: Match, col: Col) -> Meanings:
    """Closed late."""
    due = col.list.role("due")
    if due and col.column is col.list.role("closed"):
        yield Cond.on(col.column, tree.Compare(tree.Field(col.column.key), ">", tree.Field(due.key)))


def _condition(match: Match, term: Term, when: When) -> Cond:
    today, days = match.context.today, [day for _operator, day in when.limits]
    if not when.has_year and term.column:
        # "In March" is the coming one for a deadline, and the last for an event.
        shift = (max(days) < today) if columns.looks_ahead(term.column) else -(min(days) > today)
        days = [day + relativedelta(years=shift) for day in days]
    is_rolling = len(days) == 2 and today in days and days[0].day != 1
    tests = tuple(
        tree.Compare(term.value, operator, _day(today, day, is_rolling))
        for (operator, _said), day in zip(when.limits, days, strict=True)
    )
    return Cond(term.list, tree.All(tests) if tests[1:] else tests[0], term.column)


def _in_years(column: Column, when: When) -> Cond | None:
    """None unless the period is made of whole years."""
    for operator, day in when.limits:
        if (day.month, day.day) != ((1, 1) if operator in (">=", "<") else (12, 31)):
            return None
    field = tree.Field(column.key)
    tests = tuple(tree.Compare(field, operator, tree.Constant(day.year)) for operator, day in when.limits)
    return Cond.on(column, tree.All(tests) if tests[1:] else tests[0])


def _before_today(match: Match, duration: Duration) -> tree.Value:
    return _day(match.context.today, match.context.today - duration.length, is_relative=True)


def _day(today: date, day: date, is_relative: bool) -> tree.Value:
    days = (day - today).days
    return tree.Today(days) if is_relative and abs(days) < _FURTHEST_DAYS else tree.Constant(day.isoformat())
