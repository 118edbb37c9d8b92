"""Which rows answer a query, and in what order.

Models differ in their scale of similarity, so each constant here is a number of standard deviations.
"""

import numpy as np

from assistant.search.matrix import Matrix
from assistant.search.texts import explained, word_hashes

FLOOR = 2.5
"""Above what unrelated topics score at best, for a query to have any answer."""
COMPANION_FLOOR = 1.0
"""The same, for the rows that come with one that passed the floor."""
WORDS_BONUS = 3.0
"""For holding all of the query's words."""
ENHANCEMENT_PENALTY = 0.6
"""Someone who names a topic wants its base control first."""
REACH = 2.5
"""Below the best match, past which a row is no longer a near one."""


def rank(matrix: Matrix, query: str, vector: np.ndarray, allowed: np.ndarray, limit: int) -> np.ndarray:
    """The nearest of the `allowed` rows, best first. The other rows have no say in it."""
    similarity = matrix.vectors @ vector
    coverage = np.maximum.reduce(
        [matrix.postings.coverage(word_hashes(text), allowed) for text in {query, explained(query)}]
    )
    chance, spread = _by_chance(matrix, vector)
    is_on_topic = (allowed & (similarity > chance + FLOOR * spread)).any()
    is_near = similarity > chance + (COMPANION_FLOOR if is_on_topic else FLOOR) * spread
    rows = np.flatnonzero(allowed & (is_near | (coverage > 0.999)))
    if not len(rows):
        return rows
    deviations = similarity[rows] / max(float(similarity.compress(allowed).std()), 1e-6)
    scores = (
        deviations + WORDS_BONUS * coverage[rows] ** 2 - ENHANCEMENT_PENALTY * matrix.is_enhancement[rows]
    )
    near = np.flatnonzero(scores >= scores.max() - REACH)
    if len(near) > limit:
        near = np.sort(near[np.argpartition(-scores[near], limit)[:limit]])
    return rows[near[np.argsort(-scores[near], kind="stable")]]


def _by_chance(matrix: Matrix, vector: np.ndarray) -> tuple[float, float]:
    """The mean and deviation of an unrelated topic's best similarity.

    The mean is lowered by as much as the query leans towards security more than those topics do.
    """
    best = matrix.unrelated_best + matrix.unrelated @ matrix.on_topic
    return float(best.mean() - vector @ matrix.on_topic), max(float(best.std()), 1e-4)
