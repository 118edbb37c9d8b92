"""Words that name a subject matter: by meaning for requirements, and else by the records that hold them."""

from functools import reduce
from operator import or_

from assistant.planner.builtin import likeness, words
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import Costly, Match, Meanings, rule
from assistant.planner.builtin.items import Cond, Noun, Subject, Text
from assistant.planner.builtin.spelling import is_real_word
from assistant.planner.builtin.tokens import split, word_of
from assistant.query import tree
from assistant.register.access import visible
from assistant.register.lists import List
from assistant.register.text import name_key
from assistant.search.words import has_words

_MOST_SYNONYMS = 4
_MOST_TITLES = 200
_LONGEST_TOPIC_ALONE = 5


@rule("about", Text)
def about(match: Match, text: Text) -> Meanings:
    context = match.context
    if match.end in context.unknown and not text.is_quoted:
        return
    cost = 4 * match.begins_with("prepositions")
    for list_ in context.lists:
        is_asked = context.named & {list_, context.catalog["frameworks"]}
        if list_.name == "requirements" and context.can_embed and not text.is_quoted and is_asked:
            yield Costly(Cond(list_, tree.About(text.text), follows=True), cost)
        elif condition := _holding(context, list_, text.text, in_titles=False):
            yield Costly(Cond(list_, condition, follows=True), cost)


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


@rule(Noun, Text)
def what_a_requirement_does(match: Match, noun: Noun, text: Text) -> Meanings:
    """Which control stops one person from approving their own payment?"""
    is_long = len(match.spans[1].places) > 4 and match.end == len(match.context.words)
    if noun.list.name == "requirements" and noun.is_singular and match.context.can_embed and is_long:
        yield Costly(Subject(noun.list, predicate=(tree.About(text.text),)), 20)


@rule(Text)
def topic_alone(match: Match, text: Text) -> Meanings:
    """Séparation des tâches: a few real words, none of which is grammar or the name of a list."""
    context, requirements = match.context, match.context.catalog["requirements"]
    is_all = match.opens_the_question and match.end == len(context.words) <= _LONGEST_TOPIC_ALONE
    has_grammar = any(word in context.lexicon.words - context.lexicon.small for word in context.words)
    if not is_all or has_grammar or context.nouns or context.previous or not context.can_embed:
        return
    if requirements in context.filled and all(map(is_real_word, split(text.text))):
        yield Costly(Subject(requirements, predicate=(tree.About(text.text),)), 20)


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
