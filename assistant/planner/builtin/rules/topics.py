"""Words that name a subject matter: by their meaning, or by the records that hold them."""

from functools import reduce
from operator import or_

from assistant.planner.builtin import likeness, words
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import Costly, Match, Meanings, rule
from assistant.planner.builtin.items import Cond, Noun, Rec, Subject, Text
from assistant.planner.builtin.tokens import split, word_of
from assistant.query import tree
from assistant.query.paths import hops
from assistant.register.access import visible
from assistant.register.column_types import DATE
from assistant.register.lists import List
from assistant.register.text import name_key
from assistant.search.thesaurus import has_a_figure
from assistant.search.words import has_words

_MOST_SYNONYMS = 4
_MOST_TITLES = 200
_GRAMMAR = frozenset({"they", "them", "their", "day", "month", "year", "each", "every"})
_TESTS = frozenset(words.load("concepts")["computing"])


@rule("about", Text)
def about(match: Match, text: Text) -> Meanings:
    context = match.context
    if match.end in context.unknown and not text.is_quoted:
        return
    cost = 4 * match.begins_with("prepositions")
    is_by_meaning = context.can_embed and not text.is_quoted and not context.says("literally")
    has_a_test = has_a_figure(text.text) or any(context.tags[at] & _TESTS for at in match.spans[1].places)
    if cost and not text.is_quoted and _is_an_idiom(match):
        return
    for list_ in context.lists:
        if cost and not text.is_quoted and _names_a_date(match, list_):
            continue
        if condition := _holding(context, list_, text.text, in_titles=False):
            # It stands in where the nearest records will not do, as when they are to be counted.
            yield Costly(Cond(list_, condition, follows=True), cost + is_by_meaning)
        is_a_rule = list_.name == "requirements"
        is_asked = list_ in {*context.named, context.previous_list}
        is_asked |= is_a_rule and context.catalog["frameworks"] in context.named
        if is_by_meaning and is_asked and (is_a_rule or (list_.name != "frameworks" and not has_a_test)):
            yield Costly(Cond(list_, tree.About(text.text), follows=True), cost)


def _is_an_idiom(match: Match) -> bool:
    """ "Going on leave", "on the day that was planned": a mere preposition is a cue only after a noun."""
    context, before = match.context, range(match.start + 1)
    has_a_head = any(noun.start in before for noun in context.nouns) or bool(context.previous)
    has_a_head = has_a_head or any("everything" in context.tags[at] for at in before)
    return not has_a_head or any(context.tags[at] & _GRAMMAR for at in match.spans[1].places)


def _names_a_date(match: Match, list_: List) -> bool:
    """Beside `Last Inspected`, "overdue for inspection" has no topic."""
    dates = filter(lambda column: column.heading, list_.columns_of(DATE))
    places = match.spans[1].places
    return not places[1:] and any(match.context.places.get(column) in places for column in dates)


@rule(Text)
def unannounced(match: Match, text: Text) -> Meanings:
    """Without "about", words are a topic only if titles have them: "DDoS incident"."""
    context, places = match.context, match.spans[0].places
    lists = context.lists
    if not text.is_quoted:
        has_grammar = any(context.words[at] in context.lexicon.words - context.lexicon.small for at in places)
        has_a_noun = any(noun.start in places for noun in context.plain_nouns)
        is_beside_a_noun = context.begins_a_noun(match.end) or context.follows_a_noun(match.start)
        if has_grammar or has_a_noun or not is_beside_a_noun:
            return
        lists = [list_ for list_ in lists if list_ in context.named]
    for list_ in lists:
        if condition := _holding(context, list_, text.text, in_titles=not text.is_quoted):
            yield Costly(Cond(list_, condition), 12)


@rule(("alike", "applies"), Rec)
def like_a_record(match: Match, rec: Rec) -> Meanings:
    """Which controls apply to this risk? A link would say so better, where the lists have one."""
    context = match.context
    for list_ in context.named & set(context.lists) if rec.is_one and context.can_embed else ():
        if match.tag == "alike" or not (list_ is rec.list or any(hop.to is rec.list for hop in hops(list_))):
            yield Cond(list_, tree.About(rec.references[0], like=rec.list.name), follows=True)


@rule(Noun, Cond)
def what_frameworks_say(match: Match, noun: Noun, cond: Cond) -> Meanings:
    if noun.list.name == "frameworks" and isinstance(cond.condition, tree.About):
        yield Subject(cond.list, predicate=(cond.condition,))


def _holding(context: Context, list_: List, text: str, in_titles: bool) -> tree.Condition | None:
    """None if no record has the words: they were probably no topic, and "none" would be a wrong answer."""
    if (list_, text, in_titles) not in context.topics:
        context.topics[list_, text, in_titles] = _look_up(context, list_, text, in_titles)
    return context.topics[list_, text, in_titles]


def _look_up(context: Context, list_: List, text: str, in_titles: bool) -> tree.Condition | None:
    said = [word for word in split(text) if word[0].isalnum() and word_of(word) not in context.lexicon.small]
    if not said or list_ not in context.filled:
        return None
    held = []
    for word in said:
        held.append([each for each in _spellings(word) if list_.name in _lists_with(context, each)])
        if not held[-1]:
            return None
    tests = (reduce(or_, (has_words(each, prefix=False) for each in found)) for found in held)
    records = visible(context.person, list_).filter(*tests)
    titles = records.values_list("title_key", flat=True)[:_MOST_TITLES]
    if not any(not in_titles or all(_has_one_of(title, found) for found in held) for title in titles):
        return None
    if any(found[1:] for found in held):
        return tree.all_of(*(tree.any_of(*map(tree.Words, found)) for found in held))
    return tree.Words(" ".join(found[0] for found in held))


def _lists_with(context: Context, word: str) -> set[str]:
    if word not in context.lists_with:
        records = visible(context.person, *context.lists).filter(has_words(word, prefix=False))
        context.lists_with[word] = set(records.order_by().values_list("list", flat=True).distinct())
    return context.lists_with[word]


def _has_one_of(title: str, spellings: list[str]) -> bool:
    return any(f" {name_key(word)[: max(4, len(word) - 3)]}" in f" {title}" for word in spellings)


def _spellings(word: str) -> list[str]:
    """The word, its translation, and what it is short for."""
    synonyms = likeness.synonyms(word)
    spelt_out = words.load("concepts")["abbreviations"].get(word_of(word))
    others = [*(synonyms if len(synonyms) <= _MOST_SYNONYMS else ()), spelt_out]
    return list(dict.fromkeys(filter(None, [word, *others])))
