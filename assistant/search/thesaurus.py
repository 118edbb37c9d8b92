"""A topic as the subjects that it names, each with the other words that a record may have for it."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from assistant.register.text import fold, words
from assistant.search.inflections import root

Phrase = tuple[str, ...]
VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
STOP_WORDS = frozenset(VOCABULARY["stop_words"])
_TERM = re.compile(r"[^\W_]+(?:[-./][^\W_]+)*")
_LONGEST_NAME = 4


@dataclass(frozen=True, eq=False)
class Subject:
    names: tuple[str, ...]
    signs: tuple[str, ...]

    @cached_property
    def calling(self) -> list[str]:
        """Its names, less any that shrinks to one word: "lock in" is not "lock"."""
        return [name for name in self.names if phrase_of(name)[1:] or not words(name)[1:]]


@dataclass(frozen=True)
class Term:
    """One word of a topic, or several that name one subject."""

    said: Phrase
    subjects: tuple[Subject, ...]


def is_telling(word: str) -> bool:
    return len(word) > 1 and word not in STOP_WORDS


def phrase_of(text: str) -> Phrase:
    return tuple(filter(is_telling, words(text)))


def key_words(topic: str) -> list[str]:
    """As typed, those that say something of it. "IT" and "US" do, and "it" and "us" do not."""
    return [term for term in _TERM.findall(topic) if is_telling(fold(term)) or (term[1:] and term.isupper())]


@lru_cache(maxsize=256)
def terms_of(topic: str) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(_terms(words(" ".join(key_words(topic))))))


def has_a_figure(topic: str) -> bool:
    """A number or a reference, where "2FA" is neither."""
    return any(map(str.isdigit, "".join(w for t in terms_of(topic) if not t.subjects for w in t.said)))


def _terms(said: list[str]) -> Iterator[Term]:
    at = 0
    while at < len(said):
        runs = (tuple(said[at : at + size]) for size in range(_LONGEST_NAME, 1, -1))
        run = next((each for each in runs if _key(each) in _subjects()), (said[at],))
        yield Term(run, _subjects().get(_key(run), ()))
        at += len(run)


def _key(phrase: Phrase) -> Phrase:
    return tuple(map(root, phrase))


@cache
def _subjects() -> dict[Phrase, tuple[Subject, ...]]:
    found: dict[Phrase, tuple[Subject, ...]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            names, _bar, signs = line.partition(" | ")
            subject = Subject(tuple(names.split(", ")), tuple(filter(None, signs.split(", "))))
            for key in {_key(phrase_of(name)) for name in subject.calling}:
                found[key] = (*found.get(key, ()), subject)
    return found
