"""The index in a worker's memory."""

import threading
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self
from uuid import UUID

import numpy as np

from assistant.search.models import Embedding, Space
from assistant.search.postings import Postings
from assistant.search.texts import PROBES, RELATED
from assistant.search.vectors import unpack

CHUNK = 500
CENTRING = 0.35


@dataclass(frozen=True, eq=False)
class Matrix:
    """A row for each embedding, by rising id.

    New embeddings go into spare rows, which older snapshots do not see, so a refresh copies no vector and
    disturbs no search. The rows of deleted embeddings stay until the spare ones run out.
    """

    space: UUID
    room: np.ndarray
    ids: np.ndarray
    is_enhancement: np.ndarray
    postings: Postings
    centre: np.ndarray
    """What any query has in common with others. It is taken off, or bare names would be near everything."""
    probes: np.ndarray
    on_topic: np.ndarray
    """The direction from the unrelated probes to the related ones."""

    @classmethod
    def empty(cls, space: UUID, probes: np.ndarray, capacity: int) -> Self:
        related, unrelated = np.split(probes.astype(np.float32), [len(RELATED)])
        centre = CENTRING * probes.astype(np.float32).mean(axis=0)
        return cls(
            space=space,
            room=np.empty((capacity, probes.shape[1]), np.float32),
            ids=np.empty(0, np.int64),
            is_enhancement=np.empty(0, bool),
            postings=Postings(),
            centre=centre,
            probes=probes.astype(np.float32) - centre,
            on_topic=related.mean(axis=0) - unrelated.mean(axis=0),
        )

    @property
    def vectors(self) -> np.ndarray:
        return self.room[: len(self.ids)]

    @property
    def last_id(self) -> int:
        return int(self.ids[-1]) if len(self.ids) else 0

    @property
    def spare_rows(self) -> int:
        return len(self.room) - len(self.ids)

    def extended(self, rows: list[Any]) -> Self:
        ids, is_enhancement, vectors, words = zip(*rows, strict=True)
        added = self.room[len(self.ids) : len(self.ids) + len(rows)]
        added[:] = unpack(b"".join(vectors), len(rows))
        return replace(
            self,
            ids=np.append(self.ids, ids),
            is_enhancement=np.append(self.is_enhancement, is_enhancement),
            postings=self.postings.extended(len(self.ids), words),
        )


_cached: dict[str, Matrix] = {}
_refreshing = threading.Lock()


def matrix_of(space: UUID, last_id: int) -> Matrix:
    """This process's matrix, brought up to the embedding `last_id`."""
    with _refreshing:
        matrix = _cached.get("matrix")
        if matrix and matrix.space == space and matrix.last_id >= last_id:
            return matrix
        stored = Embedding.objects.filter(space=space, pk__lte=last_id).order_by("pk")
        if (
            not matrix
            or matrix.space != space
            or stored.filter(pk__gt=matrix.last_id).count() > matrix.spare_rows
        ):
            # The old matrix goes first, so that memory never holds two.
            matrix = None
            _cached.clear()
            count, probes = stored.count(), unpack(Space.objects.get(pk=space).probes, len(PROBES))
            matrix = Matrix.empty(space, probes, capacity=count + max(CHUNK, count // 16))
        lacking = stored.filter(pk__gt=matrix.last_id).values_list("pk", "is_enhancement", "vector", "words")
        rows = lacking.iterator(CHUNK)
        while chunk := list(islice(rows, CHUNK)):
            matrix = matrix.extended(chunk)
        _cached["matrix"] = matrix
        return matrix
