"""The rows of the matrix that one search ranks: those of the records that its asker may see."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from assistant.register.models import Record, Revision
from assistant.search.matrix import Matrix

KEPT = 64
_CHUNK = 5000
_FEW = 0.2
"""Below this share of the matrix, copying rows out costs less than multiplying all."""


@dataclass(frozen=True, eq=False)
class Pool:
    rows: np.ndarray
    probes_best: np.ndarray
    """Each probe's highest similarity to any of them."""
    unindexed: int

    def similarity(self, matrix: Matrix, vector: np.ndarray) -> np.ndarray:
        if len(self.rows) < _FEW * len(matrix.ids):
            return np.asarray(matrix.vectors[self.rows] @ vector)
        return np.asarray((matrix.vectors @ vector).take(self.rows))


_pools: dict[Hashable, Pool] = {}
_keeping = threading.Lock()


def pool_of(matrix: Matrix, records: QuerySet[Record]) -> Pool:
    """Listing the records costs more than ranking them, hence the cache."""
    listing = records.order_by().values_list("embedding", flat=True)
    key = (Revision.current(), matrix.space, matrix.last_id, len(matrix.ids), listing.query.sql_with_params())
    if not (pool := _pools.get(key)):
        ids = np.fromiter((each or 0 for each in listing.iterator()), np.int64)
        rows = np.flatnonzero(np.isin(matrix.ids, ids))
        best = np.full(len(matrix.probes), -1, np.float32)
        for start in range(0, len(rows), _CHUNK):
            similarities = matrix.vectors[rows[start : start + _CHUNK]] @ matrix.probes.T
            best = np.maximum(best, similarities.max(axis=0))
        pool = Pool(rows, best, len(ids) - len(rows))
        with _keeping:
            _pools[key] = pool
            if len(_pools) > KEPT:
                del _pools[next(iter(_pools))]
    return pool
