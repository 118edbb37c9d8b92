"""Dates that move with the calendar, so that "this month" is still this month when it is run again."""

from collections.abc import Sequence
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from django.db import models
from django.utils.translation import gettext_lazy as _

from assistant.query import tree
from assistant.query.paths import as_day, day_of

Queries = tuple[tree.Query, ...]


class Pace(models.TextChoices):
    FIXED = "fixed", _("Stays as it is")
    DAY = "day", _("Moves each day")
    DATE = "date", _("Moves each day, keeping its distance in months")
    WEEK = "week", _("Moves each week")
    MONTH = "month", _("Moves each month")
    QUARTER = "quarter", _("Moves each quarter")
    HALF = "half", _("Moves each half-year")
    YEAR = "year", _("Moves each year")


_MONTHS_IN = {Pace.MONTH: 1, Pace.QUARTER: 3, Pace.HALF: 6, Pace.YEAR: 12}
_DAY = timedelta(days=1)


def dates_in(queries: Queries, today: date) -> list[tuple[tree.Node, date]]:
    nodes = (node for query in queries for node in tree.walk(query))
    return [(node, day) for node in nodes if (day := _day_of(node, today))]


def moved(day: date, pace: Pace, since: date, today: date) -> date:
    """By as many days, weeks or months as have begun since. A month's last day stays one."""
    if pace in _MONTHS_IN:
        size = _MONTHS_IN[pace]
        begun = (today.year * 12 + today.month - 1) // size - (since.year * 12 + since.month - 1) // size
        return day + relativedelta(months=begun * size, day=31 if (day + _DAY).day == 1 else day.day)
    if pace is Pace.DATE:
        return today + relativedelta(day, since)
    if pace is Pace.WEEK:
        return day + (today - since) - timedelta(days=today.weekday() - since.weekday())
    return day + (today - since) if pace is Pace.DAY else day


def as_of_today(queries: Queries, paces: Sequence[str], since: date, today: date) -> Queries:
    remaining = map(Pace, paces)

    def move(node: tree.Node) -> tree.Node | None:
        if not (day := _day_of(node, since)):
            return None
        pace = next(remaining)
        if pace is Pace.DAY and isinstance(node, tree.Today):
            return node
        return tree.Constant(moved(day, pace, since, today).isoformat())

    return tree.rewritten(queries, move)


def _day_of(node: tree.Node, today: date) -> date | None:
    if isinstance(node, tree.Today):
        return day_of(node, today)
    text = node.value if isinstance(node, tree.Constant) else None
    return date.fromisoformat(text) if isinstance(text, str) and as_day(text) == text else None
