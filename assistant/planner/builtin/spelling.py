"""Slips of known words. A real word is no slip: "contact" is not "contract"."""

from collections.abc import Collection
from functools import cache
from threading import Lock

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from assistant.planner.builtin.tokens import key_of
from assistant.register.text import fold
from assistant.register.words import LANGUAGES

_SHORTEST_SLIP = 4
_LONG_WORD = 9
_loading = Lock()


def intended(word: str, candidates: Collection[str]) -> str | None:
    """The one known word that `word` is a slip for."""
    slip = fold(word)
    if len(slip) < _SHORTEST_SLIP or not slip.isalpha() or not word[1:].islower():
        return None
    edits = 2 if len(slip) >= _LONG_WORD else 1
    forms = (slip, slip.removesuffix("s"))
    near = [
        m
        for form in forms
        for m in process.extract(form, candidates, scorer=OSA.distance, score_cutoff=edits, limit=None)
    ]
    nearest = [candidate for candidate, distance, _ in near if distance == min(m[1] for m in near)]
    # Two letters changed round is the likeliest slip.
    nearest = [each for each in nearest if sorted(each) == sorted(slip)] or nearest
    if len(set(map(key_of, nearest))) != 1 or is_real_word(word):
        return None
    return min(nearest, key=lambda candidate: OSA.distance(slip, candidate))


def is_real_word(word: str, languages: Collection[str] = LANGUAGES) -> bool:
    with _loading:  # or every waiting thread would load its own
        return any(fold(word) in _dictionary(language) for language in languages)


@cache
def _dictionary(language: str) -> frozenset[str]:
    return frozenset(map(fold, SpellChecker(language=language)))
