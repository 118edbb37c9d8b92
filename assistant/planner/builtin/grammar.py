"""What a rule is: a pattern of spans, and a function that yields what they can mean together."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from assistant.planner.builtin.context import Context
from assistant.register.lists import Column

WORD = 10
"""What a name or an operator costs, where nothing is doubtful about it. Other costs are set against this."""

Symbol = str | type
"""An operator's tag, or a class of `items`."""
Slot = Symbol | tuple[Symbol, ...]
Meanings = Iterator[object]
"""Items, each of which may be Costly. None is no meaning."""
Produce = Callable[..., Meanings]


@dataclass(frozen=True, slots=True, eq=False)
class Span:
    start: int
    end: int
    value: Any
    cost: int = 0
    floor: int = WORD
    """The part of its cost that any reading of as many words would have."""
    asides: tuple[str, ...] = ()
    """The clauses that were left aside within it."""
    skips_a_verb: bool = False
    echoes: tuple[frozenset[Column], ...] = ()
    """For each word that was passed over as saying a column again, the columns of which one must be used."""

    @property
    def symbol(self) -> Symbol:
        return self.value if isinstance(self.value, str) else type(self.value)

    @property
    def places(self) -> range:
        return range(self.start, self.end)

    def is_inside(self, other: "Span") -> bool:
        return other.start <= self.start and self.end <= other.end and other.places != self.places


@dataclass(frozen=True)
class Costly:
    """A rule's product that is less likely than its rivals, or more so."""

    value: object
    cost: int


@dataclass(frozen=True, slots=True)
class Match:
    context: Context
    spans: tuple[Span, ...]
    is_turned: bool = False

    @property
    def tags(self) -> list[str]:
        return [span.value for span in self.spans if isinstance(span.value, str)]

    @property
    def tag(self) -> str:
        return self.tags[0]

    @property
    def start(self) -> int:
        return self.spans[0].start

    @property
    def end(self) -> int:
        return self.spans[-1].end

    @property
    def opens_the_question(self) -> bool:
        return self.start <= self.context.opening

    def gap(self, before: int = 1) -> list[str]:
        """The words that were passed over before one of the spans."""
        return self.context.words[self.spans[before - 1].end : self.spans[before].start]

    def gap_has(self, cue: str, before: int = 1) -> bool:
        return self.context.has(cue, self.gap(before))

    def gap_is_only(self, cue: str, before: int = 1) -> bool:
        return all(self.context.has(cue, [word]) for word in self.gap(before))

    def begins_with(self, cue: str, span: int = 0) -> bool:
        return self.context.has(cue, [self.context.words[self.spans[span].start]])

    def typed(self, span: int) -> str:
        return self.context.typed(self.spans[span].start, self.spans[span].end)


@dataclass(frozen=True)
class Rule:
    pattern: tuple[tuple[Symbol, ...], ...]
    produce: Produce
    is_turned: bool

    @cached_property
    def _operators(self) -> list[tuple[Symbol, ...]]:
        return [slot for slot in self.pattern if all(isinstance(symbol, str) for symbol in slot)]

    def can_apply(self, tags: frozenset[str]) -> bool:
        return not any(map(tags.isdisjoint, self._operators))

    def apply(self, context: Context, spans: tuple[Span, ...]) -> Meanings:
        items = [span.value for span in spans if not isinstance(span.value, str)]
        return self.produce(
            Match(context, spans, self.is_turned), *(items[::-1] if self.is_turned else items)
        )


RULES: dict[Symbol, list[Rule]] = defaultdict(list)
"""By the last symbol of their pattern."""


def rules_with(tags: frozenset[str]) -> dict[Symbol, list[Rule]]:
    """Those that need no other operator. No rule makes one."""
    return {last: [rule for rule in rules if rule.can_apply(tags)] for last, rules in RULES.items()}


def rule(*pattern: Slot, turned: bool = False) -> Callable[[Produce], Produce]:
    """The function gets a Match, then each item of the pattern: last first, if it is `turned`."""
    slots = tuple(each if isinstance(each, tuple) else (each,) for each in pattern)

    def register(produce: Produce) -> Produce:
        for symbol in slots[-1]:
            RULES[symbol].append(Rule(slots, produce, turned))
        return produce

    return register


def either_way(*pattern: Slot) -> Callable[[Produce], Produce]:
    """A rule that also holds backwards: "high priority", "priorité haute"."""
    return lambda produce: rule(*pattern[::-1], turned=True)(rule(*pattern)(produce))
