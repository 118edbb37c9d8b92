"""The words of headings: the register's own names in each language, and those of synonyms.toml."""

import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from assistant.register import words
from assistant.register.lists import Column, List
from assistant.register.text import CAMEL_HUMP, name_key

SYNONYMS: dict[str, Any] = tomllib.loads(
    Path(__file__).with_name("synonyms.toml").read_text(encoding="utf-8")
)

_FILLER = {name_key(word) for word in SYNONYMS["filler"]}

Terms = tuple[str, ...]


@lru_cache(maxsize=8192)
def terms(heading: str) -> Terms:
    """Its words that count, in the singular."""
    singulars = (_singular(word) for word in name_key(CAMEL_HUMP.sub(" ", heading)).split())
    return tuple(word for word in singulars if word not in _FILLER)


def _singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 5:
        return word[:-3] + "y"
    return word.removesuffix("s") if len(word) > 2 else word


@cache
def listed(name: str, table: str = "") -> tuple[Terms, ...]:
    return tuple(map(terms, (SYNONYMS[table] if table else SYNONYMS)[name]))


def mentions(text: Terms, phrases: Iterable[Terms]) -> int:
    """How many words the longest of the phrases in the text has."""
    return max((len(phrase) for phrase in phrases if set(phrase) <= set(text)), default=0)


def place_in(heading: str, phrases: Iterable[Terms]) -> int | None:
    """Of the first phrase that the heading has."""
    said = set(terms(heading))
    return next((at for at, phrase in enumerate(phrases) if set(phrase) <= said), None)


def column_labels(column: Column) -> list[str]:
    return [column.key, *(column.built_in_names(language)[0] for language in words.LANGUAGES)]


def column_synonyms(column: Column) -> list[str]:
    shared = [name for language in words.LANGUAGES for name in column.built_in_names(language)[1:]]
    own = SYNONYMS["kinds"].get(column.of.name, {}).get("columns", {}).get(column.key, [])
    return shared + own + SYNONYMS["columns"].get(column.key, [])


@cache
def kind_phrases(kind: List) -> list[Terms]:
    """All that a heading may call the kind, the longest first."""
    names = [name for language in words.LANGUAGES for name in words.kind_names(kind.name, language)]
    return sorted({*map(terms, names), *kind_titles(kind)} - {()}, key=lambda phrase: (-len(phrase), phrase))


@cache
def kind_titles(kind: List) -> frozenset[Terms]:
    """What a file or a sheet that holds the kind may be called."""
    names = [name for language in words.LANGUAGES for name in words.kind_names(kind.name, language)[:2]]
    return frozenset(map(terms, [kind.name, *names, *SYNONYMS["kinds"].get(kind.name, {}).get("names", [])]))
