"""A query against the index, within a set of records."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from django.db.models import QuerySet

from assistant.errors import ModelError, ModelMissing, Unavailable
from assistant.register.models import Record
from assistant.search.embedders import Embedder, current_embedder
from assistant.search.matrix import Matrix, matrix_of
from assistant.search.models import Embedding
from assistant.search.pools import Pool, pool_of
from assistant.search.ranking import Ranked, rank, rank_alike
from assistant.search.texts import explained

NO_INDEX = "The semantic index is empty for this model. Run: askgrc rebuild_semantic_index"
OTHER_LENGTH = (
    "The model's vectors changed length, though its name did not. Run: askgrc rebuild_semantic_index --force"
)

_embedded: ContextVar[dict[str, np.ndarray] | None] = ContextVar("embedded", default=None)


@dataclass(frozen=True)
class Matches:
    records: list[tuple[str, str]]
    """The list and the reference of each, best first."""
    unindexed: int
    """How many of the records could not be searched."""
    is_clear: bool
    """The nearest is on the topic, as far as one can tell, and not merely the nearest."""


@contextmanager
def embedding_each_topic_once() -> Iterator[None]:
    """For one question, which searches while it is planned and again when it is run."""
    token = _embedded.set({})
    try:
        yield
    finally:
        _embedded.reset(token)


def can_search() -> bool:
    try:
        embedder = current_embedder()
        return embedder.is_prepared and bool(_latest(embedder))
    except Unavailable:
        return False


def nearest(topic: str, among: QuerySet[Record], username: str, limit: int) -> Matches:
    """Raises Unavailable: a search that could not be made is not one that found nothing."""
    embedder = current_embedder()
    latest = _latest(embedder)
    known = {} if (remembered := _embedded.get()) is None else remembered
    if topic not in known:
        known[topic] = embedder.embed_query(explained(topic), username)
    matrix = matrix_of(*latest)
    if len(known[topic]) != matrix.vectors.shape[1]:
        raise ModelError(OTHER_LENGTH)
    pool = pool_of(matrix, among)
    return _matches(matrix, pool, rank(matrix, pool, topic, known[topic], limit))


def alike(record: Record, among: QuerySet[Record], limit: int) -> Matches | None:
    """By its stored vector, so nothing leaves. None if it has none yet."""
    matrix = matrix_of(*_latest(current_embedder()))
    stored = Embedding.objects.filter(record=record).values_list("pk", flat=True).first()
    rows = np.flatnonzero(matrix.ids == (stored or 0))
    if not len(rows):
        return None
    pool = pool_of(matrix, among)
    return _matches(matrix, pool, rank_alike(matrix, pool, int(rows[0]), limit))


def _matches(matrix: Matrix, pool: Pool, ranked: Ranked) -> Matches:
    ids = matrix.ids[ranked.rows].tolist()
    rows = Embedding.objects.filter(pk__in=ids).values_list("pk", "record__list", "record__reference")
    found = {pk: (name, reference) for pk, name, reference in rows}
    return Matches([found[each] for each in ids if each in found], pool.unindexed, ranked.is_clear)


def _latest(embedder: Embedder) -> tuple[UUID, int]:
    newest = Embedding.objects.order_by("-pk").values_list("space", "pk", "space__fingerprint").first()
    if not newest or newest[2] != embedder.fingerprint:
        raise ModelMissing(NO_INDEX)
    return newest[:2]
