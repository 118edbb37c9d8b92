"""What one pass of the chart starts from: the spans of the lists that the question can be about."""

import re
from collections.abc import Iterator
from dataclasses import replace

from assistant.planner.builtin import words
from assistant.planner.builtin.columns import ROLES
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.items import (
    Col,
    Cond,
    Noun,
    Rec,
    Subject,
    Text,
    Val,
)
from assistant.planner.builtin.lexicon import GLUE, RELATING
from assistant.planner.builtin.spans.all import Spans, places_of
from assistant.planner.builtin.tokens import key_of
from assistant.query import tree
from assistant.query.paths import hops
from assistant.register.lists import List

_LONGEST_TOPIC = 16
_A_TOPICS_WORD = 14
_A_DOUBTFUL_NOUN = 3 * WORD + 2
_ALSO_VALUES = ("ascending", "descending", "by_month", "by_quarter", "by_year")
"""A trend that is `Increasing` comes before an order, and a frequency that is `Monthly` before a grouping."""
_SECTION = re.compile(r"[A-Za-z]{1,2}[.-]\d{1,2}|[A-Z]{2}")


def leaves_of(spans: Spans, skips: list[Span], widely: bool) -> list[Span]:
    """`widely` also tries each word as a part of a title or as a topic, and lists that are not named."""
    context = spans.context
    named = [
        *(_unless_a_question(spans, span) for span in spans.names),
        *_in_part(spans, widely),
        *_on_the_page(spans),
        *_sections(spans),
    ]
    context.is_wide, context.lists = widely, _lists(spans, named, widely)
    context.lists_with.clear()
    own = [span for span in named if span.value.list in context.lists]
    idle = places_of(skips)
    context.opening = next(at for at in range(len(context.tokens) + 1) if at not in idle)
    _note_names(spans, own)
    # With nothing to take it out of, "take out" is only a verb.
    has_a_value = any(isinstance(span.value, Val) for span in own)
    has_a_whole = context.previous or context.nouns or has_a_value or spans.tagged("everything", "everywhere")
    unused = (GLUE, RELATING) if has_a_whole else (GLUE, RELATING, "except")
    values = {span.places for span in own if isinstance(span.value, Val) and span.cost == WORD}
    operators = [
        replace(span, cost=span.cost + 6 * (span.places in values and span.value in _ALSO_VALUES))
        for span in spans.operators
        if span.value not in unused
    ]
    topics = _topics(spans) if widely else ()
    return [*operators, *own, *spans.figures, *_quotations(context), *topics, *_pronouns(spans)]


def _unless_a_question(spans: Spans, name: Span) -> Span:
    """A record that is titled "Open risks" does not capture that question."""
    if not isinstance(name.value, Rec):
        return name
    inner = [span for span in (*spans.names, *spans.operators) if span.is_inside(name)]
    is_a_question = any(isinstance(span.value, Noun) for span in inner) and places_of(inner) >= set(
        name.places
    )
    extra = 2 * WORD * len(name.places) * is_a_question
    return replace(name, cost=name.cost + extra, floor=name.floor + extra)


def _in_part(spans: Spans, widely: bool) -> list[Span]:
    context = spans.context
    content = [at for at, word in enumerate(context.words) if word not in context.lexicon.words]
    found = spans.named_in_part(content) if widely else spans.in_part
    nouns = {span.places for span in spans.names if isinstance(span.value, Noun) and span.cost <= WORD + 2}
    return [span for span in found if not any(set(span.places) <= set(noun) for noun in nouns)]


def _lists(spans: Spans, named: list[Span], widely: bool) -> list[List]:
    context = spans.context
    headed = {span.value.list for span in named if isinstance(span.value, Noun | Rec)} | {
        context.previous_list
    }
    whole = [span for span in named if isinstance(span.value, Val | Col) and span.cost == WORD]
    nouns = [span for span in named if isinstance(span.value, Noun)]
    around = (span for span in whole if any(noun.is_inside(span) for noun in nouns))
    headed |= {
        span.value.list for span in around if isinstance(span.value, Col) and not span.value.column.declared
    }
    nouns = [span for span in nouns if span.cost <= WORD + 2 or not any(map(span.is_inside, whole))]
    has_a_noun = any(span.value.list in context.filled and span.cost < _A_DOUBTFUL_NOUN for span in nouns)
    if not has_a_noun or spans.tagged("everything"):
        headed |= set(context.filled)
    elif widely:
        ways = [hop for list_ in headed if list_ for hop in hops(list_) if hop.link.key != "scope"]
        headed |= {hop.to for hop in ways if hop.to in context.filled}
    if spans.tagged("compliance"):
        headed.add(context.catalog["requirements"])
    return [list_ for list_ in context.catalog.values() if list_ in headed]


