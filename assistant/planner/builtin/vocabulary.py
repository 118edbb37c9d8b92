"""The register's own names: of its lists, columns and values. They are read again only when those change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from assistant.planner.builtin import likeness, words
from assistant.planner.builtin.lexicon import GLUE, lexicon
from assistant.planner.builtin.likeness import SAME, senses
from assistant.planner.builtin.tokens import Token, key_of, split, word_of
from assistant.register import words as register_words
from assistant.register.catalog import Catalog
from assistant.register.column_types import DATE, PERSON
from assistant.register.countries import country_names
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List, Value
from assistant.register.text import CAMEL_HUMP, name_key
from assistant.register.words import LANGUAGES

_MOST_VALUES = 3000
_LONGEST_NAME = 14
_OURS = 2
"""The owner's word beats askgrc's."""
_LEFT_OUT = {"slight": 1, "weighty": 9}
_JOINTS = frozenset(
    "the a an of in on at to for by with per and or s le la les l de du des d en au aux un une et ou par pour sur".split()
)
_KEY_WORDS = {
    "id",
    "ref",
    "reference",
    "no",
    "n",
    "number",
    "numero",
    "code",
    "key",
    "tag",
    "name",
    "nom",
    "title",
}
_CONTAINERS = {
    "register",
    "registre",
    "log",
    "list",
    "liste",
    "library",
    "inventory",
    "tracker",
    "plan",
    "suivi",
    "journal",
}


@dataclass(frozen=True, eq=False)
class Name:
    meaning: Any
    """A List, a Column, or a column and one of its values. For a title, a record."""
    words: tuple[str, ...]
    cost: int = 0
    is_fixed: bool = False
    """It is said whole and in order, as askgrc's own names are. An owner's name may be said in part."""

    @property
    def list(self) -> List:
        thing = self.meaning[0] if isinstance(self.meaning, tuple) else self.meaning
        return thing.of if isinstance(thing, Column) else thing


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    name: Name
    cost: int
    is_whole: bool
    share: float = 1
    """How much of the name was said."""


class Index:
    """Finds the names that runs of a question's words say, in any order and in other forms."""

    def __init__(self, names: Iterable[Name]):
        self.fixed: dict[tuple[str, ...], list[Name]] = defaultdict(list)
        self.by_sense: dict[object, list[tuple[Name, int, int]]] = defaultdict(list)
        self.spellings: dict[str, str] = {}
        for name in names:
            self.spellings |= {word_of(word): word.lower() for word in name.words if word.isalpha()}
            self.fixed[tuple(map(key_of, name.words))].append(name)
            for position, word in enumerate(() if name.is_fixed else name.words):
                for sense, cost in senses(word).items() if word_of(word) not in _JOINTS else ():
                    self.by_sense[sense].append((name, position, cost))

    def find(self, tokens: Sequence[Token], passable: Sequence[bool]) -> Iterator[Found]:
        """`passable` tells the small words, which may stand within a name and never begin or end a part of one."""
        hits = [self._hits(token) for token in tokens]
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST_NAME, len(tokens)) + 1):
                for name in self.fixed.get(tuple(token.key for token in tokens[start:end]), ()):
                    yield Found(start, end, name, name.cost, True)
            for name in hits[start] if tokens[start].word not in _JOINTS else ():
                yield from self._runs(name, tokens, hits, passable, start)

    def _hits(self, token: Token) -> dict[Name, dict[int, int]]:
        found: dict[Name, dict[int, int]] = defaultdict(dict)
        for sense, cost in senses(token.text).items():
            for name, position, its_cost in self.by_sense.get(sense, ()):
                found[name][position] = min(max(cost, its_cost), found[name].get(position, 99))
        return found

    def _runs(
        self, name: Name, tokens: Sequence[Token], hits: list[Any], passable: Sequence[bool], start: int
    ) -> Iterator[Found]:
        used: dict[int, int] = {}
        for at in range(start, min(start + _LONGEST_NAME, len(tokens))):
            free = {
                position: cost for position, cost in hits[at].get(name, {}).items() if position not in used
            }
            if not free:
                if (passable[at] and tokens[at].word not in ",;:") or tokens[at].word in _JOINTS:
                    continue
                return
            position = min(free, key=free.__getitem__)
            used[position] = free[position]
            left_out = [
                w
                for p, w in enumerate(name.words)
                if p not in used and word_of(w) not in _JOINTS and w.isalnum()
            ]
            is_small = all(passable[start : at + 1])
            if not any(key_of(word) in likeness.listed("essential") for word in left_out) and not (
                is_small and left_out
            ):
                cost = name.cost + sum(used.values()) + min(sum(map(_cost_without, left_out)), 13)
                is_slight = left_out and all(key_of(name.words[p]) in likeness.listed("slight") for p in used)
                yield Found(
                    start,
                    at + 1,
                    name,
                    cost + 5 * bool(is_slight),
                    not left_out and set(used.values()) == {SAME},
                    len(used) / (len(used) + len(left_out)),
                )


