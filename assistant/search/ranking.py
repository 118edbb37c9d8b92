"""Which rows answer a query, and in what order.

Models differ in their scale of similarity, so scores here are in standard deviations.
"""

from dataclasses import dataclass

import numpy as np

from assistant.search.coverage import coverage
from assistant.search.matrix import Matrix
from assistant.search.pools import Pool
from assistant.search.texts import RELATED

FLOOR = 2.2
"""Above what unrelated topics score at best, for a topic to have any answer."""
CLEAR = 0.7
"""The share of a usual topic's score, for that answer to be given and not merely offered.

Terse records score less on any topic than well-described ones.
"""
WORDS_EVIDENCE, WORDS_BONUS = 5.0, 3.0
"""For holding all of the query's words: towards those floors, and towards a better place."""
LACKING = 1.4
"""Off the same, where the register shows no sign of a subject that the thesaurus knows."""
ENHANCEMENT_PENALTY = 0.9
"""Someone who names a topic wants its base control first."""
EVIDENCE_REACH, REACH = 3.0, 2.5
"""Below the best match, past which a row is no longer a near one: against chance, and against the others."""
ALIKE_STRICTNESS = 2
"""Two records of one register are always somewhat alike, so the reach is this much shorter."""
_HANDFUL = 10


@dataclass(frozen=True)
class Ranked:
    rows: np.ndarray
    """Of the matrix, best first."""
    is_clear: bool = False


def rank(matrix: Matrix, pool: Pool, query: str, vector: np.ndarray, limit: int) -> Ranked:
    """The nearest rows of the pool. The other rows have no say in it."""
    if not len(pool.rows):
        return Ranked(pool.rows)
    vector = vector - matrix.centre
    similarity = pool.similarity(matrix, vector)
    held = coverage(matrix.postings, query, len(matrix.ids), pool.rows)
    scale = _scale(matrix, pool)
    evidence = scale.evidence(vector, similarity) + WORDS_EVIDENCE * held.shares
    clarity = float(evidence.max()) - LACKING * held.lacks_a_subject
    is_near = evidence > max(FLOOR, float(evidence.max()) - EVIDENCE_REACH) if clarity > FLOOR else False
    has_every_word = held.shares > 0.999
    near = np.flatnonzero(is_near | has_every_word)
    scores = _deviations(similarity, near, scale.spread) + WORDS_BONUS * held.shares[near] ** 2
    scores -= ENHANCEMENT_PENALTY * matrix.is_enhancement[pool.rows[near]]
    stands_out = clarity > max(FLOOR, CLEAR * scale.usual) and not held.lacks_an_acronym
    return Ranked(_best(pool.rows[near], scores, limit), stands_out or bool(has_every_word.any()))


def rank_alike(matrix: Matrix, pool: Pool, row: int, limit: int) -> Ranked:
    """The rows of the pool that are nearest to another, which is not among them."""
    if not len(pool.rows):
        return Ranked(pool.rows)
    vector = matrix.vectors[row] - matrix.centre
    similarity = pool.similarity(matrix, vector)
    scale = _scale(matrix, pool)
    near = np.flatnonzero((scale.evidence(vector, similarity) > FLOOR) & (pool.rows != row))
    scores = ALIKE_STRICTNESS * _deviations(similarity, near, scale.spread)
    return Ranked(_best(pool.rows[near], scores, limit), is_clear=True)


def _deviations(similarity: np.ndarray, near: np.ndarray, spread: float) -> np.ndarray:
    """A handful of records has no deviation to speak of, so that of chance stands in."""
    deviation = float(similarity.std()) if len(similarity) >= _HANDFUL else spread
    return np.asarray(similarity[near] / max(deviation, 1e-6))


def _best(rows: np.ndarray, scores: np.ndarray, limit: int) -> np.ndarray:
    near = np.flatnonzero(scores >= scores.max(initial=-np.inf) - REACH)
    if len(near) > limit:
        near = np.sort(near[np.argpartition(-scores[near], limit)[:limit]])
    return np.asarray(rows[near[np.argsort(-scores[near], kind="stable")]])


@dataclass(frozen=True)
class _Scale:
    on_topic: np.ndarray
    chance: float
    spread: float
    """The mean and the deviation of an unrelated topic's best similarity."""
    usual: float
    """How far above chance the best row is, for a usual topic of the trade."""

    def evidence(self, vector: np.ndarray, similarity: np.ndarray) -> np.ndarray:
        """How far above chance each row is. A topic gains by as much as it leans towards security."""
        return (similarity + (float(vector @ self.on_topic) - self.chance)) / self.spread


def _scale(matrix: Matrix, pool: Pool) -> _Scale:
    related, unrelated = np.split(pool.probes_best + matrix.probes @ matrix.on_topic, [len(RELATED)])
    chance, spread = float(unrelated.mean()), max(float(unrelated.std()), 1e-4)
    usual = (float(np.median(related)) - chance) / spread
    return _Scale(matrix.on_topic, chance, spread, usual)
