"""One question, for one asker: its words, and what the rules may ask of the register."""

from collections import defaultdict
from functools import cached_property, lru_cache
from typing import Any

from django.utils import timezone

from assistant.planner.builtin.lexicon import GLUE, lexicon
from assistant.planner.builtin.tokens import Token, clean, tokenise
from assistant.planner.plan import PageRecord
from assistant.query import tree
from assistant.query.names import Names
from assistant.register import catalog
from assistant.register.access import may_read, visible
from assistant.register.lists import Column, List
from assistant.register.models import Person, Revision


class Context:
    def __init__(
        self,
        names: Names,
        text: str,
        language: str,
        previous: tree.Query | None,
        record: PageRecord | None,
        can_embed: bool,
    ):
        self.names, self.person, self.language = names, names.person, language
        self.text, self.previous, self.record, self.can_embed = clean(text), previous, record, can_embed
        self.catalog, self.lexicon, self.today = catalog.current(), lexicon(language), timezone.localdate()
        self.lists: list[List] = []
        """Those that the question can be about."""
        self.is_wide = False
        """The first reading failed, so less likely ones are tried."""
        self.opening = 0
        """How many words that may be passed over it begins with."""
        self.tags: dict[int, set[str]] = defaultdict(set)
        """By place, the operators that begin there."""
        self.columns: dict[Column, int] = {}
        """Those that some of its words may name, each at its lowest cost."""
        self.places: dict[Column | None, int] = {}
        """Where each is first named."""
        self.nouns: list[range] = []
        self.plain_nouns: list[range] = []
        self.named: set[List] = set()
        """The lists that it plainly names."""
        self.topic_ends: set[int] = set()
        """Where a topic may stop: at the end, or before an operator or a name."""
        self._remembered: dict[Any, Any] = {}
        self.is_yes_or_no = False
        self.set_tokens(tokenise(self.text))

    def set_tokens(self, tokens: list[Token]) -> None:
        self.tokens, self.words = tokens, [token.word for token in tokens]

    def typed(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def is_first(self, at: int) -> bool:
        return at <= self.opening

    def begins_a_noun(self, at: int) -> bool:
        return any(noun.start == at for noun in self.nouns)

    def names_a(self, list_: List) -> bool:
        return list_ in self.named

    def follows_a_noun(self, at: int) -> bool:
        return any(
            0 <= at - noun.stop <= 2 and self.small >= set(self.words[noun.stop : at]) for noun in self.nouns
        )

    def ends_a_topic(self, at: int) -> bool:
        return at in self.topic_ends

    @cached_property
    def small(self) -> set[str]:
        return {phrase[0] for phrase, tags in self.lexicon.tags.items() if GLUE in tags and len(phrase) == 1}

    def remembered(self, compute: Any, *arguments: Any) -> Any:
        if (compute, *arguments) not in self._remembered:
            self._remembered[compute, *arguments] = compute(self, *arguments)
        return self._remembered[compute, *arguments]

    def has(self, name: str, words: list[str]) -> bool:
        return any((word,) in self.lexicon.listed[name] for word in words)

    @cached_property
    def readable(self) -> list[List]:
        return [list_ for list_ in self.catalog.values() if may_read(self.person, list_)]

    @cached_property
    def filled(self) -> list[List]:
        """The lists in which the asker sees a record."""
        person = self.person
        found = _filled(Revision.current(), person.role, person.is_active, person.reach, person.sees_phi)
        if "names" not in found:
            found["names"] = _names_of_filled(person, self.readable)
        return [list_ for list_ in self.readable if list_.name in found["names"]]


def _names_of_filled(person: Person, lists: list[List]) -> set[str]:
    return {list_.name for list_ in lists if visible(person, list_).exists()}


@lru_cache(maxsize=64)
def _filled(*revision_and_rights: Any) -> dict[str, set[str]]:
    return {}
