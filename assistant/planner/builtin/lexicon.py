"""The words of grammar, by language: operators, and the few that may be passed over."""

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

GLUE = "glue"
_STEMMERS = {"en": "english", "fr": "french"}
_LONGEST_PHRASE = 7
_VERB_ENDINGS = ("ed", "ing", "s", "er", "ent", "ant", "e", "ons", "ait", "aient", "ez", "i", "ir")


@dataclass(frozen=True)
class Lexicon:
    language: str
    tags: dict[Keys, set[str]]
    relating: frozenset[str]
    listed: dict[str, frozenset[Keys]]
    words: frozenset[str]

    def phrases(self, said: Sequence[str]) -> Iterator[tuple[int, int, set[str]]]:
        for start in range(len(said)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(said)) + 1):
                if found := self.tags.get(tuple(said[start:end])):
                    yield start, end, found

    def relates(self, word: str) -> bool:
        """A stem alone would also take "operational" for "operate"."""
        is_a_form = fold(word).endswith(_VERB_ENDINGS) and not fold(word).endswith(("ment", "ions", "ers"))
        return word_of(word) in self.relating or (is_a_form and stem(word, self.language) in self.relating)


@cache
def lexicon(language: str) -> Lexicon:
    data, tags = words.load(language), defaultdict(set)
    for tag, phrases in (data["operators"] | {GLUE: data["glue"], "relating": data["relating"]}).items():
        for spelling in (spelling for phrase in phrases for spelling in _spellings(phrase)):
            tags[spelling].add(tag)
    verbs = [verb for verb in data["relating"] if " " not in verb]
    listed = {
        name: frozenset(spelling for phrase in data[name] for spelling in _spellings(phrase))
        for name in ("orders", "yes_or_no", "copulas", "relatives", "negative_prefixes")
    }
    timely = {
        word_of(word) for phrases in data["time"].values() for phrase in phrases for word in split(phrase)
    }
    known = frozenset({word for phrase in tags for word in phrase} | timely)
    return Lexicon(
        language,
        dict(tags),
        frozenset({*map(word_of, verbs), *(stem(v, language) for v in verbs)}),
        listed,
        known,
    )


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
        small = sum(
            2
            for start, end, tags in known.phrases([*map(word_of, said)])
            if GLUE in tags and len(said[start]) > 1
        )
        others = sum(
            word_of(word) in known.words or key_of(word) in _register_keys(language) for word in said
        )
        return small + others + (language == "fr" and not text.isascii() and any(c in text for c in "éèêàç"))

    return max(LANGUAGES, key=lambda language: (evidence(language), language == default))
