"""Which columns a heading may name, from its words alone."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache

from assistant.exchange import vocabulary
from assistant.exchange.vocabulary import SYNONYMS, Terms, terms
from assistant.register.catalog import BUILT_IN
from assistant.register.lists import List
from assistant.register.translations import is_translation

_ASIDE = re.compile(r"\([^)]*\)|\[[^\]]*\]|\d+\s*(?:-|–|to|à)\s*\d+|/\s*\d+")
_LONGEST_HEADING = 120


class Rank(IntEnum):
    """How sure a match is. The lowest wins."""

    NAME = 0
    LABEL = 1
    OF_THE_KIND = 2
    """`Risk owner`, in a sheet of risks."""
    SYNONYM = 3
    THE_KIND = 4
    """`Risk` alone."""
    LOOSE = 5


@lru_cache(maxsize=8192)
def candidates(kind: List, heading: str) -> dict[str, Rank]:
    if heading in kind.columns:
        return {heading: Rank.NAME}
    if is_translation(heading) or len(heading) > _LONGEST_HEADING:
        return {}
    found: dict[str, Rank] = {}
    for name, rank in _matches(kind, heading):
        found[name] = min(rank, found.get(name, rank))
    return found


def _matches(kind: List, heading: str) -> Iterator[tuple[str, Rank]]:
    aside = terms(" ".join(_ASIDE.findall(heading)))
    if vocabulary.mentions(aside, vocabulary.listed("after_treatment")):
        return
    spoken = terms(_ASIDE.sub(" ", re.sub(r"(?<=\w) ?#", " no", heading)))
    plain = tuple(word for word in spoken if (word,) not in vocabulary.listed("qualifiers"))
    for name, rank in _named(kind, plain):
        yield name, rank if plain == spoken else max(rank, Rank.OF_THE_KIND)
    for phrase in vocabulary.kind_phrases(kind):
        if (rest := _without(plain, phrase)) is None:
            continue
        if rest:
            for name, rank in _named(kind, rest):
                is_key = name == "reference" or rank is Rank.LABEL
                yield name, Rank.OF_THE_KIND if is_key else max(rank, Rank.SYNONYM)
        elif plain == spoken:
            yield from (("title", Rank.THE_KIND), ("reference", Rank.THE_KIND), ("description", Rank.LOOSE))
        elif rank_key := kind.roles.get("rank"):  # "Current risk"
            yield from ((name, Rank.SYNONYM) for name in (rank_key, "priority") if name in kind.columns)


def _without(words: Terms, phrase: Terms) -> Terms | None:
    if set(phrase) <= set(words):
        return tuple(word for word in words if word not in phrase)
    if len(words) == 1 and words[0].startswith(prefix := "".join(phrase)):  # "riskid"
        return (words[0].removeprefix(prefix),)
    return None


def _named(kind: List, words: Terms) -> list[tuple[str, Rank]]:
    index = _index(kind)
    return [match for key in _keys(words) for match in index.get(key, {}).items()]


def _keys(words: Terms) -> set[str]:
    return {"".join(words), "".join(sorted(words))} - {""}


@cache
def _index(kind: List) -> dict[str, dict[str, Rank]]:
    index: dict[str, dict[str, Rank]] = {}
    pointers = [terms(name) for name in SYNONYMS["pointers"]]
    for column in kind.shown:
        labels = [terms(name) for name in vocabulary.column_labels(column)]
        synonyms = [terms(name) for name in vocabulary.column_synonyms(column)]
        if column.is_link:
            synonyms += vocabulary.kind_phrases(column.linked) if column.linked is not kind else []
            synonyms += [name + pointer for name in labels + synonyms for pointer in pointers]
        loose = Rank.LOOSE if column.key == "title" else Rank.SYNONYM
        ranked = [(name, loose) for name in synonyms if name not in vocabulary.listed("not_headings")]
        if column.key == "title":
            ranked += [(terms(name), Rank.LABEL) for name in SYNONYMS["sure_titles"]]
        # "Reference" beside "ID" is as often a citation as a key, so it gets no lead.
        ranked += [(name, Rank.SYNONYM if column.key == "reference" else Rank.LABEL) for name in labels]
        for words, rank in ranked:
            for key in _keys(words):
                index.setdefault(key, {})[column.key] = rank
    return index


def people_column(heading: str) -> str | None:
    columns = SYNONYMS["people"]["columns"].items()
    return next((name for name, others in columns if terms(heading) in map(terms, [name, *others])), None)


def familiarity(cells: Sequence[str]) -> int:
    """How many of a row's cells could be headings."""
    return sum(map(_is_known, {cell for cell in cells if 0 < len(cell) <= _LONGEST_HEADING}))


@lru_cache(maxsize=8192)
def _is_known(heading: str) -> bool:
    words = terms(_ASIDE.sub(" ", heading))
    kinds, known = _any_kind()
    rest = tuple(word for word in words if word not in kinds)
    return bool((_keys(words) | _keys(rest)) & known) or people_column(heading) is not None


@cache
def _any_kind() -> tuple[set[str], set[str]]:
    titles = {phrase for kind in BUILT_IN.values() for phrase in vocabulary.kind_titles(kind)}
    known = {key for kind in BUILT_IN.values() for key in _index(kind)} | {"".join(title) for title in titles}
    return {word for phrase in (*titles, *vocabulary.listed("qualifiers")) for word in phrase}, known
