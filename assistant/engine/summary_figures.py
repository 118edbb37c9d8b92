"""The dates and numbers of a model's sentence, against those of the results."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import Any

from babel.dates import get_month_names
from text_to_num import alpha2digit

from assistant.query.results import Result
from assistant.register import words as vocabulary
from assistant.register.kinds import KINDS, Column, Type
from assistant.register.text import fold, name_key, words
from assistant.tools.compliance import RATE

_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"(?P<grouped>\d{1,3}(?:[ ,]\d{3})+(?!\d))|\d+(?:[.,]\d+)?")
_FIRST = re.compile(r"\b1(st|er|ere)\b")
_CLAUSE_END = re.compile(r"[;!?]|[.,](?!\d)|\b(?:and|et|but|mais|dont|including|of which)\b")
_VAGUE = re.compile(r"\b(dozens?|hundreds|thousands|millions|\w+(?:z|t)aines?|milliers?)\b")
_PERCENT = re.compile(r" ?(%|per ?cent|pour ?cent)")
_NEARBY = 4


def has_false_date(text: str, results: list[Result]) -> bool:
    days = _days(results)
    return not all(any(_is_that_day(match, day) for day in days) for match in _dates(text))


def without_dates(text: str) -> str:
    for match in reversed(list(_dates(text))):
        text = f"{text[: match.start()]}…{text[match.end() :]}"
    return text


def has_false_number(text: str, results: list[Result], language: str) -> bool:
    """`text` is folded, and has no date or reference left."""
    figures = _Figures(results)
    if language == "fr":
        nouns = "|".join(["seule?", "unique", *figures.nouns])
        text = re.sub(rf"(?<!et )\bune?\b(?! ({nouns})\b)", "", text)
    text = _FIRST.sub("", alpha2digit(text, language, threshold=0))
    is_vague = any(not match[0].startswith("certain") for match in _VAGUE.finditer(text))
    return is_vague or not all(map(figures.bear_out, _CLAUSE_END.split(text)))


class _Figures:
    def __init__(self, results: list[Result]):
        self.totals: set[float] = set()
        self.groups: dict[str, set[float]] = defaultdict(set)
        self.values: dict[str, set[float]] = defaultdict(set)
        """By each word that can announce one, such as "level"."""
        self.nouns: dict[str, set[float]] = defaultdict(set)
        """By each word that names a kind, the counts that are of that kind."""
        self.limits = {result.arguments.get("limit") for result in results if "order_by" in result.arguments}
        self.years = {day.year for day in _days(results)}
        self.has_readings = results[-1].kind == "measurements"
        for result in results:
            self._add(result)

    def _add(self, result: Result) -> None:
        kind = KINDS[result.kind or ""]
        facts = [fact for card in result.records for fact in card.facts]
        counts: set[float] = {result.total}
        for fact in (fact for fact in facts if fact.name == RATE):
            rate, *parts = _numbers(fact.text) or [0]
            self.values[RATE].add(rate)
            counts |= {*parts, sum(group.count for group in result.groups)}
        self.totals |= counts
        for group in result.groups:
            self.groups[name_key(group.label)].add(group.count)
        for name in map(words, (kind.singular, kind.plural)):
            for noun in (name[0], name[-1]):
                self.nouns[noun] |= counts | {group.count for group in result.groups}
        for column in kind.columns_of(Type.NUMBER, Type.TEXT):
            texts = [fact.text for fact in facts if fact.name == column.name]
            texts += [chip.text for chip in result.chips if chip.argument.startswith(column.name)]
            for word in _words_for(column) - self.nouns.keys():
                self.values[word] |= {number for text in texts for number in _numbers(text)}

    def bear_out(self, clause: str) -> bool:
        counts = set()
        for match in _NUMBER.finditer(clause):
            before, after = words(clause[: match.start()])[-_NEARBY:], clause[match.end() :]
            if self._is_a_value(match, before, after):
                continue
            if _PERCENT.match(after):
                return False
            is_a_rank = {"top", "first", "les", "the"} & set(before[-1:]) and _value(match) in self.limits
            if is_a_rank:
                continue
            if self._is_of_another_kind(_value(match), after):
                return False
            counts.add(_value(match))
        named = self._groups_named(clause)
        of_groups = {count for label in named for count in self.groups[label]}
        # "2 critical" is false where 2 is the count of another group, or the total.
        return counts <= self.totals | of_groups and (not counts or not named or bool(counts & of_groups))

    def _is_of_another_kind(self, count: float, after: str) -> bool:
        """The "1 risk" of a step that found one supplier, and then its seven risks."""
        noun = next((word for word in words(after)[:_NEARBY] if word in self.nouns), None)
        return noun is not None and count not in self.nouns[noun]

    def _is_a_value(self, match: re.Match[str], before: list[str], after: str) -> bool:
        number, next_words = _value(match), words(after)[:_NEARBY]
        if self.nouns.keys() & next_words and not _PERCENT.match(after):
            return any(number in self.values.get(word, ()) for word in before[-1:])
        if _PERCENT.match(after) or not number.is_integer() or self.has_readings:
            return any(number in numbers for numbers in self.values.values())
        is_announced = any(number in self.values.get(word, ()) for word in [*before, *next_words[:1]])
        return is_announced or number in self.years

    def _groups_named(self, clause: str) -> list[str]:
        """The longest label first, so that "non compliant" does not also name "compliant"."""
        text, named = name_key(clause), []
        for label in sorted(filter(None, self.groups), key=len, reverse=True):
            text, found = re.subn(r"\b" + r"e?s? ".join(label.split()) + r"e?s?\b", "", text)
            named += [label] if found else []
        return named


def _words_for(column: Column) -> set[str]:
    names = (name for language in vocabulary.LANGUAGES for name in vocabulary.column_names(column, language))
    return {word for name in names for word in words(name) if len(word) > 3}


def _numbers(text: str) -> list[float]:
    return [_value(match) for match in _NUMBER.finditer(fold(text))]


def _value(match: re.Match[str]) -> float:
    return float(re.sub("[ ,]", "", match[0]) if match["grouped"] else match[0].replace(",", "."))


def _days(results: list[Result]) -> set[date]:
    found: list[Any] = [result.arguments for result in results]
    found += [
        fact.value
        for result in results
        for card in result.records
        for fact in card.facts
        if fact.value != fact.text
    ]
    days = set()
    for text in _ISO.findall(str(found)):
        try:
            days.add(date.fromisoformat(text))
        except ValueError:
            continue
    return days


@cache
def _months() -> dict[str, int]:
    widths: Any = ("wide", "abbreviated")
    names = (get_month_names(width, locale=language) for width in widths for language in vocabulary.LANGUAGES)
    spelt = {name.rstrip(".").lower(): number for months in names for number, name in months.items()}
    return spelt | {fold(name): number for name, number in spelt.items()}


@cache
def _date_pattern() -> re.Pattern[str]:
    month = "|".join(sorted(_months(), key=len, reverse=True))
    day = r"\d\d?(?:st|nd|rd|th|er)?"
    return re.compile(
        r"\b(?P<digits>\d{1,4}[-/.]\d\d?[-/.]\d{1,4})\b"
        rf"|\b(?:(?P<before>{day})\s(?:of\s)?)?(?P<month>{month})\b"
        rf"(?:\.?\s(?P<after>{day})\b)?(?:\.?,?\s(?P<year>\d{{4}})\b)?",
        re.IGNORECASE,
    )


def _dates(text: str) -> Iterator[re.Match[str]]:
    for match in _date_pattern().finditer(text):
        # Alone, "may" is a verb and "sept" a number.
        if match[0] not in ("may", "sept", "Sept"):
            yield match


def _is_that_day(match: re.Match[str], day: date) -> bool:
    if match["digits"]:
        parts = [int(part) for part in re.findall(r"\d+", match["digits"])]
        return parts in ([day.year, day.month, day.day], [day.day, day.month, day.year])
    days = {int(re.sub(r"\D", "", said)) for said in (match["before"], match["after"]) if said}
    in_month = _months().get(fold(match["month"])) == day.month
    return in_month and days <= {day.day} and int(match["year"] or day.year) == day.year
