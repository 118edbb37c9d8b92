"""The runs of words that a reading may pass over, and what each costs it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from assistant.planner.builtin import columns
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.items import (
    Col,
    Noun,
    Rec,
    Val,
)
from assistant.planner.builtin.lexicon import GLUE, PARTICIPLES, RELATING
from assistant.planner.builtin.spans.all import Spans, places_of
from assistant.planner.builtin.spelling import is_real_word
from assistant.query.names import ME
from assistant.register.column_types import NUMBER, PERSON
from assistant.register.lists import Column
from assistant.search.thesaurus import terms_of

_VERB, _PRONOUN, _CLAUSE, _ECHO = 24, 16, 40, 14
_LONGEST_ASKER = 4
_NO_ASIDE = ("not", "except", "only", "overdue", "open", "how_much", "sum")
_ENDS_A_CLAUSE = re.compile(r"[.?!(]| - ")


def skips_of(spans: Spans) -> list[Span]:
    headings = {span.places for span in spans.names if isinstance(span.value, Col) and span.cost == WORD}
    headings |= {
        s.places for s in spans.names if isinstance(s.value, Val) and s.cost <= WORD + 3 and s.places[1:]
    }
    headings |= {s.places for s in spans.names if isinstance(s.value, Noun) and s.cost <= WORD + 2}  # cases
    small_values = (s for s in spans.names if isinstance(s.value, Val) and s.cost == WORD and s.places[1:])
    headings |= {
        range(s.end - 1, s.end) for s in small_values if all(spans.passable[s.start : s.end])
    }  # À faire
    pronouns = (span for span in spans.tagged("them", "they", "their") if _is_idle(spans, span))
    verbs = (span for span in spans.verbs if _only_relates(spans, span))
    return [
        *(Span(s.start, s.end, GLUE, _VERB * (s.places in headings), floor=0) for s in spans.tagged(GLUE)),
        *(_passed_over(spans, verb) for verb in verbs),
        *_echoes(spans),
        *(Span(s.start, s.end, GLUE, _PRONOUN, floor=WORD) for s in pronouns),
        *_asides(spans),
    ]


def _passed_over(spans: Spans, verb: Span) -> Span:
    """In "quel associé", a word that could be a verb is a heading."""
    is_asked_for = any(span.end == verb.start for span in spans.tagged("which")) and any(
        isinstance(span.value, Col) and (span.places, span.cost) == (verb.places, WORD)
        for span in spans.names
    )
    cost = _VERB * (1 + is_asked_for)
    return Span(verb.start, verb.end, RELATING, cost, WORD, (), True, _of_spending(spans, verb))


def _of_spending(spans: Spans, verb: Span) -> tuple[frozenset[Column], ...]:
    """ "What do we spend?" is about money, so it is no count of records."""
    if not spans.context.has_at("spending", verb.start):
        return ()
    numbers = (column for list_ in spans.context.filled for column in list_.columns_of(NUMBER))
    return (frozenset(numbers),)


def _echoes(spans: Spans) -> Iterator[Span]:
    """The rest of a heading, said apart: "the costliest finding to fix", where it is `Cost to Fix`."""
    context = spans.context
    parts = defaultdict(set)
    for span in spans.names:
        if isinstance(span.value, Col) and span.value.is_loose and len(span.places) == 1:
            column = span.value.column
            is_a_participle = context.tokens[span.start].text.lower().endswith(PARTICIPLES)
            is_named_elsewhere = any(
                isinstance(other.value, Col)
                and other.value.column is column
                and span.start not in other.places
                for other in spans.names
            )
            is_meant = is_named_elsewhere or (
                columns.is_money(column) and spans.tagged("dearest", "cheapest")
            )
            if column.type is NUMBER and column.heading and is_meant and not is_a_participle:
                parts[span.start].add(column)
    amounts = {
        s.value.column for s in spans.names if isinstance(s.value, Col) and columns.is_money(s.value.column)
    }
    for at in (at for at in range(len(context.words)) if amounts and context.has_at("money", at)):
        parts[at] |= amounts
    operators = places_of(span for span in spans.operators if span.value not in (GLUE, RELATING, "generic"))
    for at in parts.keys() - operators:
        yield Span(at, at + 1, GLUE, _ECHO, floor=WORD, echoes=(frozenset(parts[at]),))


def _only_relates(spans: Spans, verb: Span) -> bool:
    """Not the "conduct" of "conduct risks", nor the "used" of "used to"."""
    if verb.start in places_of(spans.tagged("untold")):
        return False
    context = spans.context
    if _is_a_noun(spans, verb) or _adds_up(spans, verb):
        return False
    is_last = verb.end == len(context.words) and context.words[-1].endswith("s")
    if is_last and any(span.end == verb.start for span in spans.tagged("unowned", "expired", "alive")):
        return False  # orphan accounts
    nouns = [span for span in (*spans.names, *spans.in_part) if isinstance(span.value, Noun | Rec)]
    qualifies_a_noun = any(span.start == verb.end and isinstance(span.value, Noun) for span in nouns)
    has_a_subject = any(
        span.end <= verb.start for span in (*nouns, *spans.tagged("who", "them", "they", "me"))
    )
    return (
        has_a_subject
        or not qualifies_a_noun
        or len(verb.places) > 1
        or bool(context.previous)
        or spans.context.has("us", spans.context.words[: verb.start])
    )


def _is_a_noun(spans: Spans, verb: Span) -> bool:
    """A fall, how many falls, where `Fall` is a value."""
    context = spans.context
    is_a_name = any((span.places, span.cost) == (verb.places, WORD) for span in spans.names)
    is_counted = any(span.end == verb.start for span in spans.tagged("count", "most", "fewest"))
    has_an_article = context.has_at("indefinite", verb.start - 1)
    return is_a_name and context.language == "en" and (is_counted or has_an_article)


def _adds_up(spans: Spans, verb: Span) -> bool:
    """Cumulent plus de 500 €."""
    is_a_sum = any(span.places == verb.places for span in spans.tagged("sum"))
    bounds = spans.tagged("above", "below", "at_least", "at_most")
    return is_a_sum and any(span.start == verb.end for span in bounds)


def _is_idle(spans: Spans, pronoun: Span) -> bool:
    """It stands for something that the question itself names."""
    context = spans.context
    named = [span for span in (*spans.names, *spans.in_part) if isinstance(span.value, Noun | Rec)]
    people = [
        span
        for span in spans.names
        if isinstance(span.value, Val | Col) and span.value.column.type is PERSON
        if isinstance(span.value, Val) or any(each.end == span.start for each in spans.tagged("each"))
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
    starts = {span.start for span in (*telling, *spans.tagged(*_NO_ASIDE))}
    for span in spans.tagged("asked_by"):  # Whoever wants to know is no condition.
        if 0 < span.start <= _LONGEST_ASKER:
            yield _aside(context, range(span.start))
    tests = starts - {span.start for span in telling if isinstance(span.value, Noun)}
    yield from (_aside(context, run) for run in _audiences(spans) if tests.isdisjoint(run))
    for clause in _clauses(spans):
        has_figures = any(map(str.isdigit, context.typed(clause.start, clause.stop)))
        is_about_the_asker = context.has("asides", context.words[clause.start : clause.stop])
        is_idle = is_about_the_asker or _is_a_remark(spans, clause)
        runs = [clause] if is_idle and not has_figures else []
        for run in (*runs, *_around_a_name(spans, clause)):
            if run and starts.isdisjoint(run):
                yield _aside(context, run)


def _audiences(spans: Spans) -> Iterator[range]:
    """ "…for the audit committee", at the end of a question."""
    context, end = spans.context, len(spans.context.words)
    for start in range(max(end - _LONGEST_ASKER - 1, 1), end - 2):
        is_for = context.has_at("purposes", start) and spans.passable[start + 1]
        if is_for and context.has("audiences", context.words[start:]):
            yield range(start, end)


def _is_a_remark(spans: Spans, clause: range) -> bool:
    """ "Hang on, is it…", "nice, can you…": everyday words, before a question that is whole without them."""
    context, after = spans.context, clause.stop
    after += any(span.start == after for span in spans.tagged("and"))
    openers = spans.tagged("which", "count", "request", "who", "only")
    opens_a_question = any(span.start == after for span in openers) or context.has_at("yes_or_no", after)
    names = (*spans.names, *(span for span in spans.in_part if not getattr(span.value, "is_vague", False)))
    typed = context.typed(clause.start, clause.stop)
    return (
        clause.start == 0
        and opens_a_question
        and not context.has_at("prepositions", 0)
        and not any(span.start in clause and span.cost <= WORD + 8 for span in names)
        and not any(term.subjects for term in terms_of(typed))
        and all(is_real_word(word) for word in context.words[:after] if word.isalpha() and len(word) > 3)
        and not any(token.text[0].isupper() and token.text[1:] for token in context.tokens[1 : clause.stop])
    )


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
    openers = spans.tagged("which", "who", "count", "how_much", "when", "where")
    if any(span.start == 0 for span in openers) or spans.context.has_at("yes_or_no", 0):
        return  # The clause is the question itself.
    for span in spans.names:
        is_a_person = isinstance(span.value, Val) and span.value.column.type is PERSON
        is_a_name = len(span.places) > 1 or (span.start and spans.context.tokens[span.start].text.istitle())
        if (is_a_person or isinstance(span.value, Rec)) and span.end <= clause.stop and is_a_name:
            yield from (range(span.start), range(span.end, clause.stop))


def _is_idle_in_an_aside(item: object) -> bool:
    return isinstance(item, Col) or (isinstance(item, Val) and item.values == (ME,))