def _note_names(spans: Spans, own: list[Span]) -> None:
    """For the rules that look beyond their own words."""
    context = spans.context
    nouns = [span for span in own if isinstance(span.value, Noun)]
    likely = [span for span in nouns if span.cost <= WORD + 5]
    outer = [noun for noun in likely if not any(map(noun.is_inside, (*own, *spans.operators)))]
    context.nouns = [span.places for span in nouns]
    context.plain_nouns = [span.places for span in outer if span.cost <= WORD + 2]
    context.named = {span.value.list for span in outer}

    cheapest_last = sorted((s for s in own if isinstance(s.value, Col)), key=lambda s: (-s.cost, -s.start))
    context.places = {link: span.start for span in likely for link in span.value.list.incoming}
    context.places |= {span.value.column: span.start for span in cheapest_last}
    roles = (list_.role(ROLES[span.value]) for span in spans.tagged(*ROLES) for list_ in context.lists)
    as_nouns = {span.places for span in likely}
    context.columns = dict.fromkeys(filter(None, roles), WORD + 2)
    context.columns |= {span.value.column: span.cost for span in cheapest_last if span.places not in as_nouns}
    for span in spans.operators:
        context.tags[span.start].add(span.value)


def _on_the_page(spans: Spans) -> Iterator[Span]:
    context, page = spans.context, spans.context.record
    if not page or page.kind not in context.catalog:
        return
    for span in spans.tagged("this", "they", "their"):
        nouns = {s.value.list.name for s in spans.names if isinstance(s.value, Noun) and s.start == span.end}
        is_of_another_list = span.value == "this" and nouns and page.kind not in nouns
        if not context.has_at("plural_pronouns", span.start) and not is_of_another_list:
            yield Span(span.start, span.end, Rec(context.catalog[page.kind], (page.reference,)), WORD - 4)


def _pronouns(spans: Spans) -> Iterator[Span]:
    if previous := spans.context.previous_list:
        yield from (
            Span(s.start, s.end, Subject(previous, head="them"), WORD) for s in spans.tagged("them", "they")
        )


def _sections(spans: Spans) -> Iterator[Span]:
    """A function of the NIST framework, or the beginning of requirements' numbers: `A.8`."""
    context, requirements = spans.context, spans.context.catalog["requirements"]
    functions = {
        key_of(name): code for code, names in words.load("concepts")["sections"].items() for name in names
    }
    for at, token in enumerate(context.tokens) if requirements in context.filled else ():
        code = token.text if _SECTION.fullmatch(token.text) else functions.get(token.key)
        if code and spans.records.filter(list="requirements", values__number__istartswith=code).exists():
            yield Span(
                at, at + 1, Cond.on(requirements.columns["number"], tree.Starts("number", code)), WORD + 6
            )


def _quotations(context: Context) -> Iterator[Span]:
    for quote in {token.quote for token in context.tokens} - {None}:
        run = [at for at, token in enumerate(context.tokens) if token.quote == quote]
        text = Text(context.typed(run[0], run[-1] + 1), is_quoted=True)
        yield Span(run[0], run[-1] + 1, text, 2 * WORD, floor=2 * WORD)


def _topics(spans: Spans) -> Iterator[Span]:
    grammar = places_of((*spans.operators, *spans.figures))
    content = [at for at, is_passable in enumerate(spans.passable) if not is_passable]
    names = [span for span in spans.names if isinstance(span.value, Val) and spans.is_a_proper_name(span)]
    for first, start in enumerate(content):
        for count, last in enumerate(content[first:], start=1):
            if any(start <= name.start and name.end <= last + 1 for name in names):
                break
            if last - start < _LONGEST_TOPIC and not grammar.issuperset(range(start, last + 1)):
                cost = 2 * WORD + _A_TOPICS_WORD * count
                yield Span(start, last + 1, Text(spans.context.typed(start, last + 1)), cost, floor=cost)