def _cost_without(word: str) -> int:
    listed = (cost for name, cost in _LEFT_OUT.items() if key_of(word) in likeness.listed(name))
    return next(listed, 1 if word.isdigit() else 4)


@lru_cache(maxsize=4)
def vocabulary(catalog: Catalog, language: str) -> Index:
    return Index(name for list_ in catalog.values() for name in _names(list_, language))


def words_of(text: str) -> tuple[str, ...]:
    return tuple(word for word in split(text.replace("_", " ")) if word[0].isalnum())


def _names(list_: List, language: str) -> Iterator[Name]:
    yield from _list_names(list_, language)
    for column in list_.columns.values():
        yield from _column_names(column, language)
        if len(column.values) <= _MOST_VALUES and (column.key != SHEET or len(column.values) > 1):
            for value in column.values.values():
                yield from _value_names(column, value, language)
    yield from (Name((list_, phrase), words_of(phrase), is_fixed=True) for phrase in list_.conditions)


def _in_both_languages(meaning: Any, names: Any, language: str, cost: int = _OURS) -> Iterator[Name]:
    for each in LANGUAGES:
        for at, text in enumerate(names(each)):
            yield Name(meaning, words_of(text), cost + (at > 1) + 4 * (each != language), is_fixed=True)


def _list_names(list_: List, language: str) -> Iterator[Name]:
    if list_.kind:
        # "Hardware" is some of the assets, and not another name for them all.
        types = list_.columns["type"].built_in_values if "type" in list_.columns else ()
        values = {
            name_key(n) for each in LANGUAGES for v in types for n in register_words.value_names("", v, each)
        }
        names = _in_both_languages(list_, lambda each: register_words.kind_names(list_.name, each), language)
        yield from (name for name in names if name_key(" ".join(name.words)) not in values)
    sheets = [value.text for value in list_.columns[SHEET].values.values()]
    # With several sheets, the name of one selects its records.
    for text in filter(None, (list_.title, *list_.names, *(sheets if len(sheets) == 1 else ()))):
        said = words_of(text)
        yield Name(list_, said, is_fixed=True)
        yield Name(list_, tuple(word for word in said if word_of(word) not in _CONTAINERS) or said, 1)
    headings = [list_.columns["reference"].heading, *(link.heading for link in list_.incoming)]
    for heading in headings:
        noun = tuple(
            word for word in words_of(CAMEL_HUMP.sub(" ", heading)) if word_of(word) not in _KEY_WORDS
        )
        if noun and noun != words_of(heading) or (noun and not list_.kind):
            yield Name(list_, noun, 2 if heading == headings[0] else 5)
    title = list_.role("title")
    if (
        title
        and len(words_of(title.heading)) == 1
        and word_of(title.heading) not in {*_KEY_WORDS, "summary", "description", "titre"}
    ):
        yield Name(list_, words_of(title.heading), 4, is_fixed=True)


def _column_names(column: Column, language: str) -> Iterator[Name]:
    for text in filter(None, (column.heading, *column.names)):
        said = words_of(CAMEL_HUMP.sub(" ", text))
        yield Name(column, said)
        for short, long in words.load("concepts")["abbreviations"].items():
            if name_key(text) in (short, long):
                yield Name(column, words_of(long if name_key(text) == short else short), 1, is_fixed=True)
    if column.declared:
        is_unused = column.of.is_imported and not column.heading and column.key not in ("level", "reference")
        yield from _in_both_languages(
            column, column.built_in_names, language, _OURS + 14 * is_unused + 4 * bool(column.heading)
        )
        if column.type is DATE and not column.heading:  # "held", for the date on which it was
            yield Name(column, words_of(column.built_in_names(language)[0]), 3 + 14 * is_unused)


def _value_names(column: Column, value: Value, language: str) -> Iterator[Name]:
    meaning = (column, value)
    if value.meaning and (value.is_used or not column.heading):
        extra = 0 if value.meaning == value.key else 4
        names = lambda each: register_words.value_names(column.of.name, value.meaning, each)  # noqa: E731
        yield from _in_both_languages(
            meaning, names, language, _OURS + extra + 14 * (not value.is_used and column.of.is_imported)
        )
    if value.meaning == value.key and not column.heading:
        return
    for text in filter(None, (value.text, *value.names)):
        said = words_of(text)
        if column.key == SHEET:
            said = tuple(word for word in said if word_of(word) not in _CONTAINERS)
        yield Name(meaning, said, is_fixed=column.type is PERSON or not said)
        if column.type is PERSON and len(said) > 1:
            yield from (
                Name(meaning, (word,), 3, is_fixed=True)
                for word in said
                if len(word) > 2 and not _is_small(word)
            )
        if re.fullmatch(r"[^\W\d]+ ?\d", text):  # SEV1 and SEV 1
            yield Name(
                meaning, (text.replace(" ", ""),) if " " in text else (text[:-1], text[-1]), is_fixed=True
            )
        others = country_names().get(name_key(text), ())
        yield from (Name(meaning, words_of(other), _OURS, is_fixed=True) for other in others)


def _is_small(word: str) -> bool:
    return any(GLUE in lexicon(language).tags.get((word_of(word),), ()) for language in LANGUAGES)
