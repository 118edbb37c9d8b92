"""The free words of a question that name a subject matter: "controls about leaving a cloud service"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, takewhile

from assistant.planner.builtin.meaning import Meaning, Phrase
from assistant.planner.builtin.name_keys import name_word
from assistant.planner.builtin.roles import Role

_COMPARISONS = (Role.ABOVE, Role.BELOW, Role.AT_LEAST, Role.AT_MOST)
_OF = ("de", "du", "des", "d", "en", "contre")
_JOINTS = (Role.ARTICLE, Role.PREPOSITION, Role.VERB, Role.WHICH, Role.COUNT, Role.COMMA)
_MOST_BARE_WORDS = 4
# "Mandatory controls" and "outdated controls" state a condition; "encryption controls" a topic.
_ADJECTIVE = re.compile(r"(ed|ive|ory|able|ible|al|est|ous|ant|ly|ées?|és|euses?|ives|ables|ibles|antes)$")


@dataclass(frozen=True)
class Topic:
    words: list[Phrase]
    span: range
    """The question's tokens that it covers, with the word that introduces it."""
    implies_requirements: bool = False
    is_a_guess: bool = False
    """Nothing introduces it, so it is a topic only if some requirement is near it."""
    follows_its_kind: bool = False
    """As in "risks about backups". Further on, "for" and "on" start mere figures of speech."""


def search_terms(phrases: list[Phrase]) -> str:
    tokens = (token for phrase in phrases if not phrase.is_soft for token in phrase.tokens)
    return " ".join(
        token.text.removesuffix("s") if len(token.text) > 4 else token.text
        for token in tokens
        if name_word(token.text)
    )


def is_adjective(phrase: Phrase) -> bool:
    return bool(_ADJECTIVE.search(phrase.text))


def topics(phrases: list[Phrase], language: str) -> Iterator[Topic]:
    """Each way to set a topic aside. The shortest comes first, so that no condition is swallowed."""
    offsets = list(accumulate((len(phrase.tokens) for phrase in phrases), initial=0))
    for marker, start in _starts(phrases, language):
        ends = [end for end in range(start + 1, len(phrases)) if _may_end_a_topic(phrases[end])]
        for end in (*ends, len(phrases)):
            if _is_a_topic(words := phrases[start:end], is_announced=not phrases[marker].is_soft):
                follows_its_kind = bool(phrases[marker - 1].meaning.kinds) or not phrases[marker].is_soft
                span = range(offsets[marker], offsets[end])
                yield Topic(
                    words, span, phrases[marker].has(Role.RULEBOOK), follows_its_kind=follows_its_kind
                )
    for end in range(1, len(phrases)) if language == "en" else ():  # "encryption requirements"
        if _speaks_of_rules(phrases[end]) and not is_adjective(phrases[end - 1]):
            for start in takewhile(lambda at: not phrases[at].has(*_JOINTS), reversed(range(end))):
                if not phrases[start].is_soft and _is_a_topic(
                    words := phrases[start:end], is_announced=False
                ):
                    yield Topic(words, range(offsets[start], offsets[end]), is_a_guess=True)
    keywords = phrases[1:]  # "exigences chiffrement des portables"
    is_terse = len(keywords) > 1 and not any(
        p.has(Role.VERB, Role.RELATIVE, Role.WITH, Role.NOT) for p in keywords
    )
    if is_terse and _speaks_of_rules(phrases[0]) and _are_keywords(keywords):
        yield Topic(keywords, range(offsets[1], offsets[-1]), is_a_guess=True)


def _are_keywords(words: list[Phrase]) -> bool:
    opens_on_a_noun = not (words[0].is_soft or words[0].meaning.values or is_adjective(words[0]))
    return opens_on_a_noun and sum(map(_is_free_text, words)) > 1 and _is_a_topic(words, is_announced=False)


def stands_alone(phrases: list[Phrase]) -> bool:
    """A few words of which the register's vocabulary knows none: "séparation des tâches"."""
    unknown = [phrase for phrase in phrases if not phrase.has(Role.ARTICLE, Role.PREPOSITION)]
    is_plain = all(_is_free_text(phrase) for phrase in unknown)
    return is_plain and 0 < sum(len(phrase.tokens) for phrase in unknown) <= _MOST_BARE_WORDS


def _is_free_text(phrase: Phrase) -> bool:
    is_unknown = replace(phrase.meaning, records=[]) == Meaning()
    return is_unknown and not any(map(str.isdigit, phrase.text))


def _speaks_of_rules(phrase: Phrase) -> bool:
    return phrase.has(Role.RULEBOOK) or any(kind.name == "requirements" for kind in phrase.meaning.kinds)


def _starts(phrases: list[Phrase], language: str) -> Iterator[tuple[int, int]]:
    """Each word that may introduce a topic, and where that topic starts."""
    for marker, (before, phrase) in enumerate(pairwise(phrases), 1):
        is_complement = language == "fr" and _speaks_of_rules(before) and phrase.text.lower() in _OF
        if phrase.has(Role.ABOUT) or is_complement:
            starts = (at for at in range(marker + 1, len(phrases)) if not _is_a_joint(phrases[at]))
            yield marker, next(starts, len(phrases))


def _is_a_joint(phrase: Phrase) -> bool:
    is_minor = not any(name_word(token.text) for token in phrase.tokens)
    return phrase.has(Role.ARTICLE) or (is_minor and phrase.is_soft)


def _may_end_a_topic(phrase: Phrase) -> bool:
    starts_a_clause = phrase.has(Role.RELATIVE, Role.COMMA, Role.PREPOSITION, Role.VERB, Role.OWNS)
    return starts_a_clause or bool(phrase.meaning.values)


def _is_a_code(phrase: Phrase) -> bool:
    return bool(phrase.meaning.records) and any(map(str.isdigit, phrase.text))


def _is_a_topic(words: list[Phrase], is_announced: bool) -> bool:
    """After a mere preposition, a date, a name or a figure is more likely a condition."""
    if not words or all(word.is_soft for word in words):
        return False
    has_figures = any(token.text.isdigit() for word in words for token in word.tokens)
    if has_figures and any(word.has(*_COMPARISONS) for word in words):
        return False
    names_something = any(word.meaning.period or word.meaning.people or _is_a_code(word) for word in words)
    return is_announced or not (has_figures or names_something or words[0].has(Role.RELATIVE))
