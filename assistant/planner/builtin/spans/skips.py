"""The runs of words that a reading may pass over, and what each costs it."""

import re
from collections.abc import Iterator

from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.items import (
    Col,
    Noun,
    Rec,
    Val,
)
from assistant.planner.builtin.lexicon import GLUE, RELATING
from assistant.planner.builtin.spans.all import Spans
from assistant.query.names import ME
from assistant.register.column_types import PERSON

_VERB, _PRONOUN, _CLAUSE = 24, 16, 40
_ENDS_A_CLAUSE = re.compile(r"[.?!(]| - ")


def skips_of(spans: Spans) -> list[Span]:
    headings = {span.places for span in spans.names if isinstance(span.value, Col) and span.cost == WORD}
    pronouns = (span for span in spans.tagged("them", "they", "their") if _is_idle(spans, span))
    return [
        *(Span(s.start, s.end, GLUE, _VERB * (s.places in headings), floor=0) for s in spans.tagged(GLUE)),
        *(Span(s.start, s.end, RELATING, _VERB, floor=0, skips_a_verb=True) for s in spans.verbs),
        *(Span(s.start, s.end, GLUE, _PRONOUN, floor=WORD) for s in pronouns),
        *_asides(spans),
    ]


def _is_idle(spans: Spans, pronoun: Span) -> bool:
    """It stands for something that the question itself names."""
    context = spans.context
    named = [span for span in (*spans.names, *spans.in_part) if isinstance(span.value, Noun | Rec)]
    people = [
        span for span in spans.names if isinstance(span.value, Val) and span.value.column.type is PERSON
    ]
    before = {span.end for span in named + people if span.end <= pronoun.start}
    if context.follows_a_hyphen(pronoun.start):
        return bool(before) or not context.previous
    if context.previous:
        return len(before) > (pronoun.value == "they")
    if context.words[pronoun.start] == "one":  # It may be a number.
        return False
    looks_ahead = pronoun.value != "their" and not context.has_at("plural_pronouns", pronoun.start)
    return bool(before) or (looks_ahead and any(span.start >= pronoun.end for span in named))


def _asides(spans: Spans) -> Iterator[Span]:
    """A clause in which the asker only says why they ask. It names nothing, and the answer tells of it."""
    context, tokens = spans.context, spans.context.tokens
    breaks = [
        at
        for at in range(1, len(tokens))
        if tokens[at - 1].text in ",:;"
        or _ENDS_A_CLAUSE.search(context.text[tokens[at - 1].end : tokens[at].start])
    ]
    telling = [span for span in spans.names if span.cost <= WORD + 3 and not _is_idle_in_an_aside(span.value)]
    starts = {span.start for span in (*telling, *spans.tagged("not", "except", "only", "overdue", "open"))}
    for start, end in zip([0, *breaks], [*breaks, len(tokens)], strict=True) if breaks else ():
        typed = context.typed(start, end)
        is_bare = starts.isdisjoint(range(start, end)) and not any(map(str.isdigit, typed))
        if is_bare and context.has("asides", context.words[start:end]):
            yield Span(start, end, GLUE, _CLAUSE, floor=_CLAUSE, asides=(typed.strip(",:; "),))


def _is_idle_in_an_aside(item: object) -> bool:
    return isinstance(item, Col) or (isinstance(item, Val) and item.values == (ME,))
