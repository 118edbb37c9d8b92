"""Quantities, and the bounds that they set."""

from dataclasses import replace

from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import (
    Bound,
    Num,
)
from assistant.query import tree

COMPARISONS: dict[str, tree.Operator] = {
    "above": ">",
    "below": "<",
    "at_least": ">=",
    "at_most": "<=",
    "equals": "=",
    "differs": "!=",
}
OPEN_ENDED: dict[str, tree.Operator] = {"or_more": ">=", "or_less": "<="}
EXTREMES: dict[str, tree.Operator] = {"min": ">=", "max": "<="}
LIMITS: dict[str, tree.Operator] = {**COMPARISONS, **OPEN_ENDED, **EXTREMES, "reaches": ">="}
OPPOSITES: dict[str, tree.Operator] = {">": "<=", "<": ">=", ">=": "<", "<=": ">", "=": "!=", "!=": "="}
FIRST_YEAR = 1900
_SCALES = {"thousand": 1e3, "million": 1e6}


@rule(("once", "twice"))
def once_or_twice(match: Match) -> Meanings:
    if match.tag == "once" or not match.context.has_at("multiples", match.end):  # twice that of…
        yield Num(1 if match.tag == "once" else 2)


@rule(Num, tuple(_SCALES))
def scaled(match: Match, num: Num) -> Meanings:
    if match.begins_with("halves"):
        yield Costly(Num(_SCALES[match.tag] / 2, is_scaled=True), -4)
    elif not num.is_scaled and not match.gap():
        yield replace(num, value=num.value * _SCALES[match.tag], is_scaled=True)


@rule(Num, ("percent", "money"))
@rule("money", Num)
def with_a_unit(match: Match, num: Num) -> Meanings:
    if not num.unit:
        yield Costly(replace(num, unit="%" if match.tag == "percent" else "money"), -4)


@rule(tuple(COMPARISONS), Num)
@rule(Num, tuple(OPEN_ENDED))
def bound(match: Match, num: Num) -> Meanings:
    yield Bound.of(LIMITS[match.tag], num)


@rule(("reaches", *EXTREMES), Num)
def at_the_extreme(match: Match, num: Num) -> Meanings:
    """Reaches 12; minimum de 12."""
    if match.gap_is_only("of"):
        yield Bound.of(LIMITS[match.tag], num)


@rule(Bound, "and", Bound)
def on_both_sides(match: Match, first: Bound, second: Bound) -> Meanings:
    """Over 5 but under 12."""
    limits = first.limits + second.limits
    if sorted(operator[0] for operator, _num in limits) == ["<", ">"]:
        yield Costly(Bound(limits), -4)


@rule(Num)
@either_way("only", Num)
def exactly(match: Match, num: Num) -> Meanings:
    """Not where the word before, though it may be passed over, says otherwise: "under", "roughly"."""
    context, before = match.context, next(span.start for span in match.spans if span.value is num) - 1
    if not (context.tags[before] & {"below", "since"} or context.has_at("roughly", before)):
        yield Costly(Bound.of("=", num), 0 if match.tags else 4)


@rule("since", Num)
def upwards_of(match: Match, num: Num) -> Meanings:
    """A score from 12."""
    if not match.gap() and not FIRST_YEAR <= num.value < 2 * FIRST_YEAR:
        yield Costly(Bound.of(">=", num), 6)


@rule("several")
def several(match: Match) -> Meanings:
    yield Costly(Bound.of(">", Num(1)), 3)


@rule("between", Num, "to", Num)
def between(match: Match, low: Num, high: Num) -> Meanings:
    is_unclear = high.is_scaled and not low.is_scaled and low.value < 1000  # between 10 and 20k
    if low.value < high.value and not is_unclear:
        yield Bound(((">=", replace(low, unit=high.unit or low.unit)), ("<=", high)))


@rule(Num, "to", Num)
def from_one_to_another(match: Match, low: Num, high: Num) -> Meanings:
    if "and" not in match.context.tags[match.spans[1].start]:
        yield from between(match, low, high)


@rule(Num, "or", Num)
def one_of_two(match: Match, low: Num, high: Num) -> Meanings:
    if high.value == low.value + 1:
        yield Bound(((">=", low), ("<=", high)))


@rule("not", Bound)
def not_bound(match: Match, bound: Bound) -> Meanings:
    match bound.limits:
        case ((operator, num),) if operator != "=":
            yield Costly(Bound.of(OPPOSITES[operator], num), -2)


@rule(("above", "below", "reaches"), "not", Num)
def does_not_exceed(match: Match, num: Num) -> Meanings:
    yield Bound.of(OPPOSITES[LIMITS[match.tag]], num)


@rule(Bound, "times")
def times(match: Match, bound: Bound) -> Meanings:
    yield Costly(bound, 3)


@rule(Bound, "day")
def so_many_days(match: Match, bound: Bound) -> Meanings:
    if not bound.has_a_unit:
        yield Bound(tuple((operator, Num(num.value, "days")) for operator, num in bound.limits))
