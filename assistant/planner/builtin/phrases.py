"""Cutting a question into phrases. There are often several ways, and the shortest is tried first."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import itemgetter

from django.utils import timezone

from assistant.planner.builtin import periods, spelling
from assistant.planner.builtin.directory import Directory
from assistant.planner.builtin.meaning import Fit, Meaning, Named, Phrase
from assistant.planner.builtin.mentions import Finder, Mention
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.tokens import Token, clean, key_of, tokenise
from assistant.planner.builtin.vocabulary import LONGEST_PHRASE, known_words, lexicon
from assistant.planner.plan import PageRecord
from assistant.register.kinds import KINDS
from assistant.register.text import fold
from assistant.register.words import LANGUAGES

_UNKNOWN_COST = 10
_CUTS_TRIED = 12


class Lattice:
    """Every phrase that starts at each word of a question."""

    def __init__(self, text: str, language: str, directory: Directory, record: PageRecord | None = None):
        self.text, self.language, self.record = clean(text), language, record
        self.slips: dict[Token, str] = {}
        self.tokens = [self._respelt(token, directory) for token in self._typed(directory)]
        words = [self.slips.get(token, token.text) for token in self.tokens]
        self.reader = periods.Reader(self.tokens, words, language, timezone.localdate())
        self.finder = Finder(directory, self.tokens, words, [self._alone(token) for token in self.tokens])
        self.starting_at = [self._phrases(at) for at in range(len(self.tokens))]
        self.whole_cuts = self.cuts()

    def cuts(self, without: range = range(0)) -> list[list[Phrase]]:
        """The best ways to cut the question, leaving out the words in `without`."""
        best: list[list[tuple[float, list[Phrase]]]] = [[] for _ in self.tokens] + [[(0, [])]]
        for at in reversed(range(len(self.tokens))):
            ways = [
                (phrase.cost + cost, [phrase, *rest])
                for phrase in self.starting_at[at]
                if not at < without.start < at + len(phrase.tokens)
                for cost, rest in best[at + len(phrase.tokens)]
            ]
            best[at] = (
                best[at + 1] if at in without else heapq.nsmallest(_CUTS_TRIED, ways, key=itemgetter(0))
            )
        return [phrases for cost, phrases in best[0] if cost < best[0][0][0] + _UNKNOWN_COST / 2]

    def span(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def runs(self, phrases: list[Phrase]) -> Iterator[str]:
        """As typed, with neighbours joined."""
        positions = [self.tokens.index(token) for phrase in phrases for token in phrase.tokens]
        for _, pairs in groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
            run = [position for _, position in pairs]
            yield self.span(run[0], run[-1] + 1)

    def _typed(self, directory: Directory) -> Iterator[Token]:
        for token in tokenise(self.text):
            is_odd = (
                self.language == "fr" and token.key not in _keys("fr") and not directory.knows(token.text)
            )
            yield from spelling.with_apostrophe(token, _keys("fr")) if is_odd else [token]

    def _respelt(self, token: Token, directory: Directory) -> Token:
        if token.key in _keys(self.language) or not token.text.isalpha():
            return token
        if token.folded not in directory.spellings and (
            form := spelling.known_form(token.text, self.language)
        ):
            return replace(token, key=form)
        if directory.knows(token.text):
            return token
        for candidates in (_words(self.language), directory.spellings):
            meant = {key_of(word): word for word in spelling.intended(token.text, list(candidates))}
            if len(meant) == 1:
                [(key, word)] = meant.items()
                token = replace(token, key=key)
                self.slips[token] = word
            if meant:
                break
        return token

    def _alone(self, token: Token) -> Meaning | None:
        """What a word means on its own, if the vocabulary knows."""
        if token.text.isdigit() or token.folded in periods.months(self.language):
            return Meaning()
        return lexicon(self.language).get((key_of(self.slips.get(token, token.text)),))

    def _phrases(self, at: int) -> list[Phrase]:
        by_end: dict[int, tuple[Meaning, float]] = {}
        for end, meaning, cost in self._meanings(at):
            if self._respects_quotes(at, end):
                known, least = by_end.get(end, (Meaning(), cost))
                by_end[end] = known | meaning, min(cost, least)
        by_end.setdefault(at + 1, (Meaning(), _UNKNOWN_COST))
        return [
            Phrase(tuple(self.tokens[at:end]), self.span(at, end), *by_end[end])
            for end in sorted(by_end)[::-1]
        ]

    def _meanings(self, at: int) -> Iterator[Mention]:
        keys = self.reader.keys
        for end in range(at + 1, min(at + LONGEST_PHRASE, len(keys)) + 1):
            if meaning := lexicon(self.language).get(keys[at:end]):
                yield end, meaning, 1
            if self.record and self._is_this_record(at, end):
                this = Named(KINDS[self.record.kind], (self.record.reference,), Fit.FULL)
                yield end, Meaning(records=[this]), 1
        yield from ((end, meaning, 1) for end, meaning in self.reader.meanings(at))
        for end, meaning, cost in self.finder.mentions(at):
            is_partial = any(named.fit is not Fit.FULL for named in meaning.records)
            if not (is_partial and self._is_within_a_kinds_name(at, end)):
                yield end, meaning, cost
        if (quote := self.tokens[at].quote) is not None:
            yield at + sum(token.quote == quote for token in self.tokens[at:]), Meaning(quotation=True), 1

    def _is_within_a_kinds_name(self, at: int, end: int) -> bool:
        """Titles hold "management review" too, but those words do not pick any of them out."""
        known, keys = lexicon(self.language), self.reader.keys
        spans = (
            (a, b) for a in range(max(at - 2, 0), at + 1) for b in range(end, min(end + 2, len(keys)) + 1)
        )
        return any((meaning := known.get(keys[a:b])) and meaning.kinds for a, b in spans)

    def _is_this_record(self, at: int, end: int) -> bool:
        assert self.record
        known, keys = lexicon(self.language), self.reader.keys
        is_this = Role.THIS in known.get(keys[at : at + 1], Meaning()).roles
        return is_this and KINDS[self.record.kind] in known.get(keys[at + 1 : end], Meaning()).kinds

    def _respects_quotes(self, at: int, end: int) -> bool:
        quotes = {token.quote for token in self.tokens[at:end]} - {None}
        return not any(token.quote in quotes for token in (*self.tokens[:at], *self.tokens[end:]))


@cache
def _words(language: str) -> dict[str, str]:
    """By folded spelling, the key of each word that may be meant, plurals included."""
    found = {month: key_of(month) for month in periods.months(language)}
    for key, word in (pair for each in LANGUAGES for pair in known_words(each).items()):
        found |= {spelt: key for spelt in (fold(word), fold(word) + "s") if key_of(spelt) == key}
    return found


@cache
def _keys(language: str) -> frozenset[str]:
    return frozenset(_words(language).values())
