"""Other forms and slips of known words. A real word is no slip: "contact" is not "contract"."""

import re
from collections.abc import Collection
from functools import cache
from threading import Lock

import snowballstemmer
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.tokens import Token, key_of
from assistant.planner.builtin.vocabulary import known_words, lexicon
from assistant.register.text import fold
from assistant.register.words import LANGUAGES

_STEMMERS = {"en": "english", "fr": "french"}
# A stem alone would also take "operational" for "operate".
_VERB_ENDINGS = {
    "en": ("ed", "ing"),
    "fr": ("er", "ez", "ons", "ait", "aient", "ant", "era", "eront", "é", "és", "ée", "ées"),
}
_SHORTEST_SLIP = 4
_LONG_WORD = 9
_ELISION = re.compile(r"(?:qu|[dlnsjc])(?=[aeiouh])")

_loading = Lock()


def known_form(word: str, language: str) -> str | None:
    """The key of a minor verb with the same stem. Never of a value: "validation" is not "validated"."""
    is_a_verb = word.lower().endswith(_VERB_ENDINGS[language])
    return _verbs_by_stem(language).get(_stem(word, language)) if is_a_verb else None


@cache
def _verbs_by_stem(language: str) -> dict[str, str]:
    verbs = {Role.FILLER, Role.PREPOSITION, Role.OWNS, Role.ENDS, Role.DUE, Role.GROUP, Role.SORT, Role.ABOVE}
    return {
        _stem(word, language): key
        for key, word in known_words(language).items()
        if (meaning := lexicon(language).get((key,)))
        and verbs.intersection(meaning.roles)
        and not (meaning.values or meaning.kinds or meaning.columns)
        and len(word) >= _SHORTEST_SLIP
    }


def _stem(word: str, language: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return fold(snowballstemmer.stemmer(_STEMMERS[language]).stemWord(word.lower()))


def intended(word: str, candidates: Collection[str]) -> list[str]:
    """The nearest of `candidates` that `word` may be a slip for. Swapped letters are the likeliest slip."""
    slip = fold(word)
    if len(slip) < _SHORTEST_SLIP or not slip.isalpha():
        return []
    edits = 2 if len(slip) >= _LONG_WORD else 1
    near = process.extract(slip, candidates, scorer=OSA.distance, score_cutoff=edits, limit=None)
    near = [match for match in near if match[0][0] == slip[0]]
    if not near or is_real_word(word):
        return []
    nearest = [candidate for candidate, distance, _ in near if distance == near[0][1]]
    return [candidate for candidate in nearest if sorted(candidate) == sorted(slip)] or nearest


def with_apostrophe(token: Token, known_keys: Collection[str]) -> list[Token]:
    """Splits "dexigences" as if it had its apostrophe."""
    match = _ELISION.match(token.folded)
    if not match or key_of(token.text[match.end() :]) not in known_keys or is_real_word(token.text):
        return [token]
    return [token.part(0, match.end()), token.part(match.end(), len(token.text))]


def is_real_word(word: str) -> bool:
    with _loading:  # or every waiting thread would load its own
        return fold(word) in _dictionary()


@cache
def _dictionary() -> frozenset[str]:
    return frozenset(fold(word) for language in LANGUAGES for word in SpellChecker(language=language))
