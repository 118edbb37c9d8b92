"""A column's type, from its heading and what stands under it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path
from random import Random

from assistant.exchange.vocabulary import listed, place_in
from assistant.register import dates, meanings, numbers
from assistant.register.column_types import (
    CHOICE,
    CHOICES,
    DATE,
    NUMBER,
    PERSON,
    PROSE,
    TEXT,
    YES_NO,
    ColumnType,
    Uncomputed,
    parts_of,
)
from assistant.register.joint_names import people_in
from assistant.register.lists import Column
from assistant.register.text import fold, name_key, value_key
from assistant.register.writing import TITLE_LENGTH

MOST_CHOICES = 500
CODE = re.compile(r"\S*\d\S*")
_SAMPLE = 2000
_MOST = 0.6
_LONGEST_CHOICE = 60
_FEW_WORDS = 3
_DATED = re.compile(r"\b(date|due|deadline|echeance|expiry)\b")
_SO_FAR = re.compile(r"\w \b(to date|a date)\b|\b(amount|balance|sum|total) due\b")
_UNIT_IN_HEADING = re.compile(r"(?<![a-z])([km]?[€$£][km]?|%)(?![a-z])")


def infer_type(heading: str, cells: Sequence[str]) -> ColumnType:
    given = [text for text in cells if not isinstance(text, Uncomputed)]
    # Not every nth cell, which could meet only one of several values that take turns.
    sample = Random(0).sample(given, _SAMPLE) if len(given) > _SAMPLE else given
    texts = [text for text in sample if not meanings.is_placeholder(text)]
    if not texts:
        return NUMBER if len(given) < len(cells) else TEXT
    counts = Counter(texts)

    def share(fits: Callable[[str], object]) -> float:
        return sum(count for text, count in counts.items() if fits(text)) / len(texts)

    if all(map(meanings.yes_or_no, counts)):
        return YES_NO if all(meanings.yes_or_no(text) for text in set(given)) else CHOICE
    is_an_amount = _UNIT_IN_HEADING.search(heading.lower()) or _SO_FAR.search(fold(heading))
    is_dated = _DATED.search(fold(heading)) and not is_an_amount
    if share(lambda text: dates.readings(text) and (is_dated or not numbers.readings(text))) >= _MOST:
        return DATE
    is_code = place_in(heading, listed("versions", "own")) is not None or share(_has_leading_zero) > 0.1
    if not is_code and share(numbers.readings) >= _MOST:
        return NUMBER
    return _type_of_words(heading, counts, len(set(given)))


def _type_of_words(heading: str, counts: Counter[str], distinct: int) -> ColumnType:
    parts = Counter(value_key(part) for text in counts for part in parts_of(text))
    is_brief = all(len(part) <= _LONGEST_CHOICE and part[-1] != "." for t in counts for part in parts_of(t))
    has_letters = any(letter.isalpha() for text in counts for letter in text)
    holds_keys = place_in(heading, listed("keys", "own")) is not None and all(map(CODE.fullmatch, counts))
    is_person = has_letters and not holds_keys and place_in(heading, listed("people", "own")) is not None
    if is_brief and len(parts) <= MOST_CHOICES and any(len(parts_of(text)) > 1 for text in counts):
        recurs = max(parts.values()) > 1
        is_listed = any(";" in text for text in counts) and max(map(len, parts)) <= _LONGEST_CHOICE // 2
        if is_listed or (recurs and not is_person):
            return CHOICES
    if any(len(text) > TITLE_LENGTH or "\n" in text for text in counts):
        return PROSE
    if distinct > MOST_CHOICES or max(map(len, counts)) > 2 * _LONGEST_CHOICE:
        return TEXT
    if is_person and is_brief:
        return PERSON
    repeats = len(counts) <= 0.7 * counts.total()
    if repeats and _are_full_names(counts):
        return PERSON
    return CHOICE if repeats or all(len(text.split()) <= _FEW_WORDS for text in counts) else TEXT


def _are_full_names(texts: Collection[str]) -> bool:
    """Under a heading that is no known word for a person: `Buyer`, `Registrar`."""
    names = [name.split() for text in texts for name in people_in(text)]
    are_shaped_so = all(1 < len(name) <= 4 and name[0].istitle() and name[-1][0].isupper() for name in names)
    known = sum(name_key(name[0]).partition(" ")[0] in _first_names() for name in names if name)
    return are_shaped_so and known > 1 and 2 * known >= len(names)


@cache
def _first_names() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("first_names.txt").read_text(encoding="utf-8").split())


def _has_leading_zero(text: str) -> bool:
    return bool(re.fullmatch(r"0\d[\d ]*", text))


def describe_numbers(column: Column, cells: Sequence[str], stated_unit: str = "") -> None:
    """Gives a number column its unit and its scale, where it has none yet."""
    if column.type is not NUMBER:
        return
    if ends := meanings.stated_range(column.heading) or meanings.stated_range(stated_unit):
        column.bounds = column.bounds or list(ends)
    units = Counter(filter(None, map(numbers.unit_of, cells[:_SAMPLE])))
    in_heading = _UNIT_IN_HEADING.search(column.heading.lower())
    stated = "" if meanings.stated_range(stated_unit) else numbers.unit_of(f"1 {stated_unit}") or stated_unit
    if re.fullmatch(r"[km]\s?\W|\W[km]", stated_unit.lower()):
        stated = stated_unit
    if column.key != "target":  # Each indicator has a unit of its own.
        column.unit = column.unit or next(iter(dict(units.most_common(1))), "") or stated
        column.unit = column.unit or (in_heading[1] if in_heading else "")


def is_unique(cells: Sequence[str], share: float = 0.9) -> bool:
    given = [text for text in cells if not meanings.is_placeholder(text)]
    return bool(given) and len(set(given)) >= share * len(given)
