"""What a question says of time, for the rules and the building step that read history."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache

from dateutil.relativedelta import relativedelta

from assistant.planner.builtin import columns
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Duration, Period, Time, When
from assistant.planner.builtin.merging import is_finished
from assistant.planner.builtin.spans.periods import Reader
from assistant.query import tree
from assistant.query.past import Extent
from assistant.register.lists import Column, List

SERIES = ("over_time", "month_end", "quarter_end", "year_end")
CHANGING = (
    *(
        "added",
        "removed",
        "restored",
        "reopened",
        "closed",
        "changed",
        "happened",
        "unchanged",
        "rose",
        "fell",
    ),
    *("worsened", "improved", "slipped", "advanced", "rescheduled", "rescored", "reassigned", "took_over"),
)
_ASKS_WHEN = (
    *SERIES,
    "when",
    "which_period",
    "how_often",
    "twice",
    "by_month",
    "by_quarter",
    "month",
    "quarter",
)
_DAY = timedelta(days=1)


@lru_cache(maxsize=16)
def places_of_times(context: Context) -> list[int]:
    """Where each period or length of time begins."""
    reader = Reader(context.tokens, context.language, context.today)
    found = ((at, value) for at in range(len(context.tokens)) for _end, value in reader.meanings(at))
    return [at for at, value in found if isinstance(value, Period | Duration)]


def is_timed(context: Context) -> bool:
    """It says when, or asks when, or follows a question about history."""
    return (
        bool(places_of_times(context)) or says(context, *_ASKS_WHEN) or tree.reads_history(context.previous)
    )


@lru_cache(maxsize=64)
def has_history(context: Context, list_: List) -> bool:
    """Until something has changed, the list's own dates are all that a period can be about."""
    return Extent(context.person, list_).last_change is not None


def says(context: Context, *tags: str) -> bool:
    return any(map(context.has_operator, tags))


def places_of(context: Context, *tags: str) -> list[int]:
    return sorted(at for at, found in context.tags.items() if not found.isdisjoint(tags))


def is_also_of_now(context: Context, after: int) -> bool:
    """Open on 31 March, and closed now; which were high then are still open."""
    turns = context.has("past", context.words[:after]) and context.has("present", context.words[after:])
    return turns or context.says("now")


def days_of(when: When, today: date) -> tuple[date | None, date | None]:
    """The first and the last. With no year, it is the latest time that has begun."""
    ends: dict[str, date] = {}
    for operator, day in when.limits:
        ends[operator[0]] = day + {">": _DAY, "<": -_DAY}.get(operator, timedelta())
    if not when.has_year and ends and min(ends.values()) > today:
        ends = {side: _a_year_earlier(day) for side, day in ends.items()}
    return ends.get(">"), ends.get("<")


def _a_year_earlier(day: date) -> date:
    return day + relativedelta(years=-1, day=31 if is_a_month_end(day) else day.day)


def is_a_month_end(day: date) -> bool:
    return (day + _DAY).day == 1


def stretch(when: When, today: date) -> Time:
    """For changes. "Since 31 March" is since things stood as they did that day, which closed the month."""
    first, last = days_of(when, today)
    is_an_edge = (
        first and first != last and first < today and when.limits[0][0] == ">=" and is_a_month_end(first)
    )
    is_rolling = last == today
    return Time(first + _DAY if first and is_an_edge and not is_rolling else first, last, when.has_year)


def day_node(day: date | None, time: Time, today: date) -> tree.Value | None:
    """A period that ends today stays relative."""
    is_rolling = time.last == today and time.first and time.first.day != 1
    if day is None:
        return None
    return (
        tree.Today((day - today).days)
        if is_rolling and (today - day).days < 40_000
        else tree.Constant(str(day))
    )


def during(changed: tree.Changed, time: Time, today: date) -> tree.Changed:
    return replace(changed, first=day_node(time.first, time, today), last=day_node(time.last, time, today))


def changes_in(parts: Iterable[tree.Node | None]) -> list[tree.Changed]:
    return [node for part in parts for node in tree.walk(part) if isinstance(node, tree.Changed)]


def as_a_change(context: Context, list_: List, condition: tree.Condition) -> tree.Changed | None:
    """The getting into a state that a participle names: "closed", "approved". A closing date comes first."""
    status = list_.role("status")
    if is_finished(list_, condition):
        if list_.role("closed"):
            return None
        if not isinstance(condition, tree.Among) or (context.says("closing") and not condition.values[1:]):
            return tree.Changed("closed")
    elif not (status and isinstance(condition, tree.Among) and condition.column == status.key) or not all(
        " " not in text and text.lower().endswith(("ed", "é", "ée")) for text in condition.values
    ):
        return None
    return tree.Changed(column=condition.column, after=condition)


def is_worse_when_high(column: Column) -> bool:
    is_so = column.is_ranked or column.of.name == "risks" or columns.is_about(column, "worse_when_high")
    return is_so and not columns.is_about(column, "worse_when_low")


def with_column(changed: tree.Changed, column: Column, is_presumed: bool = False) -> tree.Changed | None:
    """A verb's own column gives way to another like it: "the review date slipped"."""
    if column.key == "reference" and not column.heading.isalpha():  # "No update" is not of `Action No`.
        return None
    if changed.column:
        presumed = column.of.columns[changed.column]
        is_alike = presumed.type is column.type or (
            presumed is column.of.role("rank") and is_worse_when_high(column)
        )
        if not (is_presumed and is_alike):
            return None
    if changed.how in ("rose", "fell"):
        return replace(changed, column=column.key) if column.type.is_ordered or column.is_ranked else None
    is_a_status = changed.how in ("closed", "reopened") and column is column.of.role("status")
    if changed.how in ("changed", "any"):
        return replace(changed, how="changed", column=column.key)
    return changed if is_a_status else None
