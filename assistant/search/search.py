"""A query against the index, within a set of requirements."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import QuerySet

from assistant.errors import ModelError, ModelMissing, Unavailable
from assistant.register.models import Revision
from assistant.search.embedders import Embedder, current_embedder
from assistant.search.matrix import Matrix, matrix_of
from assistant.search.models import Embedding
from assistant.search.ranking import rank
from assistant.search.texts import explained

NO_INDEX = "The semantic index is empty for this model. Run: askgrc rebuild_semantic_index"
OTHER_LENGTH = (
    "The model's vectors changed length, though its name did not. Run: askgrc rebuild_semantic_index --force"
)
MASKS_KEPT = 64


@dataclass(frozen=True)
class Matches:
    references: list[str]
    """Best first."""
    unindexed: int
    """How many of the requirements could not be searched."""


def can_search() -> bool:
    try:
        embedder = current_embedder()
        return embedder.is_prepared and bool(_latest(embedder))
    except Unavailable:
        return False


def nearest(query: str, requirements: QuerySet[Any], username: str, limit: int) -> Matches:
    """Raises Unavailable: a search that could not be made is not one that found nothing."""
    embedder = current_embedder()
    space, last_id = _latest(embedder)
    vector = embedder.embed_query(explained(query), username)
    matrix = matrix_of(space, last_id)
    if len(vector) != matrix.vectors.shape[1]:
        raise ModelError(OTHER_LENGTH)
    allowed, unindexed = _mask(matrix, requirements)
    ids = matrix.ids[rank(matrix, query, vector, allowed, limit)].tolist()
    references = dict(Embedding.objects.filter(pk__in=ids).values_list("pk", "requirement__reference"))
    return Matches([references[each] for each in ids if each in references], unindexed)


def _latest(embedder: Embedder) -> tuple[UUID, int]:
    newest = Embedding.objects.order_by("-pk").values_list("space", "pk", "space__fingerprint").first()
    if not newest or newest[2] != embedder.fingerprint:
        raise ModelMissing(NO_INDEX)
    return newest[:2]


_masks: dict[Hashable, tuple[np.ndarray, int]] = {}
_masking = threading.Lock()


def _mask(matrix: Matrix, requirements: QuerySet[Any]) -> tuple[np.ndarray, int]:
    """Which rows are among the requirements. Listing them costs more than ranking them, hence the cache."""
    listing = requirements.order_by().values_list("embedding", flat=True)
    if listing.query.is_empty():
        return np.zeros(len(matrix.ids), bool), 0
    key = (Revision.current(), matrix.space, matrix.last_id, len(matrix.ids), listing.query.sql_with_params())
    if not (mask := _masks.get(key)):
        ids = np.fromiter((each or 0 for each in listing.iterator()), np.int64)
        allowed = np.isin(matrix.ids, ids)
        mask = allowed, len(ids) - int(allowed.sum())
        with _masking:
            _masks[key] = mask
            if len(_masks) > MASKS_KEPT:
                del _masks[next(iter(_masks))]
    return mask
