"""How much of a topic each record holds, in its own words or in the thesaurus's."""

import re
from dataclasses import dataclass

import numpy as np

from assistant.search.postings import Postings
from assistant.search.texts import hashes_of_forms
from assistant.search.thesaurus import Phrase, Term, phrase_of, terms_of

ANOTHER_NAME, A_SIGN = 0.9, 0.7
"""What each is worth, beside the very words."""
COMMON_SHARE, FEW_ROWS = 0.2, 50
"""A word that more of the records hold counts only where the topic has no other."""
_SLIGHT = 1e-4
_ACRONYM = re.compile(r"\b[A-Z]{3,5}\b")


@dataclass(frozen=True)
class Coverage:
    shares: np.ndarray
    """For each of the rows, from 0 to 1. Rare words count most."""
    lacks_a_subject: bool
    """The topic names a subject of which no row shows any sign."""
    lacks_an_acronym: bool
    """It has one of which no row shows any sign. A model places those by their letters."""


def coverage(postings: Postings, topic: str, size: int, rows: np.ndarray) -> Coverage:
    """Of some of `size` rows. A word that none holds counts fully against all."""
    covered, total, lacks_a_subject = np.zeros(len(rows), np.float32), 0.0, False
    acronyms, lacks_an_acronym = {(word.lower(),) for word in _ACRONYM.findall(topic)}, False
    for term in terms_of(topic):
        held = np.zeros(size, np.float32)
        for phrase, worth in _wordings(term):
            held[postings.holding([hashes_of_forms(word) for word in phrase], size)] = worth
        held = held.take(rows)
        holders = np.count_nonzero(held)
        lacks_a_subject |= bool(term.subjects) and not holders
        lacks_an_acronym |= term.said in acronyms and not holders
        is_common = holders > max(FEW_ROWS, COMMON_SHARE * len(rows))
        weight = _SLIGHT if is_common else float(np.log((len(rows) + 1) / (holders + 0.5)))
        total += weight
        covered += weight * held
    return Coverage(covered / total if total else covered, lacks_a_subject, lacks_an_acronym)


def _wordings(term: Term) -> list[tuple[Phrase, float]]:
    """The best last."""
    signs = [(phrase_of(sign), A_SIGN) for subject in term.subjects for sign in subject.signs]
    names = [(phrase_of(name), ANOTHER_NAME) for subject in term.subjects for name in subject.calling]
    return [*signs, *names, (term.said, 1)]
