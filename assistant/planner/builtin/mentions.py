"""The records, people and typed values that a question names."""

import heapq
from collections.abc import Iterator, Sequence

from assistant.planner.builtin import spelling
from assistant.planner.builtin.directory import PROPER, Directory, Titles
from assistant.planner.builtin.meaning import Fit, Meaning, Named
from assistant.planner.builtin.name_keys import code_key, name_word
from assistant.planner.builtin.tokens import Token, key_of
from assistant.register.kinds import Kind

MOST_NAMED = 20
"""A name that fits more records than this is passed on as typed."""

_LONGEST_NAME = 5
_PARTIAL_COST = 1.4

Mention = tuple[int, Meaning, float]


class Finder:
    """`words` are the tokens as spelt once slips are mended; `alone` has what each means on its own."""

    def __init__(
        self, directory: Directory, tokens: Sequence[Token], words: list[str], alone: list[Meaning | None]
    ):
        self.directory, self.tokens, self.words, self.alone = directory, tokens, words, alone
        self.is_plain = [meaning is not None for meaning in alone]
        self.roots = [name_word(word) for word in words]

    def mentions(self, at: int) -> Iterator[Mention]:
        """Each with where it ends and its cost."""
        for end in range(at + 1, min(at + _LONGEST_NAME, len(self.words)) + 1):
            yield from ((end, meaning, 1) for meaning in self._short_names(at, end))
        if self.roots[at]:
            for kind, titles in self.directory.titles.items():
                yield from self._titles(at, kind, titles)

    def _short_names(self, at: int, end: int) -> Iterator[Meaning]:
        directory, words = self.directory, self.words[at:end]
        keys = tuple(map(key_of, words))
        if end - at <= 2 and all(word[0].isalnum() for word in words):
            meaning = self.alone[at] if end - at == 2 and words[1].isdigit() else None
            numbered = (
                [f"{kind.prefix} {words[1]}" for kind in meaning.kinds]
                if meaning and not words[0].endswith("s")
                else []
            )  # "risque 29"
            for code in {code_key(text) for text in (" ".join(words), *numbered)}:
                for kind, references in directory.codes.get(code, {}).items():
                    yield Meaning(records=[Named(kind, tuple(references), Fit.FULL)])
        for spelt in (keys, tuple(self.roots[at:end])):
            if spelt in directory.values:
                yield directory.values[spelt]
        # "Will" and "manager" are words before they are part of someone's name.
        is_name = end - at > 1 or not self.is_plain[at] or self._is_capitalised(at)
        if is_name and (people := directory.people.get(frozenset(keys))):
            yield Meaning(people=people)

    def _titles(self, at: int, kind: Kind, titles: Titles) -> Iterator[Mention]:
        fitting: set[int] | None = None
        said: list[int] = []
        for position in range(at, len(self.words)):
            if not (root := self.roots[position]):
                continue
            having = titles.with_word.get(root, set())
            if not (fitting := having if fitting is None else fitting & having):
                return
            said.append(position)
            exact = titles.with_exactly.get(frozenset(self.roots[each] for each in said))
            is_ordinary = all(self.is_plain[each] for each in said)
            if exact:
                # A record titled "Open risks" must not capture the question "open risks".
                fit, cost = Fit.FULL, position - at + 1.5 if is_ordinary else 1.1
            elif (
                is_ordinary or self._names_another_kind(at, kind) or self._names_another_kind(position, kind)
            ):
                continue
            else:
                # Plain words at either end are more likely conditions than part of the name.
                fit = Fit.STRONG if len(said) > 1 or self._is_distinctive(at, titles) else Fit.WEAK
                cost = _PARTIAL_COST + 0.5 * (self.is_plain[at] + self.is_plain[position])
            first = heapq.nsmallest(MOST_NAMED + 1, exact or fitting)
            named = Named(
                kind, tuple(titles.references[each] for each in first), fit, titles.titles[first[0]]
            )
            yield position + 1, Meaning(records=[named]), cost

    def _names_another_kind(self, at: int, kind: Kind) -> bool:
        """The words "cyber risks" ask for risks, though they are in a requirement's title."""
        meaning = self.alone[at]
        return bool(meaning and meaning.kinds and kind not in meaning.kinds and kind.name not in PROPER)

    def _is_distinctive(self, at: int, titles: Titles) -> bool:
        if self.roots[at] in titles.first_words or self._is_capitalised(at):
            return True
        return not spelling.is_real_word(self.words[at])

    def _is_capitalised(self, at: int) -> bool:
        return at > 0 and self.tokens[at].text.istitle()
