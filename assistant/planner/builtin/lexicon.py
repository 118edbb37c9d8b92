"""The words of grammar, by language: operators, and the few that may be passed over."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

import snowballstemmer

from assistant.planner.builtin import words
from assistant.planner.builtin.tokens import Keys, key_of, split, word_of
from assistant.register.text import fold
from assistant.register.words import LANGUAGES
from assistant.register.words import load as register_words

GLUE, RELATING = "glue", "relating"
PARTICIPLES = ("ed", "ing", "é", "ée", "és", "ées")
_STEMMERS = {"en": "english", "fr": "french"}
_LONGEST_PHRASE = 7


@dataclass(frozen=True)
class Lexicon:
    language: str
    tags: dict[Keys, set[str]]
    relating: frozenset[str]
    cues: dict[str, frozenset[Keys]]
    words: frozenset[str]
    small: frozenset[str]
    """The single words that may be passed over."""

    def phrases(self, said: Sequence[str]) -> Iterator[tuple[int, int, set[str]]]:
        for start in range(len(said)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(said)) + 1):
                if found := self.tags.get(tuple(said[start:end])):
                    yield start, end, found

    def relates(self, word: str) -> bool:
        return word_of(word) in self.relating


@cache
def lexicon(language: str) -> Lexicon:
    data, tags = words.load(language), defaultdict(set)
    history = dict(words.load("history")[language])
    data = data | {"cues": data["cues"] | history.pop("cues"), "operators": data["operators"] | history}
    for tag, phrases in (data["operators"] | {GLUE: data["glue"], RELATING: data["relating"]}).items():
        for spelling in (spelling for phrase in phrases for spelling in _spellings(phrase)):
            tags[spelling].add(tag)
    verbs = [verb for verb in data["relating"] if " " not in verb]
    cues = {
        name: frozenset(spelling for phrase in phrases for spelling in _spellings(phrase))
        for name, phrases in data["cues"].items()
    }
    timely = {
        word_of(word) for phrases in data["time"].values() for phrase in phrases for word in split(phrase)
    }
    known = frozenset({word for phrase in tags for word in phrase} | timely)
    return Lexicon(
        language,
        dict(tags),
        frozenset(form for verb in verbs for form in _conjugated(word_of(verb), language)),
        cues,
        known,
        frozenset(phrase[0] for phrase, found in tags.items() if GLUE in found and len(phrase) == 1),
    )


@cache
def history_tags() -> frozenset[str]:
    return frozenset(words.load("history")[LANGUAGES[0]])


def _conjugated(verb: str, language: str) -> set[str]:
    """By its endings, since a stemmer would also take "operational" for "operate"."""
    roots = {verb, re.sub(r"(e|y)$" if language == "en" else r"(er|ir|re)$", "", verb)}
    roots |= {verb + verb[-1]} if language == "en" else set()
    endings = words.load(language)["verb_endings"]
    return {verb, *(root + ending for root in roots if len(root) > 1 for ending in endings)}


def _spellings(phrase: str) -> Iterator[Keys]:
    options = [
        [word_of(word[:-1]) + ending for ending in ("", "s", "e", "es")]
        if word.endswith("~")
        else [word_of(word)]
        for word in phrase.split()
    ]
    return product(*options)


@lru_cache(maxsize=100_000)
def stem(word: str, language: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return fold(snowballstemmer.stemmer(_STEMMERS[language]).stemWord(word.lower()))


@cache
def _register_keys(language: str) -> frozenset[str]:
    def texts(value: object) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                yield from texts(each)

    return frozenset(key_of(word) for text in texts(register_words(language)) for word in split(text))


def detect_language(text: str, default: str = LANGUAGES[0]) -> str:
    """The language that knows more of the words. Its small words count most: a name may be in either."""
    said = split(text)

    def evidence(language: str) -> int:
        known = lexicon(language)
        glue = (said[start] for start, _end, tags in known.phrases([*map(word_of, said)]) if GLUE in tags)
        small = 2 * sum(len(word) > 1 and not word.isupper() for word in glue)
        others = sum(
            word_of(word) in known.words or key_of(word) in _register_keys(language) for word in said
        )
        return small + others + (language == "fr" and any(c in text for c in "éèêàç"))

    return max(LANGUAGES, key=lambda language: (evidence(language), language == default))
