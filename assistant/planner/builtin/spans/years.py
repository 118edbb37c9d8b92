"""A month with no year takes that of the period beside it: "March or June 2026", "2026 except May"."""

from dataclasses import replace

from dateutil.relativedelta import relativedelta

from assistant.planner.builtin.grammar import Span
from assistant.planner.builtin.items import Period
from assistant.planner.builtin.lexicon import GLUE

_JOINTS = frozenset({GLUE, "or", "and", "except", "not", "before", "after", "since", "until"})
_LONGEST_JOINT = 3


def with_years(figures: list[Span], operators: list[Span]) -> list[Span]:
    periods = [span for span in figures if isinstance(span.value, Period)]
    outer = [span for span in periods if not any(map(span.is_inside, periods))]
    dated = [span for span in outer if span.value.has_year and _is_in_a_calendar(span.value)]
    joints = [span for span in operators if span.value in _JOINTS]

    def completed(span: Span) -> Span:
        if span not in outer or span.value.has_year:
            return span
        other = next((each for each in dated if _are_joined(span, each, joints)), None)
        return replace(span, value=_beside(span, other)) if other else span

    return list(map(completed, figures))


def _is_in_a_calendar(period: Period) -> bool:
    """Not "today", nor "the next 90 days"."""
    return bool(period.first and period.last and period.first.day == 1 and period.first < period.last)


def _are_joined(one: Span, other: Span, joints: list[Span]) -> bool:
    between = set(range(min(one.end, other.end), max(one.start, other.start)))
    within = [span for span in joints if between.issuperset(span.places)]
    is_only_joints = {at for span in within for at in span.places} == between
    return is_only_joints and len(between) <= _LONGEST_JOINT and any(span.value != GLUE for span in within)


def _beside(span: Span, other: Span) -> Period:
    """In "December or January 2027" and "December 2026 or January", the periods are in their order."""
    period, known = span.value, other.value
    first = period.first + relativedelta(year=known.first.year)
    if span.start < other.start:
        first -= relativedelta(years=first > known.last)
    else:
        first += relativedelta(years=first < known.first)
    years = relativedelta(years=first.year - period.first.year)
    last = period.last + relativedelta(days=1) + years - relativedelta(days=1)
    return replace(period, first=first, last=last, has_year=True)
