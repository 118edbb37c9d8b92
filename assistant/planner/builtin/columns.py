"""What a column holds, as far as its heading and unit tell."""

import re

from assistant.planner.builtin import likeness
from assistant.planner.builtin.tokens import keys_of
from assistant.query import tree
from assistant.query.states import actual_value
from assistant.register.column_types import DATE, NUMBER, PROSE
from assistant.register.lists import Column, List
from assistant.register.text import name_key

ROLES = {
    "owner": "owner",
    "due": "due",
    "expiry": "expiry",
    "event": "event",
    "closing": "closed",
    "status": "status",
    "target": "target",
}
"""By the operator that stands for the column which has that role."""

_PERIODS = {"yearly": r"\b(annu|year|an\b|pa\b)", "monthly": r"\b(month|mensu|mois)"}
_TIME_UNITS = {
    "minute": r"\b(mins|minutes|min$)\b",
    "hour": r"\b(hours|hrs|heures|h)\b",
    "day": r"\b(days|jours)\b",
    "month": r"\b(months|mths|mois)\b",
    "year": r"\b(years|yrs|ans|annees)\b",
}
_NO_MONEY = r"\b(days?|jours?|hours?|heures?|minutes?|[kmg]wh)\b"
_CURRENCY = r"(?:[€$£]|eur|usd|gbp)"
_IN_THOUSANDS = re.compile(rf"\bk ?{_CURRENCY}|[€$£] ?k\b|\(k\)|'?000s?\)", re.IGNORECASE)
_IN_MILLIONS = re.compile(rf"\bm ?{_CURRENCY}|[€$£] ?m\b", re.IGNORECASE)


def is_about(column: Column, concept: str) -> bool:
    return likeness.means(column.heading or column.key, concept)


def numbers_about(list_: List, concept: str) -> list[Column]:
    """A list's only amount of money is its cost, whatever its heading."""
    found = [column for column in list_.columns_of(NUMBER) if is_about(column, concept)]
    money = list(filter(is_money, list_.columns_of(NUMBER)))
    return money if concept == "cost" and not found and len(money) == 1 else found


def duration_of(list_: List) -> Column | None:
    named = [each for each in numbers_about(list_, "duration") if each is not list_.role("target")]
    lengths = named or [each for each in list_.columns_of(NUMBER) if _is_time_taken(each)]
    return lengths[0] if len(lengths) == 1 else None


def _is_time_taken(column: Column) -> bool:
    """`Mins Down` is. `Hours to Notify` and `RTO (h)` are not."""
    is_a_wait = is_about(column, "limit") or not {"to", "per", "par"}.isdisjoint(
        name_key(column.heading).split()
    )
    return time_unit(column) in ("minute", "hour") and not is_a_wait


def adds_up(column: Column) -> bool:
    """By route, the minutes of delay or the arrests are totals too."""
    return is_additive(column) or is_a_count(column) or (column.type is NUMBER and _is_time_taken(column))


def dates_of(list_: List) -> list[Column]:
    """Without those of a built-in kind that the owner's file does not have."""
    return [column for column in list_.columns_of(DATE) if column.heading or not list_.is_imported]


def is_money(column: Column) -> bool:
    if column.unit:
        return any(sign in column.unit for sign in "€$£¥")
    return likeness.means(column.heading, "money") and not re.search(_NO_MONEY, name_key(column.heading))


def is_additive(column: Column) -> bool:
    """Cost by department is a total. Score by department could be anything."""
    is_work = time_unit(column) and likeness.means(column.heading, "work")
    return column.type is NUMBER and bool(
        is_money(column) or is_work or likeness.means(column.heading, "additive")
    )


def is_a_scale(column: Column) -> bool:
    """A score, a rate or a year, of which a total means nothing."""
    return bool(
        column.declared
        or column.bounds
        or column is column.of.role("rank")
        or "%" in column.unit + column.heading
        or holds_years(column)
        or is_an_identifier(column)
        or is_about(column, "scale")
    )


def is_a_count(column: Column) -> bool:
    """Of things that a record has: `Extensions`, `No. of Homes`."""
    said = name_key(column.heading).split()
    has_a_plural = any(
        word.endswith("s") and not word.endswith(("ss", "us")) and len(word) > 3 for word in said
    )
    is_counted = has_a_plural or said[:1] in (["no"], ["nb"], ["number"], ["nombre"])
    return column.type is NUMBER and is_counted and not column.unit and not time_unit(column)


def is_naming(column: Column) -> bool:
    return column.key in ("reference", column.of.roles.get("title"))


def is_groupable(column: Column) -> bool:
    return not is_naming(column) and column.type not in (NUMBER, DATE, PROSE)


def is_an_identifier(column: Column) -> bool:
    return column.type is NUMBER and keys_of(column.heading)[-1:] == ("id",)


def is_for_a(period: str, column: Column) -> bool:
    """`Annual cost` is `yearly`."""
    return column.type is NUMBER and bool(re.search(_PERIODS[period], name_key(column.heading)))


def holds_years(column: Column) -> bool:
    return column.type is NUMBER and bool(re.search(r"\b(year|annee)\b", name_key(column.heading)))


def counts_days(column: Column) -> bool:
    return bool(re.search(r"day|jour|\bj\b", f"{column.heading} {column.unit}".lower()))


def time_unit(column: Column) -> str | None:
    said = name_key(f"{column.heading} {column.unit}")
    return next((unit for unit, pattern in _TIME_UNITS.items() if re.search(pattern, said)), None)


def looks_ahead(column: Column) -> bool:
    return column in (column.of.role("due"), column.of.role("expiry")) or column.key == "planned_date"


def looks_back(column: Column) -> bool:
    return column is column.of.role("event") or name_key(column.heading).startswith(("last", "derni"))


def is_a_last_time(column: Column) -> bool:
    return looks_back(column) and column is not column.of.role("event")


def magnitude(column: Column) -> float:
    """A column may be in thousands: `Budget (k€)`."""
    said = f"{column.heading} {column.unit}"
    return 1e3 if _IN_THOUSANDS.search(said) else 1e6 if _IN_MILLIONS.search(said) else 1


def measured_against(limit: Column) -> tree.Value | None:
    """For the list's target, its actual value. For another limit, the one column that can be held to it."""
    if limit is limit.of.role("target"):
        return actual_value(limit.of)
    if limit.type is not NUMBER or not is_about(limit, "limit"):
        return None
    actual = [
        column
        for column in numbers_about(limit.of, "actual")
        if column.heading and column.unit == limit.unit and not is_about(column, "limit")
    ]
    return tree.Field(actual[0].key) if len(actual) == 1 else None


def some_of(column: Column) -> tree.Compare:
    return tree.Compare(tree.Field(column.key), ">", tree.Constant(0))


def not_passed(column: Column) -> tree.Compare:
    return tree.Compare(tree.Field(column.key), ">=", tree.Today())
