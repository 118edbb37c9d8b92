"""One question, for one asker: its words, and what the rules may ask of the register."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from django.utils import timezone

from assistant.planner.builtin.lexicon import lexicon
from assistant.planner.builtin.tokens import Token, clean, tokenise
from assistant.planner.plan import Question
from assistant.query import tree
from assistant.query.names import Names
from assistant.register.access import may_read, visible
from assistant.register.lists import Column, List
from assistant.register.models import Revision


class Context:
    def __init__(
        self, names: Names, question: Question, language: str, previous: tree.Query | None, can_embed: bool
    ):
        self.names, self.person, self.language = names, names.person, language
        self.text, self.record, self.can_embed = clean(question.text), question.record, can_embed
        self.catalog, self.lexicon, self.today = (
            names.catalog,
            lexicon(language),
            timezone.localdate(),
        )
        self.previous = previous if previous and previous.list in self.catalog else None
        self.is_yes_or_no = False
        self.is_wide = False
        """The first reading failed, so less likely ones are tried."""
        self.lists: list[List] = []
        """Those that the question can be about."""
        self.named: set[List] = set()
        """Those that it plainly names."""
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
        self.unknown: set[int] = set()
        """The places of the words that name nothing."""
        self.topics: dict[tuple[List, str, bool], tree.Condition | None] = {}
        self.lists_with: dict[str, set[str]] = {}
        """What was already looked up: a topic's condition, and the lists that have a word."""
        self.set_tokens(tokenise(self.text))

    def set_tokens(self, tokens: list[Token]) -> None:
        self.tokens, self.words = tokens, [token.word for token in tokens]

    def typed(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def has(self, cue: str, words: Iterable[str]) -> bool:
        return any((word,) in self.lexicon.cues[cue] for word in words)

    def says(self, cue: str) -> bool:
        return self.has(cue, self.words)

    def has_at(self, cue: str, at: int) -> bool:
        return 0 <= at < len(self.words) and self.has(cue, [self.words[at]])

    def has_operator(self, *tags: str) -> bool:
        """At one place, with all of these tags."""
        return any(found.issuperset(tags) for found in self.tags.values())

    def follows_a_hyphen(self, at: int) -> bool:
        return self.text[: self.tokens[at].start].endswith("-")

    def begins_a_noun(self, at: int) -> bool:
        return any(noun.start == at for noun in self.nouns)

    def follows_a_noun(self, at: int) -> bool:
        near = (noun for noun in self.nouns if 0 <= at - noun.stop <= 2)
        gaps = (self.words[noun.stop : at] for noun in near)
        return any(self.lexicon.small >= set(gap) and not self.has("copulas", gap) for gap in gaps)

    @property
    def wants_the_very_words(self) -> bool:
        return self.says("literally") or any(token.quote for token in self.tokens)

    @property
    def previous_list(self) -> List | None:
        return self.catalog[self.previous.list] if self.previous else None

    @cached_property
    def readable(self) -> list[List]:
        return [list_ for list_ in self.catalog.values() if may_read(self.person, list_)]

    @cached_property
    def filled(self) -> list[List]:
        """The lists in which the asker sees a record."""
        person = self.person
        known = _has_records(Revision.current(), person.role, person.is_active, person.reach, person.sees_phi)
        for list_ in self.readable:
            if list_.name not in known:
                known[list_.name] = visible(person, list_).exists()
        return [list_ for list_ in self.readable if known[list_.name]]


@lru_cache(maxsize=64)
def _has_records(*revision_and_rights: object) -> dict[str, bool]:
    return {}
