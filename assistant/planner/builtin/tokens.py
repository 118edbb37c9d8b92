"""A question as words, codes and signs."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from assistant.register.text import fold

_TOKEN = re.compile(
    r"""
    (?<![\w.-]) (?: (?i:top)(?=-?\d) | \d+(?=-[^\W\d]{3}) )     # top-5, 90-day
    | \d+,\d+(?![\d,])                                          # 99,5
    | (?=[\w./-]*\d) [^\W_]+ (?: [-./][^\W_]+ | \(\w+\) )*      # RISK-12, AC-2(1), 2027-03-01
    | [^\W_]+
    | [<>!]=|[%<>=≥≤≠+&/,;:€$£]
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(r"\"[^\"]+\"|“[^”]+”|«[^»]+»|(?<!\w)['‘][^'‘’]+['’](?!\w)")
_INFLECTION = re.compile(r"(?:(?<=\w{4})e{1,2}s?|(?<=\w{3})(?<!s)[sx])$")
_DASHES = str.maketrans("‐‑–—−", "-----")
_TOLD_APART_BY_ACCENT = ("où", "dû", "dès", "sûr")
_SHORT_YEAR = re.compile(r"(?<= )['’](?=\d\d\b)")

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    end: int
    key: str
    """What the vocabulary knows it by."""
    quote: int | None = None
    """Which quotation it is in."""

    @property
    def folded(self) -> str:
        return fold(self.text)

    def part(self, start: int, end: int) -> "Token":
        text = self.text[start:end]
        return Token(text, self.start + start, self.start + end, key_of(text), self.quote)


def clean(text: str) -> str:
    return _SHORT_YEAR.sub("20", unicodedata.normalize("NFKC", text).translate(_DASHES))


def tokenise(text: str) -> list[Token]:
    quotes = [range(*match.span()) for match in _QUOTED.finditer(text)]
    return [
        Token(m[0], m.start(), m.end(), key_of(m[0]), next((q.start for q in quotes if m.start() in q), None))
        for m in _TOKEN.finditer(text)
    ]


def split(text: str) -> list[str]:
    return _TOKEN.findall(text)


def keys_of(text: str) -> Keys:
    return tuple(map(key_of, split(text)))


@lru_cache(maxsize=100_000)
def key_of(word: str) -> str:
    """Drops number and gender only. A stemmer would make "accepted" and "acceptance" one word."""
    if word.lower() in _TOLD_APART_BY_ACCENT:
        return word.lower()
    return _INFLECTION.sub("", re.sub(r"(?<=\w{3})y$", "ie", fold(word)))
