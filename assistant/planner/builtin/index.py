"""Finds the names that runs of a question's words say, in any order, in part and in other forms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from assistant.planner.builtin import likeness
from assistant.planner.builtin.likeness import SAME, senses
from assistant.planner.builtin.tokens import Keys, Token, key_of, word_of

_LONGEST_NAME = 14
_LEFT_OUT = {"slight": 1, "weighty": 9}
_MOST_FOR_LEAVING_OUT = 13

Used = dict[int, int]
"""By the place of a word in a name, what it costs to take a word of the question for it."""


@dataclass(frozen=True, eq=False)
class Name:
    meaning: Any
    """A list, a column, a column and one of its values, a list and a phrase taught for it, or a record."""
    words: tuple[str, ...]
    cost: int = 0
    is_fixed: bool = False
    """It is said whole and in order, as askgrc's own names are. An owner's name may be said in part."""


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
    def __init__(self, names: Iterable[Name]):
        self.fixed: dict[Keys, list[Name]] = defaultdict(list)
        self.by_sense: dict[object, list[tuple[Name, int, int]]] = defaultdict(list)
        self.spellings: dict[str, str] = {}
        for name in names:
            self.spellings |= {word_of(word): word.lower() for word in name.words if word.isalpha()}
            self.fixed[tuple(map(key_of, name.words))].append(name)
            for position, word in enumerate(() if name.is_fixed else name.words):
                for sense, cost in () if _is("joints", word) else senses(word).items():
                    self.by_sense[sense].append((name, position, cost))

    def find(self, tokens: Sequence[Token], passable: Sequence[bool]) -> Iterator[Found]:
        """`passable` tells the small words, which may stand within a name but are no part of one."""
        hits = [self._hits(token) for token in tokens]
        keys = tuple(token.key for token in tokens)
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST_NAME, len(tokens)) + 1):
                for name in self.fixed.get(keys[start:end], ()):
                    yield Found(start, end, name, name.cost, True)
            for name in () if _is("joints", tokens[start].text) else hits[start]:
                yield from _runs(name, tokens, [hit.get(name, {}) for hit in hits], passable, start)

    def _hits(self, token: Token) -> dict[Name, Used]:
        found: dict[Name, Used] = defaultdict(dict)
        for sense, cost in senses(token.text).items():
            for name, position, its_cost in self.by_sense.get(sense, ()):
                dearer = max(cost, its_cost)
                found[name][position] = min(dearer, found[name].get(position, dearer))
        return found


def _runs(
    name: Name, tokens: Sequence[Token], hits: list[Used], passable: Sequence[bool], start: int
) -> Iterator[Found]:
    used: Used = {}
    content = [at for at, word in enumerate(name.words) if word.isalnum() and not _is("joints", word)]
    for at in range(start, min(start + _LONGEST_NAME, len(tokens))):
        free = {position: cost for position, cost in hits[at].items() if position not in used}
        if not free:
            if _is("conjunctions", tokens[at].text) and not any(_is("conjunctions", w) for w in name.words):
                return
            is_a_joint = _is("joints", tokens[at].text) and tokens[at].word != "an"  # In French, a year.
            if (passable[at] and tokens[at].word not in ",;:") or is_a_joint:
                continue
            return
        position = min(free, key=free.__getitem__)
        if any(each > position and _denies(name, each, position) for each in used):
            return
        used[position] = free[position]
        left_out = [name.words[each] for each in content if each not in used]
        ends_in_a_negation = left_out and _is("essential", tokens[at].text)  # "fiche non soldée"
        if (
            ends_in_a_negation
            or any(_is("essential", word) for word in left_out)
            or (0 not in used and _is("essential_first", name.words[0]))
            or (left_out and all(passable[start : at + 1]))
        ):
            continue
        cost = name.cost + sum(used.values()) + min(sum(map(_cost_without, left_out)), _MOST_FOR_LEAVING_OUT)
        cost += 5 * bool(left_out and all(_is("slight", name.words[each]) for each in used))
        cost += 12 * _is_turned_round(name, used, tokens[start : at + 1])
        is_whole = not left_out and set(used.values()) == {SAME}
        yield Found(start, at + 1, name, cost, is_whole, len(used) / (len(used) + len(left_out)))


def _denies(name: Name, *positions: int) -> bool:
    """Such a word keeps its place: "started and not…" is not `Not started`, nor "no risk" `Risk No`."""
    return any(_is("denials", name.words[position]) for position in positions)


def _is_turned_round(name: Name, used: Used, said: Sequence[Token]) -> bool:
    """Templates of a type are not `Template Types`. A date of birth is a `Date Birth` all the same."""
    adds_of = any(token.word == "of" for token in said) and "of" not in map(word_of, name.words)
    return adds_of and list(used) == sorted(used) and not _is("slight", said[0].text)


def _is(concept: str, word: str) -> bool:
    return key_of(word) in likeness.listed(concept)


def _cost_without(word: str) -> int:
    listed = (cost for concept, cost in _LEFT_OUT.items() if _is(concept, word))
    return next(listed, 1 if word.isdigit() else 4)
