"""The words of spreadsheets: the register's own names in each language, and those of synonyms.toml."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from assistant.register import words
from assistant.register.kinds import Column, Kind
from assistant.register.text import name_key

SYNONYMS: dict[str, Any] = tomllib.loads(
    Path(__file__).with_name("synonyms.toml").read_text(encoding="utf-8")
)

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_FILLER = {name_key(word) for word in SYNONYMS["filler"]}
_PLACEHOLDERS = {"", *map(name_key, SYNONYMS["placeholders"])}

Terms = tuple[str, ...]


def terms(heading: str) -> Terms:
    """Its words that count, in the singular."""
    singulars = (_singular(word) for word in name_key(_CAMEL_HUMP.sub(" ", heading)).split())
    return tuple(word for word in singulars if word not in _FILLER)


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 2 else word


@cache
def listed(name: str) -> frozenset[Terms]:
    return frozenset(map(terms, SYNONYMS[name]))


def mentions(text: Terms, phrases: Iterable[Terms]) -> int:
    """How many words the longest of the phrases in the text has."""
    return max((len(phrase) for phrase in phrases if set(phrase) <= set(text)), default=0)


def value_key(text: str) -> str:
    """Blind to French agreement too: `clôturées` is `clôturé`."""
    return "".join(re.sub(r"(?<=\w\w)e*s?$", "", word) for word in name_key(text).split())


def is_placeholder(text: str) -> bool:
    return name_key(text) in _PLACEHOLDERS


def _own(kind: Kind, table: str, key: str) -> list[str]:
    return SYNONYMS["kinds"].get(kind.name, {}).get(table, {}).get(key, []) + SYNONYMS[table].get(key, [])


def column_labels(column: Column) -> list[str]:
    return [column.name, *(words.column_names(column, language)[0] for language in words.LANGUAGES)]


def column_synonyms(column: Column) -> list[str]:
    shared = [name for language in words.LANGUAGES for name in words.column_names(column, language)[1:]]
    return shared + _own(column.kind, "columns", column.name)


@cache
def kind_phrases(kind: Kind) -> list[Terms]:
    """All that a heading may call the kind, the longest first."""
    names = [name for language in words.LANGUAGES for name in words.kind_names(kind, language)]
    return sorted({*map(terms, names), *kind_titles(kind)} - {()}, key=lambda phrase: (-len(phrase), phrase))


@cache
def kind_titles(kind: Kind) -> frozenset[Terms]:
    """What a file or a sheet that holds the kind may be called."""
    names = [name for language in words.LANGUAGES for name in words.kind_names(kind, language)[:2]]
    return frozenset(map(terms, [kind.name, *names, *SYNONYMS["kinds"].get(kind.name, {}).get("names", [])]))


@cache
def meanings(column: Column) -> dict[str, str]:
    """By `value_key`, the value of a choice column. A label wins over another value's synonym."""
    found: dict[str, str] = {}
    for value in column.values:
        for name in value_labels(column, value):
            found.setdefault(value_key(name), value)
    for value in column.values:
        shared = [name for language in words.LANGUAGES for name in words.value_names(column, value, language)]
        for name in shared + _own(column.kind, "values", value):
            found.setdefault(value_key(name), value)
    return found


def value_labels(column: Column, value: str) -> list[str]:
    return [value, *(words.value_names(column, value, language)[0] for language in words.LANGUAGES)]


@cache
def scale(column: Column) -> dict[str, int]:
    """By `value_key`, the number that a word stands for. Empty if the column has no scale."""
    steps = SYNONYMS["scales"].get(column.name, [])
    return {value_key(name): number for number, names in enumerate(steps, 1) for name in names}
