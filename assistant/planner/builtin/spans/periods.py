"""Numbers, dates and stretches of time in a question."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from babel.dates import get_month_names
from dateutil.relativedelta import relativedelta
from text_to_num import text2num

from assistant.planner.builtin import words
from assistant.planner.builtin.items import Duration, Num, Period
from assistant.planner.builtin.tokens import Keys, Token, keys_of
from assistant.register.text import fold

_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    **{unit: relativedelta(months=months) for unit, months in _MONTHS_IN.items()},
}
_DAY = timedelta(days=1)
_YEAR = re.compile(r"(?:19|20)\d\d")
_MONTH_IN_FIGURES = re.compile(r"(?=.*\d{4})(\d\d|\d{4})[-/](\d\d|\d{4})")
_ORDINAL = re.compile(r"(\d{1,2})(?:st|nd|rd|th|er|ere|e|eme)")
_PART_OF_YEAR = {"q": "quarter", "t": "quarter", "h": "half", "s": "half"}
_LARGEST_COUNT = 1000


@cache
def _time_words(language: str) -> dict[tuple[str, Keys], list[Keys]]:
    """By their meaning and their first word."""
    found = defaultdict(list)
    for name, said in words.load(language)["time"].items():
        for keys in map(keys_of, said):
            found[name, keys[:1]].append(keys)
    return dict(found)


@cache
def _ordinals(language: str) -> list[Keys]:
    return [keys_of(each) for each in words.load(language)["time"]["ordinals"]]


@cache
def months(language: str) -> dict[str, int]:
    names = (get_month_names(width, locale=language) for width in ("abbreviated", "wide"))
    return {fold(name.rstrip(".")): month for table in names for month, name in table.items()} | {"sept": 9}


class Reader:
    """Each method yields, for every way to read the tokens from `at`, where it ends and what it found."""

    def __init__(self, tokens: Sequence[Token], language: str, today: date):
        self.words = [fold(token.text) for token in tokens]
        self.tokens, self.language, self.today = tokens, language, today
        self.keys = tuple(token.key for token in tokens)

    def meanings(self, at: int) -> Iterator[tuple[int, Num | Duration | Period]]:
        yield from ((end, Num(number)) for end, number in self._numbers(at))
        yield from ((end, Num(1)) for end in self._word(at, "one") if any(self._word(end, "hour")))
        halves = (end for end in self._word(at, "halfway") if not self._is_a_multiple(end))
        yield from ((end, Num(50, "%")) for end in halves)
        yield from ((end, Duration(duration)) for end, duration in self._durations(at))
        with suppress(ValueError, OverflowError):  # 31 February is not a date, so it stays unexplained
            yield from self._periods(at)

    def _is_a_multiple(self, at: int) -> bool:
        """Half of their budget."""
        return self._text(at) in words.load(self.language)["cues"]["multiples"]

    def _text(self, at: int) -> str:
        return self.words[at] if at < len(self.tokens) else ""

    def _word(self, at: int, *names: str) -> Iterator[int]:
        for name in names:
            for keys in _time_words(self.language).get((name, self.keys[at : at + 1]), ()):
                if self.keys[at : at + len(keys)] == keys:
                    yield at + len(keys)

    def _after_joints(self, at: int) -> Iterator[int]:
        yield at
        for end in self._word(at, "joint"):
            yield from self._after_joints(end)

    def _numbers(self, at: int) -> Iterator[tuple[int, float]]:
        text = self._text(at)
        grouped = (
            r"\d{1,3}(?:[, ]\d{3}){1,4}(?:\.\d+)?" if self.language == "en" else r"\d{1,3}(?: \d{3}){1,4}"
        )
        if re.fullmatch(grouped, text):
            yield at + 1, float(re.sub("[, ]", "", text))
        elif re.fullmatch(r"[0-9]{1,15}([.,][0-9]+)?", text):
            yield at + 1, float(text.replace(",", "."))
        elif text.isalpha() and self.words[at - 1 : at + 1] != ["the", "one"]:
            for end in range(at + 1, min(at + 4, len(self.tokens)) + 1):
                try:
                    number = text2num(
                        " ".join(token.text.lower() for token in self.tokens[at:end]), self.language
                    )
                except ValueError:
                    return
                yield end, number

    def _counts(self, at: int) -> Iterator[tuple[int, int]]:
        yield from ((end, int(n)) for end, n in self._numbers(at) if n == int(n) and n < _LARGEST_COUNT)
        yield from ((end, 1) for end in self._word(at, "one"))

    def _units(self, at: int) -> Iterator[tuple[int, str]]:
        return ((end, unit) for unit in _UNITS for end in self._word(at, unit))

    def _durations(self, at: int) -> Iterator[tuple[int, relativedelta]]:
        for counted, count in self._counts(at):
            yield from ((end, _UNITS[unit] * count) for end, unit in self._units(counted))

    def _periods(self, at: int) -> Iterator[tuple[int, Period]]:
        today = self.today
        fixed = {
            "today": Period(today, today),
            "tomorrow": Period(today + _DAY, today + _DAY),
            "yesterday": Period(today - _DAY, today - _DAY),
            "future": Period(today, None),
            "bygone": Period(None, today - _DAY),
        }
        yield from ((end, period) for name, period in fixed.items() for end in self._word(at, name))
        yield from self._rolling(at)
        yield from self._calendar(at)
        yield from self._edges(at)
        yield from self._written(at)
        yield from self._ends_of_a_year(at)

    def _ends_of_a_year(self, at: int) -> Iterator[tuple[int, Period]]:
        """The first 3 months of 2026; les 3 derniers mois de 2026."""
        for mid, is_first, length in self._first_or_last(at):
            for end, year in self._years(mid):
                first, after = date(year, 1, 1), date(year + 1, 1, 1)
                ends = (first, first + length - _DAY) if is_first else (after - length, after - _DAY)
                yield from [(end, Period(*ends))] if end > mid else []

    def _first_or_last(self, at: int) -> Iterator[tuple[int, bool, relativedelta]]:
        def sides(place: int) -> list[bool]:
            return [True] * (self._ordinal(place) == 1) + [False] * any(self._word(place, "last"))

        yield from ((end, side, length) for side in sides(at) for end, length in self._durations(at + 1))
        for mid, count in self._counts(at):
            yield from (
                (end, side, _UNITS[unit] * count) for side in sides(mid) for end, unit in self._units(mid + 1)
            )

    def _rolling(self, at: int) -> Iterator[tuple[int, Period]]:
        """The next 90 days, les 6 derniers mois, within a year, 3 weeks ago."""
        for names, sign in ((("next", "ahead"), 1), (("last", "behind"), -1)):
            spans = [found for start in self._word(at, *names) for found in self._durations(start)]
            if self.language == "fr" or sign > 0:  # "100 days past" is no period.
                spans += [(end, span) for mid, span in self._durations(at) for end in self._word(mid, *names)]
            spans += [
                (end, _UNITS[unit]) for mid in self._word(at, names[1]) for end, unit in self._units(mid)
            ]
            for counted, count in self._counts(at):
                for start in self._word(counted, *names):
                    spans += [(end, _UNITS[unit] * count) for end, unit in self._units(start)]
            yield from ((end, _between(self.today, self.today + span * sign)) for end, span in spans)
        for word in self._word(at, "within"):
            for start in self._after_joints(word):
                yield from (
                    (end, Period(self.today, self.today + span)) for end, span in self._durations(start)
                )

    def _calendar(self, at: int) -> Iterator[tuple[int, Period]]:
        """This year, le mois dernier."""
        for name, shift in (("this", 0), ("next", 1), ("last", -1)):
            units = [found for start in self._word(at, name) for found in self._units(start)]
            units += [(end, unit) for mid, unit in self._units(at) for end in self._word(mid, name)]
            for end, unit in units:
                period = _whole(unit, self.today + _UNITS[unit] * shift)
                yield from ((last, period) for last in (end, *self._word(end, "this")))

    def _edges(self, at: int) -> Iterator[tuple[int, Period]]:
        """The end of March, début 2027, year end."""
        for edge in ("end", "start"):
            for word in self._word(at, edge):
                for start in self._after_joints(word):
                    periods = [*self._calendar(start), *self._written(start)]
                    periods += [(end, _whole(unit, self.today)) for end, unit in self._units(start)]
                    yield from ((end, _edge(period, edge)) for end, period in periods)
        for mid, unit in self._units(at):
            yield from ((end, _edge(_whole(unit, self.today), "end")) for end in self._word(mid, "end"))

    def _written(self, at: int) -> Iterator[tuple[int, Period]]:
        text = self._text(at)
        if day := self._in_figures(text):
            yield at + 1, Period(day, day)
        if match := _MONTH_IN_FIGURES.fullmatch(text):
            year, month = sorted(map(int, match.groups()), reverse=True)
            yield at + 1, _whole("month", date(year, month, 1))
        if _YEAR.fullmatch(text):
            yield at + 1, _whole("year", date(int(text), 1, 1))
        if _YEAR.fullmatch(self._text(at + 1)) and any(self._word(at, "year")):
            yield at + 2, _whole("year", date(int(self._text(at + 1)), 1, 1))
        for mid, unit, month in self._parts_of_year(at):
            for end, year in self._years(mid):
                yield end, _whole(unit, date(year, month, 1), has_year=end > mid)
        for mid, day_number, month in self._days(at):
            for end, year in self._years(mid):
                yield end, _whole("day", date(year, month, day_number), has_year=end > mid)

    def _in_figures(self, text: str) -> date | None:
        if match := re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", text):
            return date(*map(int, match.groups()))
        if not (match := re.fullmatch(r"(\d\d?)[-./](\d\d?)[-./](\d{4})", text)):
            return None
        first, second, year = map(int, match.groups())
        if self.language == "fr" or first > 12 or first == second:
            return date(year, second, first)
        # In English, 01/02/2027 is either of two days.
        return date(year, first, second) if second > 12 else None

    def _month(self, at: int) -> int | None:
        return months(self.language).get(self._text(at))

    def _parts_of_year(self, at: int) -> Iterator[tuple[int, str, int]]:
        # In "par mois de février à avril", the word is the grouping's.
        named = () if at and any(self._word(at - 1, "each")) else self._word(at, "month")
        for start in (at, *(end for mid in named for end in self._word(mid, "joint"))):
            if month := self._month(start):
                yield start + 1, "month", month
        parts = []
        if match := re.fullmatch(r"([qths])([1-4])", self._text(at)):
            parts.append((at + 1, _PART_OF_YEAR[match[1]], int(match[2])))
        if nth := self._ordinal(at):
            parts += [(end, unit, nth) for unit in ("quarter", "half") for end in self._word(at + 1, unit)]
        for start in self._word(at, "last"):  # "the last quarter of 2026"
            for end, unit in self._units(start):
                if unit in ("quarter", "half") and any(after > end for after, _ in self._years(end)):
                    parts.append((end, unit, 12 // _MONTHS_IN[unit]))
        yield from ((end, unit, (nth - 1) * _MONTHS_IN[unit] + 1) for end, unit, nth in parts)

    def _ordinal(self, at: int) -> int | None:
        if match := _ORDINAL.fullmatch(self._text(at)):
            return int(match[1])
        ordinals = _ordinals(self.language)
        word = self.keys[at : at + 1]
        return ordinals.index(word) + 1 if word in ordinals else 2 if word == ("second",) else None

    def _days(self, at: int) -> Iterator[tuple[int, int, int]]:
        def day_at(position: int) -> int | None:
            text = self._text(position)
            return int(text) if re.fullmatch(r"[0-9]{1,2}", text) else self._ordinal(position)

        if day := day_at(at):
            yield from (
                (end + 1, day, month) for end in self._after_joints(at + 1) if (month := self._month(end))
            )
        if (month := self._month(at)) and (day := day_at(at + 1)):
            yield at + 2, day, month

    def _years(self, at: int) -> Iterator[tuple[int, int]]:
        yield at, self.today.year
        for start in self._after_joints(at):
            if _YEAR.fullmatch(self._text(start)):
                yield start + 1, int(self._text(start))
            for end, period in self._calendar(start):
                if period.first and period == _whole("year", period.first):
                    yield end, period.first.year


def _whole(unit: str, day: date, has_year: bool = True) -> Period:
    if unit in _MONTHS_IN:
        day = date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    elif unit == "week":
        day -= timedelta(days=day.weekday())
    return Period(day, day + _UNITS[unit] - _DAY, has_year)


def _edge(period: Period, edge: str) -> Period:
    day = period.last if edge == "end" else period.first
    return Period(day, day, period.has_year, is_edge=True)


def _between(one: date, other: date) -> Period:
    return Period(min(one, other), max(one, other))
