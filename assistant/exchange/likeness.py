"""How two titles differ: by a typo, by more detail, or by what they are about."""

import re

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from assistant.register.text import fold, words

REWORDED = 70
"""How alike two titles are, out of 100, if one could be the other in new words."""
_MOST_TYPOS = 2
_SHORT_WORD, _LONG_WORD = 4, 9


def likeness(title: str, other: str) -> float:
    return fuzz.ratio(fold(title), fold(other)) if _have_the_same_figures(title, other) else 0


def is_a_typo(title: str, other: str) -> bool:
    """`East wing` and `West wing` differ by as little as a typo does, so each word is judged by itself."""
    ours, theirs = fold(title).split(), fold(other).split()
    if len(ours) != len(theirs) or not _have_the_same_figures(title, other):
        return False
    differing = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    return len(differing) <= _MOST_TYPOS and all(_is_misspelt(*pair) for pair in differing)


def says_more(title: str, other: str) -> bool:
    """One has all the words of the other, and more."""
    ours, theirs = set(words(title)), set(words(other))
    return bool(ours and theirs) and (ours < theirs or theirs < ours)


def _have_the_same_figures(title: str, other: str) -> bool:
    """Server 1 is not server 2, however alike they are."""
    return re.findall(r"\d+", title) == re.findall(r"\d+", other)


def _is_misspelt(word: str, other: str) -> bool:
    shorter, longer = sorted((len(word), len(other)))
    edits = OSA.distance(word, other)
    if sorted(word) == sorted(other) and word.isalpha() and longer >= _SHORT_WORD - 1:
        return edits == 1
    if longer <= _SHORT_WORD:  # Iran is not Iraq.
        return word.rstrip(".,:;") == other.rstrip(".,:;")
    return word[0] == other[0] and edits <= (2 if shorter >= _LONG_WORD else 1)
