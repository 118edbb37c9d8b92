"""What is embedded for a record and for a query, and the words that each is known by."""

import re
import tomllib
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from assistant.register.text import fold, words
from assistant.search.inflections import forms

_VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
_STOP_WORDS = frozenset(_VOCABULARY["stop_words"])
_GLOSSARY: dict[str, str] = _VOCABULARY["glossary"]
RELATED: list[str] = _VOCABULARY["related"]
PROBES: list[str] = RELATED + _VOCABULARY["unrelated"]

PASSAGE_CHARACTERS = 2000
_BOILERPLATE = re.compile(
    r"\[(?:Assignment|Selection)[^:\]]{0,20}: (?:organization-defined )?|\]|^ *\(?\w{1,2}[.)] ", re.MULTILINE
)
_TERM = re.compile(r"[^\W_]+(?:[-./][^\W_]+)*")
_ENHANCEMENT = re.compile(r"\(\d+\)$")


@dataclass(frozen=True)
class Wording:
    """A record in one language."""

    title: str = ""
    description: str = ""
    guidance: str = ""


def passages(wordings: Iterable[Wording]) -> Counter[str]:
    """The texts whose weighted mean is a record's vector.

    One long text would drown its title. Three short ones keep it, and their mean is still one vector.
    """
    weights: Counter[str] = Counter()
    for wording in wordings:
        for body, weight in (("", 1), (wording.description, 2), (wording.guidance, 1)):
            is_excerpt = body.startswith(wording.title.removesuffix("…"))
            text = body if is_excerpt else f"{wording.title}. {body}" if body else wording.title
            if plain := " ".join(_BOILERPLATE.sub("", text).split())[:PASSAGE_CHARACTERS]:
                weights[plain] += weight
    return weights or Counter("-")


def is_enhancement(number: str) -> bool:
    return bool(_ENHANCEMENT.search(number))


def explained(query: str) -> str:
    """The query, followed by the plain meaning of its abbreviations and jargon."""
    found = (_GLOSSARY.get(word) or _GLOSSARY.get(word.removesuffix("s")) for word in words(query))
    meanings = "; ".join(dict.fromkeys(filter(None, found)))
    return f"{query} ({meanings})" if meanings else query


def key_words(topic: str) -> list[str]:
    """Those that say something of it. A word of two letters does only as an abbreviation: "AI"."""
    typed = (term for term in _TERM.findall(topic) if fold(term) not in _STOP_WORDS)
    return [term for term in typed if len(term) > 2 or fold(term) in _GLOSSARY or _is_a_code(term)]


def _is_a_code(term: str) -> bool:
    return len(term) == 2 and (term.isupper() or any(map(str.isdigit, term)))


def word_hashes(text: str) -> np.ndarray:
    return _hashes(word for word in words(text) if len(word) > 1 and word not in _STOP_WORDS)


def hashes_of_forms(topic: str) -> list[np.ndarray]:
    """For each key word, the hashes of its inflections."""
    return [_hashes(forms(word)) for word in dict.fromkeys(words(" ".join(key_words(topic))))]


def _hashes(found: Iterable[str]) -> np.ndarray:
    return np.array(sorted({zlib.crc32(word.removesuffix("s").encode()) for word in found}), dtype="<u4")
