"""Applies every rule to every run of words until nothing is new, so the order of rules does not matter."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import Costly, Span, Symbol, rules_with
from assistant.register.lists import Column

_MOST_MATCHES = 20_000
"""A question that needs more is declined. It keeps the longest one under a second."""
_BEAM, _WIDTH = 14, 36
"""How many meanings of one sort and list a run of words keeps, and how much dearer than its best."""

Spans = tuple[Span, ...]


class Chart:
    def __init__(self, context: Context, leaves: Sequence[Span], skips: Sequence[Span]):
        """`skips` are the runs of words that may be passed over, and at what cost."""
        self.context, self.length = context, len(context.tokens)
        self.ending: dict[tuple[int, Symbol], list[Span]] = defaultdict(list)
        self.gaps, self.matches = self._gaps(skips), 0
        self.rules = rules_with(frozenset(span.value for span in leaves if isinstance(span.value, str)))
        self._fill(leaves)

    def whole(self, *symbols: Symbol) -> list[Span]:
        """The readings that account for every word."""
        return [
            _joined(0, self.length, span.value, (before, span, after))
            for end, after in self.gaps[self.length].items()
            for symbol in symbols
            for span in self.ending[end, symbol]
            if (before := self.gaps[span.start].get(0))
        ]

    def _fill(self, leaves: Iterable[Span]) -> None:
        order = count()
        seen: set[object] = set()
        kept: dict[object, list[int]] = defaultdict(list)
        agenda = [(span.end, -span.start, span.cost, next(order), span) for span in leaves]
        heapq.heapify(agenda)
        while agenda:
            span = heapq.heappop(agenda)[-1]
            identity = (span.start, span.end, span.value, span.echoes)
            rivals = kept[span.start, span.end, span.symbol, getattr(span.value, "list", None)]
            if len(rivals) >= _BEAM or (rivals and span.cost > rivals[0] + _WIDTH) or identity in seen:
                continue
            if self.matches > _MOST_MATCHES:  # A better reading may be among those not reached.
                self.ending.clear()
                return
            seen.add(identity)
            rivals.append(span.cost)
            self.ending[span.end, span.symbol].append(span)
            for made in self._apply(span):
                heapq.heappush(agenda, (made.end, -made.start, made.cost, next(order), made))

    def _gaps(self, skips: Sequence[Span]) -> list[dict[int, Span]]:
        """For each place, the earlier ones from which nothing but words to pass over lead to it."""
        gaps = [{at: Span(at, at, "", floor=0)} for at in range(self.length + 1)]
        for skip in sorted(skips, key=lambda span: span.end):
            for start, before in gaps[skip.start].items():
                gap = _joined(start, skip.end, "", (before, skip))
                if start not in gaps[skip.end] or gap.cost < gaps[skip.end][start].cost:
                    gaps[skip.end][start] = gap
        return gaps

    def _apply(self, last: Span) -> Iterator[Span]:
        for rule in self.rules.get(last.symbol, ()):
            for spans, gaps in self._matches(rule.pattern[:-1], (last,), ()):
                self.matches += 1
                for made in rule.apply(self.context, spans):
                    value, extra = (made.value, made.cost) if isinstance(made, Costly) else (made, 0)
                    if value is not None:
                        yield _joined(spans[0].start, last.end, value, spans + gaps, extra)

    def _matches(
        self, pattern: Sequence[Sequence[Symbol]], spans: Spans, gaps: Spans
    ) -> Iterator[tuple[Spans, Spans]]:
        if not pattern:
            yield spans, gaps
            return
        for end, gap in self.gaps[spans[0].start].items():
            for symbol in pattern[-1]:
                for span in self.ending.get((end, symbol), ()):
                    yield from self._matches(pattern[:-1], (span, *spans), (gap, *gaps))


def _joined(start: int, end: int, value: object, parts: Spans, extra: int = 0) -> Span:
    cost, floor, skips_a_verb = extra, 0, False
    asides: tuple[str, ...] = ()
    echoes: tuple[frozenset[Column], ...] = ()
    for part in parts:
        echoes += part.echoes
        cost += part.cost
        floor += part.floor
        asides += part.asides
        skips_a_verb |= part.skips_a_verb
    return Span(start, end, value, cost, floor, asides, skips_a_verb, echoes)
