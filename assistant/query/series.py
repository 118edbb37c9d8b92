"""A query for each month, quarter or year of history: of its changes, or of how things stood at its end."""

from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from assistant.query import tree
from assistant.query.errors import too_large
from assistant.query.past import Extent
from assistant.query.paths import day_in, ends_of, on_the_day

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MOST_PERIODS = 60


def periods_of(query: tree.Query) -> tree.Periods | None:
    return query.by[0] if query.by and isinstance(query.by[0], tree.Periods) else None


def bounded(extent: Extent, query: tree.Query, periods: tree.Periods) -> tuple[tree.Query, list[str]]:
    """With both ends of the series, and the records of all of it or of its last day. Then its notices."""
    first, last = ends_of(periods)
    notices = list(extent.check_period(first, last))
    last = min(last or max(extent.last_change or extent.begins, first or date.min), timezone.localdate())
    step = relativedelta(months=_MONTHS[periods.part])
    if first and max(first, extent.begins) < last - step * _MOST_PERIODS:
        raise too_large()
    first = max(first or last - step * (_MOST_PERIODS - 1), extent.begins)
    if tree.required_changes(query.where) and first == extent.begins != extent.first_change and first < last:
        first += timedelta(days=1)  # A month that ends as history begins had no known change, and not none.
    if not periods.last:
        last = min(_start(periods.part, last) + step - timedelta(days=1), timezone.localdate())
    ends = replace(periods, first=_constant(first), last=_constant(last))
    order = replace(query.order, by=ends) if query.order and query.order.by == periods else query.order
    return replace(_between(query, first, last), order=order, by=(ends, *query.by[1:])), notices


def each_period(query: tree.Query) -> dict[str, tree.Query]:
    """For a bounded series, by names such as 2027-03 and 2027-Q1."""
    periods = periods_of(query)
    assert periods and periods.first and periods.last
    first, last, found = day_in(periods.first), day_in(periods.last), {}
    start = _start(periods.part, first)
    while start <= last:
        following = start + relativedelta(months=_MONTHS[periods.part])
        within = _between(query, max(start, first), min(following - timedelta(days=1), last))
        where = on_the_day(within.where, day_in(within.as_of)) if within.as_of else within.where
        found[_name(periods.part, start)] = tree.Query(query.list, where, as_of=within.as_of)
        start = following
    return found


def _between(query: tree.Query, first: date, last: date) -> tree.Query:
    if not tree.required_changes(query.where):
        return replace(query, as_of=_constant(last))

    def narrowed(node: tree.Node) -> tree.Node | None:
        if not any(node is each for each in required):
            return None
        assert isinstance(node, tree.Changed)
        since, until = day_in(node.first) if node.first else first, day_in(node.last) if node.last else last
        return replace(node, first=_constant(max(since, first)), last=_constant(min(until, last)))

    required = tree.required_changes(query.where)
    return replace(query, where=tree.rewritten(query.where, narrowed))


def _start(part: str, day: date) -> date:
    return date(day.year, day.month - (day.month - 1) % _MONTHS[part], 1)


def _name(part: str, start: date) -> str:
    quarter = f"{start.year}-Q{(start.month + 2) // 3}"
    return {"month": f"{start:%Y-%m}", "quarter": quarter, "year": str(start.year)}[part]


def _constant(day: date) -> tree.Constant:
    return tree.Constant(day.isoformat())
