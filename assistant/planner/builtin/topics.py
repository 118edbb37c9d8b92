"""The free words of a question that name a subject matter: "controls about leaving a cloud service"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from assistant.planner.builtin.directory import name_word
from assistant.planner.builtin.meaning import Phrase, Role

_COMPARISONS = (Role.ABOVE, Role.BELOW, Role.AT_LEAST, Role.AT_MOST)
_MOST_BARE_WORDS = 4
# "Mandatory controls" and "outdated controls" state a condition; "encryption controls" a topic.
_ADJECTIVE = re.compile(r"(ed|ive|ory|able|ible|al|est|ous|ant|ly)$")


@dataclass(frozen=True)
class Topic:
    words: list[Phrase]
    span: range
    """The question's tokens that it covers, with the word that introduces it."""


def search_terms(phrases: list[Phrase]) -> str:
    tokens = (token for phrase in phrases if not phrase.is_soft for token in phrase.tokens)
    return " ".join(
        token.text.removesuffix("s") if len(token.text) > 4 else token.text
        for token in tokens
        if name_word(token.text)
    )


def topics(phrases: list[Phrase], language: str) -> Iterator[Topic]:
    """Each way to set a topic aside. The shortest comes first, so that no condition is swallowed."""
    offsets = [sum(len(phrase.tokens) for phrase in phrases[:at]) for at in range(len(phrases) + 1)]
    for marker, start in _starts(phrases, language):
        ends = [end for end in range(start + 1, len(phrases)) if _may_end_a_topic(phrases[end])]
        for end in (*ends, len(phrases)):
            if _is_a_topic(words := phrases[start:end], is_announced=not phrases[marker].is_soft):
                yield Topic(words, range(offsets[marker], offsets[end]))
    for end, phrase in enumerate(phrases):
        if (
            language == "en"
            and end
            and _speaks_of_rules(phrase)
            and not _ADJECTIVE.search(phrases[end - 1].text)
        ):
            for start in reversed(range(end)):
                if _is_a_topic(words := phrases[start:end], is_announced=False) and not any(
                    p.is_soft for p in words
                ):
                    yield Topic(words, range(offsets[start], offsets[end]))


def stands_alone(phrases: list[Phrase]) -> bool:
    """A few words of which the register's vocabulary knows none: "séparation des tâches"."""
    unknown = [phrase for phrase in phrases if not phrase.has(Role.ARTICLE, Role.PREPOSITION)]
    is_plain = all(phrase.is_unknown and not any(map(str.isdigit, phrase.text)) for phrase in unknown)
    return is_plain and 0 < sum(len(phrase.tokens) for phrase in unknown) <= _MOST_BARE_WORDS


def _speaks_of_rules(phrase: Phrase) -> bool:
    return phrase.has(Role.RULEBOOK) or any(kind.name == "requirements" for kind in phrase.meaning.kinds)


def _starts(phrases: list[Phrase], language: str) -> Iterator[tuple[int, int]]:
    for marker, phrase in enumerate(phrases):
        is_complement = (
            language == "fr"
            and marker > 0
            and _speaks_of_rules(phrases[marker - 1])
            and phrase.has(Role.PREPOSITION)
        )
        if marker > 0 and (phrase.has(Role.ABOUT) or is_complement):
            start = marker + 1
            while start < len(phrases) and (
                phrases[start].has(Role.ARTICLE)
                or (phrases[start].has(Role.PREPOSITION) and len(phrases[start].text) < 6)
            ):
                start += 1
            yield marker, start


def _may_end_a_topic(phrase: Phrase) -> bool:
    return phrase.has(Role.RELATIVE, Role.COMMA, Role.PREPOSITION, Role.VERB, Role.OWNS) or bool(
        phrase.meaning.values
    )


def _is_a_topic(words: list[Phrase], is_announced: bool) -> bool:
    if not words or all(word.is_soft for word in words):
        return False
    has_figures = any(character.isdigit() for word in words for character in word.text)
    if has_figures and (not is_announced or any(word.has(*_COMPARISONS) for word in words)):
        return False
    is_condition = words[0].has(Role.RELATIVE) or any(
        word.meaning.period or word.meaning.people for word in words
    )
    return is_announced or not is_condition
