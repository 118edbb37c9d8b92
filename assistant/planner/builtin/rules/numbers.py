"""Quantities, and comparisons of a column with a number, a ranked value, another column or the average."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from assistant.planner.builtin import likeness
from assistant.planner.builtin.chart import Costly, Match, rule
from assistant.planner.builtin.items import Bound, Col, Cond, Noun, Num, Term, Val
from assistant.query import tree
from assistant.query.paths import sort_of
from assistant.query.states import actual_value
from assistant.register.column_types import DATE, NUMBER
from assistant.register.lists import Column

COMPARISONS: dict[str, tree.Operator] = {
    "above": ">",
    "below": "<",
    "at_least": ">=",
    "at_most": "<=",
    "equals": "=",
    "differs": "!=",
}
_OF_DATES: dict[str, tree.Operator] = {"after": ">", "before": "<"}
_OPEN_ENDED: dict[str, tree.Operator] = {"or_more": ">=", "or_less": "<="}
_DEGREES: dict[str, tree.Operator] = {"more": ">", "less": "<"}
OPPOSITES: dict[str, tree.Operator] = {">": "<=", "<": ">=", ">=": "<", "<=": ">", "=": "!=", "!=": "="}
_ADJECTIVES: dict[str, tuple[str, tree.Operator]] = {
    "dearer": ("cost", ">"),
    "cheaper": ("cost", "<"),
    "older": ("age", ">"),
    "younger": ("age", "<"),
    "heavier": ("weight", ">"),
    "lighter": ("weight", "<"),
}
_SCALES = {"thousand": 1e3, "million": 1e6}
_IN_THOUSANDS = re.compile(r"\bk ?(?:[€$£]|eur|usd|gbp)|[€$£] ?k\b|\(k\)|'?000s?\)", re.IGNORECASE)
_IN_MILLIONS = re.compile(r"\bm ?(?:[€$£]|eur|usd|gbp)|[€$£] ?m\b", re.IGNORECASE)


@rule(Num, tuple(_SCALES))
def scaled(match: Match, num: Num, scale: str) -> Iterator[Any]:
    if not num.is_scaled and not match.gap(1):
        yield replace(num, value=num.value * _SCALES[scale], is_scaled=True)


@rule(Num, ("percent", "money"))
@rule("money", Num)
def with_a_unit(match: Match, first: Any, second: Any) -> Iterator[Any]:
    num, unit = (first, second) if isinstance(first, Num) else (second, first)
    if not num.unit:
        yield Costly(replace(num, unit="%" if unit == "percent" else unit), -4)


@rule(tuple(COMPARISONS), Num)
def bound(match: Match, tag: str, num: Num) -> Iterator[Any]:
    yield Bound(((COMPARISONS[tag], num),))


@rule(Num, tuple(_OPEN_ENDED))
def open_ended(match: Match, num: Num, tag: str) -> Iterator[Any]:
    yield Bound(((_OPEN_ENDED[tag], num),))


@rule(Num)
def exactly(match: Match, num: Num) -> Iterator[Any]:
    yield Costly(Bound((("=", num),)), 4)


@rule("only", Num)
@rule(Num, "only")
def only_so_many(match: Match, first: Any, second: Any) -> Iterator[Any]:
    yield Bound((("=", first if isinstance(first, Num) else second),))


@rule(("once", "twice"))
def once_or_twice(match: Match, tag: str) -> Iterator[Any]:
    yield Num(1 if tag == "once" else 2)


@rule("several")
def several(match: Match, _tag: str) -> Iterator[Any]:
    yield Costly(Bound(((">", Num(1)),)), 3)


@rule("between", Num, "to", Num)
def between(match: Match, _between: str, low: Num, _to: str, high: Num) -> Iterator[Any]:
    if high.is_scaled and not low.is_scaled and low.value < 1000:  # between 10 and 20k
        return
    if low.value < high.value:
        yield Bound(((">=", replace(low, unit=high.unit or low.unit)), ("<=", high)))


@rule(Num, "to", Num)
def from_one_to_another(match: Match, low: Num, _to: str, high: Num) -> Iterator[Any]:
    if "and" not in match.context.tags[match.spans[1].start]:
        yield from between(match, "", low, "", high)


@rule(Num, "or", Num)
def one_of_two(match: Match, low: Num, _or: str, high: Num) -> Iterator[Any]:
    if high.value == low.value + 1:
        yield Bound(((">=", low), ("<=", high)))


@rule("not", Bound)
def not_bound(match: Match, _not: str, bound: Bound) -> Iterator[Any]:
    if len(bound.limits) == 1 and bound.limits[0][0] != "=":
        yield Costly(Bound(((OPPOSITES[bound.limits[0][0]], bound.limits[0][1]),)), -2)


@rule(("above", "below"), "not", Num)
def does_not_exceed(match: Match, tag: str, _not: str, num: Num) -> Iterator[Any]:
    yield Bound(((OPPOSITES[COMPARISONS[tag]], num),))


@rule(Bound, ("done", "finished"))
def so_far_done(match: Match, bound: Bound, _done: str) -> Iterator[Any]:
    for list_ in match.context.lists if bound.limits[-1][1].unit == "%" else ():
        for column in (
            c
            for c in list_.columns_of(NUMBER)
            if c.key == "progress" or likeness.means(c.heading, "progress")
        ):
            yield condition_on(Term(list_, tree.Field(column.key), column), bound)


@rule(Bound)
def bounded_by_rank(match: Match, bound: Bound) -> Iterator[Any]:
    """Risks above 15."""
    is_last = match.spans[0].end == len(match.context.words) or match.context.tags[match.spans[0].end]
    is_plain = (
        bound.limits[0][0] != "="
        and bound.limits[-1][1].unit in ("", "%")
        and not bound.limits[-1][1].is_scaled
    )
    for list_ in match.context.lists if is_plain and is_last else ():
        column = list_.role("rank")
        if column and column.type is NUMBER and (column.key == "value" or not bound.limits[-1][1].unit):
            yield Costly(condition_on(Term(list_, tree.Field(column.key), column), bound), 20)


@rule(Bound, "times")
def times(match: Match, bound: Bound, _times: str) -> Iterator[Any]:
    yield Costly(bound, 3)


@rule(Col)
def term(match: Match, col: Col) -> Iterator[Any]:
    if not col.asks:
        yield Term(col.list, tree.Field(col.column.key), col.column)


@rule(Term, Bound)
@rule(Bound, Term)
def bounded(match: Match, first: Any, second: Any) -> Iterator[Any]:
    term, bound = (first, second) if isinstance(first, Term) else (second, first)
    # "5 highest scores" and "top 10 by cost" test nothing.
    is_bare = first is bound and bound.limits[0][0] == "=" and not bound.limits[0][1].unit
    if sort_of(term.list, term.value) == "number" and not (
        first is bound and set(match.gap(1)) - {"of", "de", "d", "in", "en"}
    ):
        yield Costly(condition_on(term, bound), 6 * is_bare + (first is bound))


@rule(tuple(COMPARISONS), Term, Num)
def bounded_around(match: Match, tag: str, term: Term, num: Num) -> Iterator[Any]:
    """Above level 12."""
    if sort_of(term.list, term.value) == "number":
        yield condition_on(term, Bound(((COMPARISONS[tag], num),)))


@rule(tuple(_ADJECTIVES), Num)
def bounded_by_an_adjective(match: Match, tag: str, num: Num) -> Iterator[Any]:
    """Dearer than 500, where a column holds a cost."""
    concept, operator = _ADJECTIVES[tag]
    for list_ in match.context.lists:
        for column in (c for c in list_.columns_of(NUMBER) if likeness.means(c.heading, concept)):
            yield condition_on(Term(list_, tree.Field(column.key), column), Bound(((operator, num),)))


@rule(Num, Term, tuple(_OPEN_ENDED))
def bounded_after(match: Match, num: Num, term: Term, tag: str) -> Iterator[Any]:
    if sort_of(term.list, term.value) == "number":
        yield condition_on(term, Bound(((_OPEN_ENDED[tag], num),)))


@rule(Bound)
def bounded_by_unit(match: Match, bound: Bound) -> Iterator[Any]:
    """ "Over £100k" needs no column, where one alone holds money."""
    num = bound.limits[-1][1]
    for list_ in match.context.lists if num.unit in ("%", "money") or num.is_scaled else ():
        for column in list_.columns_of(NUMBER):
            if column.unit == "%" if num.unit == "%" else is_money(column):
                yield Costly(condition_on(Term(list_, tree.Field(column.key), column), bound), 9)


def condition_on(term: Term, bound: Bound) -> Cond | None:
    column, tests = term.column, []
    for operator, num in bound.limits:
        unit = column.unit if column else ""
        if num.unit == "money" and not (column and is_money(column)):
            return None
        if num.unit == "%" and unit not in ("%", "") or (num.unit == "%" and not column):
            return None
        if num.unit == "days" and not (
            isinstance(term.value, tree.Difference)
            or (column and re.search(r"day|jour|\bj\b", f"{column.heading} {unit}".lower()))
        ):
            return None
        size = _magnitude(column) if column and (num.is_scaled or num.unit or num.value >= 10_000) else 1
        tests.append(tree.Compare(term.value, operator, tree.Constant(num.value / size)))
    return Cond(term.list, tree.All(tuple(tests)) if tests[1:] else tests[0], column)


def is_money(column: Column) -> bool:
    return any(sign in column.unit for sign in "€$£¥") or (
        not column.unit and likeness.means(column.heading, "money")
    )


def _magnitude(column: Column) -> float:
    """A column may be in thousands: `Budget (k€)`."""
    said = f"{column.heading} {column.unit}"
    return 1e3 if _IN_THOUSANDS.search(said) else 1e6 if _IN_MILLIONS.search(said) else 1


@rule(Cond, "yearly")
@rule(Col, "yearly")
def a_year(match: Match, thing: Any, _yearly: str) -> Iterator[Any]:
    if thing.column and re.search(r"\b(annu|year|an\b|pa\b)", thing.column.heading.lower()):
        yield Costly(thing, -4)


@rule(Val, tuple(_OPEN_ENDED))
@rule(("above", "below", "at_least", "at_most"), Val)
def by_rank(match: Match, first: Any, second: Any) -> Iterator[Any]:
    """High or above. Of numbered values, "above" could mean either way."""
    val, tag = (first, second) if isinstance(first, Val) else (second, first)
    is_numbered = any(map(str.isdigit, val.values[0]))
    if val.column.is_ranked and len(val.values) == 1 and not (is_numbered and tag not in _OPEN_ENDED):
        compare = tree.Compare(
            tree.Field(val.column.key), (COMPARISONS | _OPEN_ENDED)[tag], tree.Constant(val.values[0])
        )
        yield Costly(Cond(val.column.of, compare, val.column), val.doubt or 0)


@rule(Term, (*COMPARISONS, *_OF_DATES, "same"), Term)
def two_columns(match: Match, left: Term, tag: str, right: Term) -> Iterator[Any]:
    yield _compared(left, (COMPARISONS | _OF_DATES | {"same": "="})[tag], right, tag in _OF_DATES)


@rule(Term, "not", (*COMPARISONS, *_OF_DATES), Term)
def two_columns_denied(match: Match, left: Term, _not: str, tag: str, right: Term) -> Iterator[Any]:
    yield _compared(left, OPPOSITES[(COMPARISONS | _OF_DATES)[tag]], right, tag in _OF_DATES)


@rule(tuple(_DEGREES), Term, "than", Term)
def more_than(match: Match, tag: str, left: Term, _than: str, right: Term) -> Iterator[Any]:
    yield _compared(left, _DEGREES[tag], right)


@rule(Term, tuple(_DEGREES), Term, "than", Term)
@rule(Term, ("above", "below"), Term, "than", Term)
def more_of_it_than(match: Match, verb: Term, tag: str, left: Term, _than: str, right: Term) -> Iterator[Any]:
    """Granted fewer days than requested."""
    if verb == left:
        yield _compared(left, (_DEGREES | COMPARISONS)[tag], right)


@rule("same", Term, "and", Term)
def the_same(match: Match, _same: str, left: Term, _and: str, right: Term) -> Iterator[Any]:
    yield _compared(left, "=", right)


@rule(Term, "and", Term, ("same", "equals", "differs"))
def are_the_same(match: Match, left: Term, _and: str, right: Term, tag: str) -> Iterator[Any]:
    yield _compared(left, "!=" if tag == "differs" else "=", right)


@rule(("above", "below", "at_most", "at_least"), Term)
def against_a_limit(match: Match, tag: str, limit: Term) -> Iterator[Any]:
    """Over budget, below target: the actual value goes without saying."""
    list_ = limit.list
    if limit.column and limit.column is list_.role("target") and (actual := actual_value(list_)):
        yield Costly(_compared(Term(list_, actual, list_.role("actual")), COMPARISONS[tag], limit), 5)


def _compared(left: Term, operator: tree.Operator, right: Term, needs_dates: bool = False) -> Cond | None:
    if left.list is not right.list or left.value == right.value:
        return None
    sort = sort_of(left.list, left.value)
    if sort != sort_of(right.list, right.value) or (needs_dates and sort != "date"):
        return None
    if sort == "label" and (
        operator not in ("=", "!=") or getattr(left.column, "type", 0) is not getattr(right.column, "type", 1)
    ):
        return None
    return Cond(left.list, tree.Compare(left.value, operator, right.value), left.column)


@rule(Term, ("above", "below"), ("average", "median"))
@rule(("above", "below"), ("average", "median"), Term)
@rule(tuple(_DEGREES), Term, "than", ("average", "median"))
def against_the_average(match: Match, *said: Any) -> Iterator[Any]:
    term = next(each for each in said if isinstance(each, Term))
    tag, function = (
        next(each for each in said if each in tags)
        for tags in ((*COMPARISONS, *_DEGREES), ("average", "median"))
    )
    if sort_of(term.list, term.value) == "number":
        overall = tree.Overall(tree.Aggregate(function, term.value))
        yield Cond(term.list, tree.Compare(term.value, (COMPARISONS | _DEGREES)[tag], overall), term.column)


@rule(("day", "how_much"), "between", Term, "to", Term)
def days_between(match: Match, _days: str, _from: str, first: Term, _to: str, last: Term) -> Iterator[Any]:
    if (
        first.list is last.list
        and first != last
        and {sort_of(each.list, each.value) for each in (first, last)} == {"date"}
    ):
        yield Term(first.list, tree.Difference(last.value, first.value))


@rule("day", Term)
def days_to_close(match: Match, _days: str, last: Term) -> Iterator[Any]:
    first = last.list.role("event")
    if first and last.column and last.column is last.list.role("closed") and last.column.type is DATE:
        yield Costly(Term(last.list, tree.Difference(last.value, tree.Field(first.key))), 14)


@rule(Noun, Term)
@rule(Term, Noun)
def through_a_link(match: Match, first: Any, second: Any) -> Iterator[Any]:
    """The review date of their risk."""
    noun, term = (first, second) if isinstance(first, Noun) else (second, first)
    if noun.list is term.list and isinstance(term.value, tree.Field) and not term.value.via:
        for link in (link for link in noun.list.incoming if link.of in match.context.lists):
            yield Costly(Term(link.of, tree.Field(term.value.column, (link.key,)), term.column), 7)


@rule("same", Col, Noun)
def the_same_as_its(match: Match, _same: str, col: Col, noun: Noun) -> Iterator[Any]:
    """The same owner as their risk."""
    for link in (
        link for link in noun.list.incoming if link.of is col.list and col.column.key in noun.list.columns
    ):
        key = col.column.key
        yield Cond(col.list, tree.Compare(tree.Field(key), "=", tree.Field(key, (link.key,))))
