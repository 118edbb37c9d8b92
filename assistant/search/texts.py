"""What is embedded for a record and for a query, and the words that each is known by."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from assistant.search.inflections import forms
from assistant.search.thesaurus import VOCABULARY, phrase_of, terms_of

RELATED: list[str] = VOCABULARY["related"]
PROBES: list[str] = RELATED + VOCABULARY["unrelated"]

PASSAGE_CHARACTERS = 2000
_SHORT_TOPIC = 6
_BOILERPLATE = re.compile(
    r"\[(?:Assignment|Selection)[^:\]]{0,20}: (?:organization-defined )?|\]|^ *\(?\w{1,2}[.)] ", re.MULTILINE
)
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


def explained(topic: str) -> str:
    """The topic, and other words for the subjects that it names. A long one needs none, and would drown."""
    terms = terms_of(topic)
    subjects = (subject for term in terms for subject in term.subjects if len(terms) <= _SHORT_TOPIC)
    others = ", ".join(dict.fromkeys(each for s in subjects for each in (*s.names[:2], *s.signs[:3])))
    return f"{topic} ({others})" if others else topic


def word_hashes(text: str) -> np.ndarray:
    return _hashes(phrase_of(text))


@lru_cache(maxsize=10_000)
def hashes_of_forms(word: str) -> np.ndarray:
    return _hashes(forms(word))


def _hashes(found: Iterable[str]) -> np.ndarray:
    return np.array(sorted({zlib.crc32(word.removesuffix("s").encode()) for word in found}), dtype="<u4")
