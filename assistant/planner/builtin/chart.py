"""Applies every rule to every run of words until nothing is new, so the order of the rules does not matter."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

_MOST_ITEMS = 12_000
_BEAM, _WIDTH = 14, 36
"""How many meanings of one sort and list a run of words keeps, and how much dearer than its best."""

Symbol = str | type
"""An operator's tag, or a class of `items`."""


@dataclass(frozen=True, slots=True, eq=False)
class Span:
    start: int
    end: int
    value: Any
    cost: int = 0
    asides: tuple[str, ...] = ()
    """The clauses that were left aside within it."""
    skipped: frozenset[str] = frozenset()
    """The sorts of word that were passed over within it, other than glue."""

    @property
    def symbol(self) -> Symbol:
        return self.value if isinstance(self.value, str) else type(self.value)


@dataclass(frozen=True)
class Costly:
    """A rule's product that is less likely than its rivals, or more so."""

    value: Any
    cost: int


@dataclass(frozen=True)
class Rule:
    pattern: tuple[tuple[Symbol, ...], ...]
    produce: Callable[..., Iterable[Any]]


RULES: dict[Symbol, list[Rule]] = defaultdict(list)
"""By the last symbol of their pattern."""


def rule(*pattern: Symbol | tuple[Symbol, ...]) -> Callable[[Any], Any]:
    """The function gets a Match, then the value of each symbol, and yields what they can mean together."""
    options = tuple(each if isinstance(each, tuple) else (each,) for each in pattern)

    def register(produce: Any) -> Any:
        for symbol in options[-1]:
            RULES[symbol].append(Rule(options, produce))
        return produce

    return register


@dataclass(frozen=True, slots=True)
class Match:
    context: Any
    spans: tuple[Span, ...]

    def gap(self, before: int) -> list[str]:
        """The words that were passed over before one of the spans."""
        return self.context.words[self.spans[before - 1].end : self.spans[before].start]


@dataclass
class Chart:
    context: Any
    skips: Sequence[Span]
    """The runs of words that may be passed over, and at what cost."""
    ending: dict[tuple[int, Symbol], list[Span]] = field(default_factory=lambda: defaultdict(list))
    is_cut_short: bool = False

    def fill(self, leaves: Iterable[Span], length: int) -> None:
        self.gaps = self._gaps(length)
        order, seen = count(), set()
        kept: dict[Any, list[int]] = defaultdict(list)
        agenda = [(span.end, -span.start, span.cost, next(order), span) for span in leaves]
        heapq.heapify(agenda)
        while agenda:
            span = heapq.heappop(agenda)[-1]
            identity = (span.start, span.end, span.value)
            rivals = kept[span.start, span.end, span.symbol, getattr(span.value, "list", None)]
            if identity in seen or len(rivals) >= _BEAM or (rivals and span.cost > rivals[0] + _WIDTH):
                continue
            if len(seen) > _MOST_ITEMS:
                self.is_cut_short = True
                return
            seen.add(identity)
            rivals.append(span.cost)
            self.ending[span.end, span.symbol].append(span)
            for made in self._apply(span):
                heapq.heappush(agenda, (made.end, -made.start, made.cost, next(order), made))

    def whole(self, length: int, *symbols: Symbol) -> list[Span]:
        """The readings that account for every word."""
        return [
            Span(
                0,
                length,
                span.value,
                span.cost + before.cost + after.cost,
                before.asides + span.asides + after.asides,
                span.skipped | before.skipped | after.skipped,
            )
            for end, after in self.gaps[length].items()
            for symbol in symbols
            for span in self.ending[end, symbol]
            if (before := self.gaps[span.start].get(0))
        ]

    def _gaps(self, length: int) -> list[dict[int, Span]]:
        """For each place, the earlier ones from which nothing but words to pass over lead to it."""
        gaps = [{at: Span(at, at, "")} for at in range(length + 1)]
        for skip in sorted(self.skips, key=lambda span: span.end):
            for start, before in gaps[skip.start].items():
                gap = Span(
                    start,
                    skip.end,
                    "",
                    before.cost + skip.cost,
                    before.asides + skip.asides,
                    before.skipped | skip.skipped,
                )
                if start not in gaps[skip.end] or gap.cost < gaps[skip.end][start].cost:
                    gaps[skip.end][start] = gap
        return gaps

    def _apply(self, last: Span) -> Iterator[Span]:
        for each in RULES[last.symbol]:
            for spans, gaps in self._matches(each.pattern[:-1], (last,), ()):
                for made in each.produce(Match(self.context, spans), *(span.value for span in spans)):
                    value, extra = (made.value, made.cost) if isinstance(made, Costly) else (made, 0)
                    if value is not None:
                        cost = extra + sum(span.cost for span in (*spans, *gaps))
                        asides = tuple(aside for span in (*spans, *gaps) for aside in span.asides)
                        skipped = frozenset().union(*(span.skipped for span in (*spans, *gaps)))
                        yield Span(spans[0].start, last.end, value, cost, asides, skipped)

    def _matches(self, pattern: Any, spans: tuple[Span, ...], gaps: tuple[Span, ...]) -> Iterator[Any]:
        if not pattern:
            yield spans, gaps
            return
        for end, gap in self.gaps[spans[0].start].items():
            for symbol in pattern[-1]:
                for span in self.ending.get((end, symbol), ()):
                    yield from self._matches(pattern[:-1], (span, *spans), (gap, *gaps))
