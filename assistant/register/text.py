"""Comparing text as people expect: blind to case, accents and the style of quotes and dashes."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN = str.maketrans({"œ": "oe", "æ": "ae", "’": "'", "‘": "'", "‐": "-", "–": "-", "—": "-", "−": "-"})
_WORD = re.compile(r"[^\W_]+")
_DIGITS = re.compile(r"\d+")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_PLAIN)


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def name_key(text: str) -> str:
    """What two spellings of one name have in common."""
    return " ".join(words(text))


def natural_key(text: str) -> str:
    """Sorts RISK-9 before RISK-10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(9), fold(text))
