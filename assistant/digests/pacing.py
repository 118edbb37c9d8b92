"""How each date of a question moves, told from its words when it is saved."""

from collections.abc import Iterator
from datetime import date, timedelta

from assistant.digests.dates import Pace, Queries, dates_in, moved
from assistant.planner.builtin.items import Duration, Period
from assistant.planner.builtin.spans.periods import Reader
from assistant.planner.builtin.tokens import clean, tokenise
from assistant.query import tree

Ends = tuple[date | None, date | None]

_DAY = timedelta(days=1)
_PROBES = tuple(timedelta(days=days) for days in range(10, 430, 29))
"""A phrase is read again on these later days, to see how its dates move."""


def paces_meant(queries: Queries, text: str, language: str, today: date) -> list[Pace]:
    """From the question's words. A date that none of them gave stays as its node has it."""
    used = {day + near for _node, day in dates_in(queries, today) for near in (-_DAY, timedelta(), _DAY)}
    meant = {today: Pace.DAY} | dict(reversed(list(_days_meant(text, language, today, used))))

    def pace(node: tree.Node, day: date) -> Pace:
        if isinstance(node, tree.Constant):  # A bound may be the eve of a period, or its morrow.
            near = (meant.get(each) for each in (day + _DAY, day - _DAY) if each != today)
            return meant.get(day) or next(filter(None, near), Pace.FIXED)
        # A planner counts from today any stretch that begins or ends today, as "this week" does on Monday.
        is_said = meant.get(day) in (Pace.WEEK, Pace.DATE) or (meant.get(day) is Pace.FIXED and day != today)
        return meant[day] if is_said else Pace.DAY

    return [pace(node, day) for node, day in dates_in(queries, today)]


def _days_meant(text: str, language: str, today: date, used: set[date]) -> Iterator[tuple[date, Pace]]:
    """The phrases that gave the most of the dates first, since "per month this year" has "month this".

    Then the longest: "the last quarter of 2026" is not "last quarter".
    """
    now, *later = (_phrases(text, language, today + ahead) for ahead in (timedelta(), *_PROBES))
    for place in sorted(
        now, key=lambda place: (-sum(day in used for day in now[place]), place[0] - place[1])
    ):
        for end, day in enumerate(now[place]):
            if day:
                probed = [each.get(place, (None, None))[end] for each in later]
                yield day, _pace_that_gives(probed, day, today)


def _pace_that_gives(probed: list[date | None], day: date, today: date) -> Pace:
    fitting = (pace for pace in Pace if probed == [moved(day, pace, today, today + each) for each in _PROBES])
    return next(fitting, Pace.DAY)


def _phrases(text: str, language: str, today: date) -> dict[tuple[int, ...], Ends]:
    """By where each begins and ends, the two days that it can stand for."""
    reader, found = Reader(tokenise(clean(text)), language, today), dict[tuple[int, ...], Ends]()
    for at in range(len(reader.tokens)):
        for number, (end, meaning) in enumerate(reader.meanings(at)):
            if isinstance(meaning, Period):
                found[at, end, number] = (meaning.first, meaning.last)
            elif isinstance(meaning, Duration):
                found[at, end, number] = (today - meaning.length, today + meaning.length)
    return found
