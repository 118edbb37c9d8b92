"""Comparing text as people expect: blind to case, accents and the style of quotes and dashes."""

import re
import unicodedata
from collections.abc import Container

_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN = str.maketrans({"œ": "oe", "æ": "ae", "’": "'", "‘": "'", "‐": "-", "–": "-", "—": "-", "−": "-"})
_WORD = re.compile(r"[^\W_]+")
_DIGITS = re.compile(r"\d+")
_AGREEMENT = re.compile(r"(?<=\w\w)e*s?$")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b|IDs\b)|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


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


def value_key(text: str) -> str:
    """What spellings of one value have in common. Signs are kept: they may be all that tells A+ from A."""
    return "".join(fold(text).split())


def term_key(text: str) -> str:
    """Blind to punctuation and to French agreement too: `clôturées` is `clôturé`."""
    return "".join(_AGREEMENT.sub("", word) for word in words(text))


def unused(name: str, taken: Container[str], pattern: str = "{name} ({count})") -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = pattern.format(name=name, count=count)
    return candidate


def identifier(text: str, fallback: str, taken: Container[str]) -> str:
    """A name that is safe in an address, a file name and a JSON path."""
    plain = "_".join(re.findall(r"[a-z0-9]+", fold(CAMEL_HUMP.sub(" ", text))))[:48].strip("_")
    name = plain if plain[:1].isalpha() else f"{fallback}_{plain}".strip("_")
    return unused(name, taken, "{name}_{count}")
