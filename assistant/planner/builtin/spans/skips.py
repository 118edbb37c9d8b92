"""The runs of words that a reading may pass over, and what each costs it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.items import (
    Col,
    Noun,
    Rec,
    Val,
)
from assistant.planner.builtin.lexicon import GLUE, RELATING
from assistant.planner.builtin.spans.all import Spans, places_of
from assistant.query.names import ME
from assistant.register.column_types import PERSON

_VERB, _PRONOUN, _CLAUSE = 24, 16, 40
_LONGEST_ASKER = 4
_ENDS_A_CLAUSE = re.compile(r"[.?!(]| - ")


def skips_of(spans: Spans) -> list[Span]:
    headings = {span.places for span in spans.names if isinstance(span.value, Col) and span.cost == WORD}
    pronouns = (span for span in spans.tagged("them", "they", "their") if _is_idle(spans, span))
    verbs = (span for span in spans.verbs if _only_relates(spans, span))
    return [
        *(Span(s.start, s.end, GLUE, _VERB * (s.places in headings), floor=0) for s in spans.tagged(GLUE)),
        *(Span(s.start, s.end, RELATING, _VERB, floor=WORD, skips_a_verb=True) for s in verbs),
        *(Span(s.start, s.end, GLUE, _PRONOUN, floor=WORD) for s in pronouns),
        *_asides(spans),
    ]


def _only_relates(spans: Spans, verb: Span) -> bool:
    """Not the "conduct" of "conduct risks", nor the "used" of "used to"."""
    if verb.start in places_of(spans.tagged("untold")):
        return False
    nouns = [span for span in (*spans.names, *spans.in_part) if isinstance(span.value, Noun | Rec)]
    qualifies_a_noun = any(span.start == verb.end and isinstance(span.value, Noun) for span in nouns)
    has_a_subject = any(
        span.end <= verb.start for span in (*nouns, *spans.tagged("who", "them", "they", "me"))
    )
    return has_a_subject or not qualifies_a_noun or spans.context.has("us", spans.context.words[: verb.start])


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
    """Words in which the asker only says why they ask. They name nothing, and the answer tells of them."""
    context = spans.context
    telling = [span for span in spans.names if span.cost <= WORD + 3 and not _is_idle_in_an_aside(span.value)]
    starts = {span.start for span in (*telling, *spans.tagged("not", "except", "only", "overdue", "open"))}
    for span in spans.tagged("asked_by"):  # Whoever wants to know is no condition.
        if 0 < span.start <= _LONGEST_ASKER:
            yield _aside(context, range(span.start))
    for clause in _clauses(spans):
        has_figures = any(map(str.isdigit, context.typed(clause.start, clause.stop)))
        is_about_the_asker = context.has("asides", context.words[clause.start : clause.stop])
        runs = [clause] if is_about_the_asker and not has_figures else []
        for run in (*runs, *_around_a_name(spans, clause)):
            if run and starts.isdisjoint(run):
                yield _aside(context, run)


def _aside(context: Context, run: range) -> Span:
    typed = context.typed(run.start, run.stop).strip(",:; ")
    return Span(run.start, run.stop, GLUE, _CLAUSE, floor=_CLAUSE, asides=(typed,))


def _clauses(spans: Spans) -> list[range]:
    """None if there is only one. "I need" begins another."""
    text, tokens = spans.context.text, spans.context.tokens
    breaks = {span.start for span in spans.tagged("request")} - {0}
    for at in range(1, len(tokens)):
        if tokens[at - 1].text in ",:;" or _ENDS_A_CLAUSE.search(text[tokens[at - 1].end : tokens[at].start]):
            breaks.add(at)
    return [range(*ends) for ends in pairwise([0, *sorted(breaks), len(tokens)])] if breaks else []


def _around_a_name(spans: Spans, clause: range) -> Iterator[range]:
    """Marc is off sick: which risks are his?"""
    if clause.start or not any(span.start > clause.stop for span in spans.tagged("them", "they", "their")):
        return
    for span in spans.names:
        is_a_person = isinstance(span.value, Val) and span.value.column.type is PERSON
        if (is_a_person or isinstance(span.value, Rec)) and span.end <= clause.stop and len(span.places) > 1:
            yield from (range(span.start), range(span.end, clause.stop))


def _is_idle_in_an_aside(item: object) -> bool:
    return isinstance(item, Col) or (isinstance(item, Val) and item.values == (ME,))
