"""What the spellings of one name have in common, across forms and languages."""

import re
from functools import cache, lru_cache

from babel import Locale

from assistant.planner.builtin import grammar
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.tokens import Keys, key_of, split
from assistant.register.text import fold
from assistant.register.words import LANGUAGES

_CODE_PART = re.compile(r"\d+|[^\W\d_]+")
_LOOK_ALIKE = (("iqu", "ic"), ("oir", "or"), ("air", "ar"))


def code_key(text: str) -> Keys:
    """RISK-12, risk 12 and RISK012 are one code."""
    return tuple(
        part.lstrip("0") or "0" if part.isdigit() else part for part in _CODE_PART.findall(fold(text))
    )


@lru_cache(maxsize=200_000)
def name_word(word: str) -> str:
    """One key for a word's forms and its look-alike in the other language. Empty for "of" and its like."""
    if fold(word) in _minor_words() or not word[0].isalnum():
        return ""
    return _equivalents().get(root := _root(word), root)


def _root(word: str) -> str:
    root = key_of(word)
    for french, english in _LOOK_ALIKE:
        if root.endswith(french) and len(root) > 5:
            return root.removesuffix(french) + english
    return root.removesuffix("i") if len(root) > 5 else root


def name_words(text: str) -> Keys:
    return tuple(filter(None, map(name_word, split(text))))


@cache
def _minor_words() -> frozenset[str]:
    tables = (grammar.load(language)["roles"] for language in LANGUAGES)
    phrases = (
        phrase for roles in tables for role in (Role.ARTICLE, Role.PREPOSITION) for phrase in roles[role]
    )
    return frozenset(fold(phrase) for phrase in phrases if len(phrase) <= 3) | {"dans", "pour", "from"}


@cache
def _equivalents() -> dict[str, str]:
    return {_root(word): _root(group[0]) for group in grammar.load("equivalents")["words"] for word in group}


@cache
def countries() -> list[list[str]]:
    """The names of each, then its code."""
    others = grammar.load("equivalents")["countries"]
    locales = [Locale(language) for language in LANGUAGES]
    codes = (
        code
        for code in map(str, locales[0].territories)
        if code.isalpha() and code not in ("EU", "EZ", "UN", "ZZ")
    )
    return [
        [*(locale.territories[code] for locale in locales), *others.get(code, []), code] for code in codes
    ]
