"""One pass over the records: embeds those whose text changed, and keeps each batch as it is done."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import sleep
from uuid import UUID

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from assistant.errors import AssistantDisabled, ModelError
from assistant.policy.payloads import Passage
from assistant.providers.failures import Refused, TooLong
from assistant.providers.transport import Transient
from assistant.register.models import Record
from assistant.search import texts
from assistant.search.embedders import Embedder, current_embedder
from assistant.search.models import Embedding, Space
from assistant.search.search import OTHER_LENGTH
from assistant.search.sources import Source, searchable, sources
from assistant.search.vectors import STORED, pack, unit

BATCH_RECORDS, BATCH_CHARACTERS = 50, 20_000
"""What is embedded and saved at one go."""
PATIENCE = (2, 4, 8, 16)
"""Seconds before each further try of a provider that is busy, unless it names its own delay."""
LONGEST_WAIT = 120
MOST_REFUSALS = 5


Progress = Callable[[int, int], None]
"""Told how many records are done, and of how many. It may raise, to stop the pass."""


@dataclass
class Pass:
    embedder: Embedder
    progress: Progress
    done: int = 0
    to_do: int = 0
    refused: int = 0
    uses_left: Counter[int] = field(default_factory=Counter)
    shared: dict[str, np.ndarray] = field(default_factory=dict)
    """The vectors of texts that later records have too."""

    def run(self, force: bool = False) -> int:
        """How many records it embedded. Raises Unavailable."""
        self.progress(0, 0)
        self.embedder.prepare()
        space = self._space(force)
        if not self.embedder.takes_phi:
            Embedding.objects.filter(record__is_phi=True).delete()
        stale = self._stale()
        self.to_do = len(stale)
        for batch in _batches(stale):
            self.progress(self.done, self.to_do)
            # Read again, since a record may have become phi while it waited.
            self._index(space, list(sources(self._eligible().filter(pk__in=batch))))
        self.progress(self.done, self.to_do)
        if self.refused:
            raise ModelError(f"Records that the provider refused: {self.refused}. See the audit.")
        return self.done

    def _eligible(self) -> QuerySet[Record]:
        return searchable() if self.embedder.takes_phi else searchable().filter(is_phi=False)

    def _space(self, force: bool) -> Space:
        if not force and (space := Space.objects.filter(fingerprint=self.embedder.fingerprint).first()):
            return space
        # The old vectors go only once the new model has shown that it works.
        probes = self._embed([Passage("", False, text) for text in texts.PROBES], as_queries=True)
        with transaction.atomic():
            Space.objects.all().delete()
            return Space.objects.create(
                fingerprint=self.embedder.fingerprint, model=self.embedder.model, probes=pack(probes)
            )

    def _stale(self) -> dict[UUID, int]:
        """With the length of each one's passages."""
        stale, fingerprint = {}, self.embedder.fingerprint
        for source in sources(self._eligible()):
            if source.stored_hash != source.content_hash(fingerprint):
                stale[source.pk] = sum(map(len, source.passages))
                self.uses_left.update(map(hash, source.passages))
        return stale

    def _index(self, space: Space, batch: list[Source]) -> None:
        try:
            vectors = self._vectors(batch)
        except (Refused, TooLong):
            # One text that the provider will not take must not keep the others out.
            if len(batch) == 1:
                self.refused += 1
                if self.refused >= MOST_REFUSALS:
                    raise
            else:
                for source in batch:
                    self._index(space, [source])
            return
        if any(vector.size * STORED.itemsize * len(texts.PROBES) != len(space.probes) for vector in vectors):
            raise ModelError(OTHER_LENGTH)
        self._store(space, batch, vectors)

    def _vectors(self, batch: list[Source]) -> list[np.ndarray]:
        new = {
            text: Passage(source.reference, source.is_phi, text)
            for source in batch
            for text in source.passages
            if text not in self.shared
        }
        if new:
            self.shared.update(zip(new, map(np.copy, self._embed(list(new.values()))), strict=True))
        vectors = [
            unit(sum(weight * self.shared[text] for text, weight in source.passages.items()))
            for source in batch
        ]
        for text in (text for source in batch for text in source.passages):
            self.uses_left[hash(text)] -= 1
            if self.uses_left[hash(text)] <= 0:
                self.shared.pop(text, None)
        return vectors

    def _embed(self, passages: Sequence[Passage], as_queries: bool = False) -> np.ndarray:
        pauses = iter(PATIENCE)
        while True:
            try:
                vectors = self.embedder.embed(passages, as_queries)
                break
            except Transient as error:
                pause = next(pauses, None)
                if pause is None or (error.wait or 0) > LONGEST_WAIT:
                    raise
                sleep(pause if error.wait is None else error.wait)
                self.progress(self.done, self.to_do)
        if current_embedder().fingerprint != self.embedder.fingerprint:
            raise AssistantDisabled("The embedding model was changed during the update.")
        return vectors

    def _store(self, space: Space, batch: list[Source], vectors: list[np.ndarray]) -> None:
        pks = [source.pk for source in batch]
        # A record deleted this very moment fails the batch, and its deletion asks for another pass.
        with suppress(IntegrityError), transaction.atomic():
            remaining = set(searchable().filter(pk__in=pks).values_list("pk", flat=True))
            rows = [
                Embedding(
                    space=space,
                    record_id=source.pk,
                    content_hash=source.content_hash(self.embedder.fingerprint),
                    is_enhancement=texts.is_enhancement(source.number),
                    vector=pack(vector),
                    words=texts.word_hashes("\n".join(source.fields)).tobytes(),
                )
                for source, vector in zip(batch, vectors, strict=True)
                if source.pk in remaining
            ]
            Embedding.objects.filter(record__in=pks).delete()
            Embedding.objects.bulk_create(rows)
        self.done += len(batch)


def _batches(lengths: dict[UUID, int]) -> Iterator[list[UUID]]:
    batch: list[UUID] = []
    for pk, length in lengths.items():
        if len(batch) == BATCH_RECORDS or (
            batch and sum(map(lengths.__getitem__, batch)) + length > BATCH_CHARACTERS
        ):
            yield batch
            batch = []
        batch.append(pk)
    if batch:
        yield batch
