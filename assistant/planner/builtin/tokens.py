"""A question as words, codes and signs."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

from assistant.register.text import fold

_TOKEN = re.compile(
    r"""
    (?<![\w.-]) (?: (?i:top)(?=-?\d) | \d+(?=-[^\W\d]{3}) )     # top-5, 90-day
    | \d{1,3}(?:[ ]\d{3})+(?![\d,./-]\d|\w)                       # 50 000
    | \d+(?:[.,]\d+)*(?=(?i:[km]|mn)\b)                         # 100k
    | \d+(?:,\d+)+(?:\.\d+)?                                    # 99,5
    | (?=[\w./-]*\d) [^\W_]+ (?: [-./][^\W_]+ | \(\w+\) )*      # RISK-12, AC-2(1), 2027-03-01
    | [^\W_]+
    | [<>!]=|[%<>=≥≤≠×+&/,;:€$£]
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(r"\"[^\"]+\"|“[^”]+”|«[^»]+»|(?<!\w)['‘][^'‘’]+['’](?!\w)")
_INFLECTION = re.compile(r"(?:(?<=\w{4})e{1,2}s?|(?<=\w{3})(?<!s)[sx])$")
_DASHES = str.maketrans("‐‑–—−", "-----")
_TOLD_APART_BY_ACCENT = ("où", "dû", "dès", "sûr")
_PLURAL_ACRONYM = re.compile(r"[A-Z][A-Z\d]+s")
_PLURAL_IN_AUX = re.compile(r"(?<=\w{3})(?<!e)aux$")
_PLURAL_IN_IES = re.compile(r"(?<=\w{2}[^aeo])y$")
_IRREGULAR = {"ids": "id", "pays": "pays", "statuses": "statu", "criteria": "criterion"}
_SHORT_YEAR = re.compile(r"(?<= )['’](?=\d\d\b)")

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    end: int
    quote: int | None = None
    """Which quotation it is in."""

    @cached_property
    def word(self) -> str:
        """What the grammar knows it by."""
        return word_of(self.text)

    @cached_property
    def key(self) -> str:
        """What names know it by."""
        return key_of(self.text)


def clean(text: str) -> str:
    return _SHORT_YEAR.sub("20", unicodedata.normalize("NFKC", text).translate(_DASHES))


def tokenise(text: str) -> list[Token]:
    quotes = [range(*match.span()) for match in _QUOTED.finditer(text)]
    return [
        Token(m[0], m.start(), m.end(), next((q.start for q in quotes if m.start() in q), None))
        for m in _TOKEN.finditer(text)
    ]


def split(text: str) -> list[str]:
    return _TOKEN.findall(text)


def word_of(text: str) -> str:
    return text.lower() if text.lower() in _TOLD_APART_BY_ACCENT else fold(text)


def keys_of(text: str) -> Keys:
    return tuple(map(key_of, split(text)))


@lru_cache(maxsize=100_000)
def key_of(word: str) -> str:
    """Drops number and gender only. A stemmer would make "accepted" and "acceptance" one word."""
    if _PLURAL_ACRONYM.fullmatch(word):
        return key_of(word[:-1])
    if irregular := _IRREGULAR.get(word.lower()):
        return irregular
    return _INFLECTION.sub("", _PLURAL_IN_IES.sub("ie", _PLURAL_IN_AUX.sub("al", word_of(word))))
