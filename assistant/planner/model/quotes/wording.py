"""What the vocabulary knows of a question's words. A word is known by its place, counted from 0."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from typing import Generic, TypeVar

from assistant.planner.builtin.grammar import Span
from assistant.planner.builtin.items import Col, Cond, Duration, Noun, Num, Period, Rec, Val
from assistant.planner.builtin.lexicon import GLUE, RELATING, history_tags
from assistant.planner.builtin.reading import Parse
from assistant.planner.builtin.tokens import clean, split, tokenise, word_of

DENIALS = frozenset({"not", "except", "neither", "nor", "not_both", "empty", "unowned", "differs"})

_PLAIN = 13
"""The cost up to which a span is what the words plainly say."""
_MARKS = (",", ";", ":")
_BREAK = re.compile(r"[.?!()]| - ")

Places = frozenset[int]
Name = Noun | Col | Val | Rec | Cond
Figure = Num | Duration | Period
T = TypeVar("T", covariant=True)


@dataclass(frozen=True)
class Phrase(Generic[T]):
    start: int
    end: int
    meaning: T
    is_plain: bool = True

    @property
    def places(self) -> Places:
        return frozenset(range(self.start, self.end))


class Wording:
    def __init__(self, parse: Parse):
        self.context, spans = parse.context, parse.spans
        self.words = self.context.words
        self.glue = frozenset(at for at, is_passable in enumerate(spans.passable) if is_passable)
        self.verbs = _places(spans.verbs)
        self.names: list[Phrase[Name]] = [
            Phrase(span.start, span.end, span.value, span.cost <= _PLAIN)
            for span in (*spans.names, *spans.in_part)
            if isinstance(span.value, Name)
        ]
        # No check knows the words of history, so a plan must account for them as it does for unknown ones.
        operators = [span for span in spans.operators if span.value not in history_tags()]
        grammar = [*operators, *spans.figures]
        self.grammar = _places(grammar) | self.verbs
        self.figures: list[Phrase[Figure]] = [
            Phrase(span.start, span.end, span.value) for span in _longest(spans.figures, grammar)
        ]
        tags = defaultdict(set)
        for span in _longest(operators, grammar):
            if span.value not in (GLUE, RELATING):
                tags[span.start, span.end].add(span.value)
        self.operators = [Phrase(start, end, frozenset(each)) for (start, end), each in sorted(tags.items())]
        """Each with all the tags that it can have."""

    def find(self, said: str) -> Places | None:
        """Wherever the question has those words, together if it can. None if it lacks one of them."""
        typed = tokenise(self.context.text)  # Before any slip was mended.
        words = [token.word for token in typed]
        wanted = [word_of(word) for word in split(clean(said))]
        if not set(wanted) <= {*words, *_MARKS}:
            return None
        starts = [at for at in range(len(words)) if words[at : at + len(wanted)] == wanted]
        together = {start + step for start in starts for step in range(len(wanted))}
        scattered = {at for at, word in enumerate(words) if word in wanted}
        offsets = {typed[at].start for at in together or scattered}
        return frozenset(at for at, token in enumerate(self.context.tokens) if token.start in offsets)

    def typed(self, places: Iterable[int]) -> list[str]:
        return [self.context.typed(run.start, run.stop) for run in runs(places)]

    def tags(self, places: Set[int]) -> set[str]:
        return {tag for phrase in self.operators if phrase.places & places for tag in phrase.meaning}

    def tagged(self, tags: Set[str]) -> list[Phrase[frozenset[str]]]:
        return [phrase for phrase in self.operators if phrase.meaning & tags]

    def meaning(self, kind: type[T]) -> Iterator[Phrase[T]]:
        """The names of that sort."""
        for phrase in self.names:
            if isinstance(phrase.meaning, kind):
                yield Phrase(phrase.start, phrase.end, phrase.meaning, phrase.is_plain)

    def next_word(self, start: int) -> int | None:
        """The first from there on that carries meaning."""
        idle = self.glue | self.verbs
        return next((at for at in range(start, len(self.words)) if at not in idle), None)

    def previous_word(self, end: int) -> int | None:
        idle = self.glue | self.verbs
        return next((at for at in reversed(range(end)) if at not in idle), None)

    def clauses(self, run: range) -> list[range]:
        starts = [at for at in run if at == run.start or self.is_break(at)]
        return [range(start, end) for start, end in zip(starts, [*starts[1:], run.stop], strict=True)]

    def is_break(self, at: int) -> bool:
        """A clause ends before that word."""
        tokens = self.context.tokens
        if not 0 < at < len(tokens):
            return True
        between = self.context.text[tokens[at - 1].end : tokens[at].start]
        return self.words[at - 1] in _MARKS or self.words[at] in _MARKS or bool(_BREAK.search(between))


def runs(places: Iterable[int]) -> list[range]:
    ordered = sorted(places)
    starts = [at for at in ordered if at - 1 not in ordered]
    ends = [at + 1 for at in ordered if at + 1 not in ordered]
    return [range(start, end) for start, end in zip(starts, ends, strict=True)]


def places_of(phrases: Iterable[Phrase[object]]) -> Places:
    return frozenset(at for phrase in phrases for at in phrase.places)


def _places(spans: Iterable[Span]) -> Places:
    return frozenset(at for span in spans for at in range(span.start, span.end))


def _longest(spans: Iterable[Span], rivals: list[Span]) -> Iterator[Span]:
    """Those that are not part of a longer one, as "no" is of "no later than"."""
    for span in spans:
        around = (other for other in rivals if other.start <= span.start and span.end <= other.end)
        if all(other.end - other.start == span.end - span.start for other in around):
            yield span
