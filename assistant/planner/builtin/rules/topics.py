"""Words that name a subject matter: by meaning for requirements, and else by the records that hold them."""

from collections.abc import Iterator
from typing import Any

from assistant.planner.builtin import likeness, words
from assistant.planner.builtin.chart import Costly, Match, rule
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Cond, Noun, Subject, Text
from assistant.planner.builtin.lexicon import GLUE
from assistant.planner.builtin.tokens import split, word_of
from assistant.query import tree
from assistant.query.inflections import has_words
from assistant.register.access import visible
from assistant.register.lists import List
from assistant.register.text import name_key

_WEAK_MARKERS = ("on", "for", "sur")


@rule("about", Text)
def about(match: Match, _about: str, text: Text) -> Iterator[Any]:
    context = match.context
    is_weak = context.words[match.spans[0].start] in _WEAK_MARKERS
    if not context.ends_a_topic(match.spans[1].end) and not text.is_quoted:
        return
    for list_ in context.lists:
        is_asked = context.names_a(list_) or context.names_a(context.catalog["frameworks"])
        if list_.name == "requirements" and context.can_embed and not text.is_quoted and is_asked:
            yield Costly(Cond(list_, tree.About(text.text), follows=True), 4 * is_weak)
        elif condition := context.remembered(_holding, list_, text.text, False):
            yield Costly(Cond(list_, condition, follows=True), 4 * is_weak)


@rule(Text)
def unannounced(match: Match, text: Text) -> Iterator[Any]:
    """Without "about", words are a topic only if titles have them: "DDoS incident"."""
    context, span = match.context, match.spans[0]
    if text.is_quoted or not any(
        word in context.lexicon.words
        and GLUE not in context.lexicon.tags.get((word,), ())
        and word not in context.small
        for word in context.words[span.start : span.end]
    ):
        is_beside_a_noun = context.begins_a_noun(span.end) or context.follows_a_noun(span.start)
        for list_ in context.lists if text.is_quoted or is_beside_a_noun else ():
            if not text.is_quoted and (
                not context.names_a(list_)
                or any(span.start <= noun.start < span.end for noun in context.plain_nouns)
            ):
                continue
            if condition := context.remembered(_holding, list_, text.text, not text.is_quoted):
                yield Costly(Cond(list_, condition), 12)


@rule(Noun, Text)
def what_a_requirement_does(match: Match, noun: Noun, text: Text) -> Iterator[Any]:
    """Which control stops one person from approving their own payment?"""
    context, span = match.context, match.spans[1]
    is_long = span.end - span.start > 4 and span.end >= len(context.words)
    if noun.list.name == "requirements" and noun.is_singular and context.can_embed and is_long:
        yield Costly(Subject(noun.list, predicate=(tree.About(text.text),)), 20)


@rule(Noun, Cond)
def what_frameworks_say(match: Match, noun: Noun, cond: Cond) -> Iterator[Any]:
    if noun.list.name == "frameworks" and isinstance(cond.condition, tree.About):
        yield Subject(cond.list, predicate=(cond.condition,))


def _holding(context: Context, list_: List, text: str, in_titles: bool) -> tree.Condition | None:
    """None if no record has the words: they were probably no topic, and "none" would be a wrong answer."""
    records = visible(context.person, list_)
    said = [word for word in split(text) if word[0].isalnum() and word_of(word) not in context.small]
    if not said or list_ not in context.filled:
        return None
    options = [_spellings(word) for word in said]
    for spellings in options:
        tests = [has_words(each, prefix=False) for each in spellings]
        held = [each for each, test in zip(spellings, tests, strict=True) if records.filter(test).exists()]
        if not held:
            return None
        spellings[:] = held
    condition = tree.Words(" ".join(each[0] for each in options))
    if any(each[1:] for each in options):
        condition = tree.all_of(*(tree.any_of(*map(tree.Words, each)) for each in options))  # type: ignore[assignment]
    for spellings in options:
        records = records.filter(has_any(spellings))
    titles = records.values_list("title_key", flat=True)[:200]
    beginnings = [[name_key(word)[: max(4, len(word) - 3)] for word in each] for each in options]
    is_held = any(
        all(any(f" {b}" in f" {title}" for b in each) for each in beginnings) or not in_titles
        for title in titles
    )
    return condition if is_held else None


def has_any(spellings: list[str]) -> Any:
    first, *others = (has_words(each, prefix=False) for each in spellings)
    for other in others:
        first |= other
    return first


def _spellings(word: str) -> list[str]:
    """The word, its translation, and what it is short for."""
    spelt_out = words.load("concepts")["abbreviations"].get(word_of(word))
    others = likeness.synonyms(word)
    return list(
        dict.fromkeys([word, *(others if len(others) <= 4 else ()), *([spelt_out] if spelt_out else [])])
    )
