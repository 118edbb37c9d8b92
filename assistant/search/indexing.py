"""One pass over the requirements: embeds those whose text changed, and keeps each batch as it is done."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from time import sleep
from typing import Any
from uuid import UUID

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from assistant.errors import AssistantDisabled, ModelError
from assistant.policy.payloads import Passage
from assistant.providers.failures import Refused, TooLong
from assistant.providers.transport import Transient
from assistant.register.models import Record
from assistant.register.translations import translations
from assistant.search import texts
from assistant.search.embedders import Embedder, current_embedder
from assistant.search.models import Embedding, Space
from assistant.search.search import OTHER_LENGTH
from assistant.search.vectors import STORED, pack, unit

BATCH = 10
"""Requirements, whose passages fit one request to a provider."""
PATIENCE = (2, 4, 8, 16)
"""Seconds before each further try of a provider that is busy, unless it names its own delay."""
LONGEST_WAIT = 120
MOST_REFUSALS = 5


Progress = Callable[[int, int], None]
"""Told how many requirements are done, and of how many. It may raise, to stop the pass."""


def requirements() -> QuerySet[Record]:
    return Record.objects.filter(list="requirements")


@dataclass(frozen=True)
class Source:
    pk: UUID
    reference: str
    title: str
    cells: dict[str, str]
    is_phi: bool
    stored_hash: str | None

    @property
    def number(self) -> str:
        return self.cells.get("number", "")

    @cached_property
    def wordings(self) -> list[texts.Wording]:
        translated = (texts.Wording(**each) for _, each in sorted(translations(self.cells).items()))
        own = texts.Wording(self.title, self.cells.get("description", ""), self.cells.get("guidance", ""))
        return [own, *translated]

    @cached_property
    def passages(self) -> Counter[str]:
        return texts.passages(self.wordings)

    @property
    def fields(self) -> list[str]:
        return [self.number, *(text for wording in self.wordings for text in vars(wording).values())]

    def content_hash(self, embedder: Embedder) -> str:
        return hashlib.sha256(json.dumps([embedder.fingerprint, *self.fields]).encode()).hexdigest()


def _sources(records: QuerySet[Any]) -> Iterator[Source]:
    rows = records.values_list("pk", "reference", "title", "cells", "is_phi", "embedding__content_hash")
    return (Source(*row) for row in rows.iterator())


@dataclass
class Pass:
    embedder: Embedder
    progress: Progress
    done: int = 0
    to_do: int = 0
    refused: int = 0
    uses_left: Counter[int] = field(default_factory=Counter)
    shared: dict[str, np.ndarray] = field(default_factory=dict)
    """The vectors of texts that later requirements have too."""

    def run(self, force: bool = False) -> int:
        """How many requirements it embedded. Raises Unavailable."""
        self.progress(0, 0)
        self.embedder.prepare()
        space = self._space(force)
        if not self.embedder.takes_phi:
            Embedding.objects.filter(requirement__is_phi=True).delete()
        stale = self._stale()
        self.to_do = len(stale)
        for start in range(0, len(stale), BATCH):
            self.progress(self.done, self.to_do)
            # Read again, since a requirement may have become phi while it waited.
            self._index(space, list(_sources(self._eligible().filter(pk__in=stale[start : start + BATCH]))))
        self.progress(self.done, self.to_do)
        if self.refused:
            raise ModelError(f"Requirements that the provider refused: {self.refused}. See the audit.")
        return self.done

    def _eligible(self) -> QuerySet[Any]:
        return requirements() if self.embedder.takes_phi else requirements().filter(is_phi=False)

    def _space(self, force: bool) -> Space:
        if not force and (space := Space.objects.filter(fingerprint=self.embedder.fingerprint).first()):
            return space
        # The old vectors go only once the new model has shown that it works.
        probes = self._embed([Passage("", False, text) for text in texts.PROBES])
        with transaction.atomic():
            Space.objects.all().delete()
            return Space.objects.create(
                fingerprint=self.embedder.fingerprint, model=self.embedder.model, probes=pack(probes)
            )

    def _stale(self) -> list[UUID]:
        stale = []
        for source in _sources(self._eligible()):
            if source.stored_hash != source.content_hash(self.embedder):
                stale.append(source.pk)
                self.uses_left.update(map(hash, source.passages))
        return stale

    def _index(self, space: Space, sources: list[Source]) -> None:
        try:
            vectors = self._vectors(sources)
        except (Refused, TooLong):
            # One text that the provider will not take must not keep the others out.
            if len(sources) == 1:
                self.refused += 1
                if self.refused >= MOST_REFUSALS:
                    raise
            else:
                for source in sources:
                    self._index(space, [source])
            return
        if any(vector.size * STORED.itemsize * len(texts.PROBES) != len(space.probes) for vector in vectors):
            raise ModelError(OTHER_LENGTH)
        self._store(space, sources, vectors)

    def _vectors(self, sources: list[Source]) -> list[np.ndarray]:
        new = {
            text: Passage(source.reference, source.is_phi, text)
            for source in sources
            for text in source.passages
            if text not in self.shared
        }
        if new:
            self.shared.update(zip(new, map(np.copy, self._embed(list(new.values()))), strict=True))
        vectors = [
            unit(sum(weight * self.shared[text] for text, weight in source.passages.items()))
            for source in sources
        ]
        for text in (text for source in sources for text in source.passages):
            self.uses_left[hash(text)] -= 1
            if self.uses_left[hash(text)] <= 0:
                self.shared.pop(text, None)
        return vectors

    def _embed(self, passages: Sequence[Passage]) -> np.ndarray:
        pauses = iter(PATIENCE)
        while True:
            try:
                vectors = self.embedder.embed(passages)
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

    def _store(self, space: Space, sources: list[Source], vectors: list[np.ndarray]) -> None:
        pks = [source.pk for source in sources]
        # A requirement deleted this very moment fails the batch, and its deletion asks for another pass.
        with suppress(IntegrityError), transaction.atomic():
            remaining = set(requirements().filter(pk__in=pks).values_list("pk", flat=True))
            rows = [
                Embedding(
                    space=space,
                    requirement_id=source.pk,
                    content_hash=source.content_hash(self.embedder),
                    is_enhancement=texts.is_enhancement(source.number),
                    vector=pack(vector),
                    words=texts.word_hashes("\n".join(source.fields)).tobytes(),
                )
                for source, vector in zip(sources, vectors, strict=True)
                if source.pk in remaining
            ]
            Embedding.objects.filter(requirement__in=pks).delete()
            Embedding.objects.bulk_create(rows)
        self.done += len(sources)
