"""Who computes embeddings, as the settings and the policy have it now."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from assistant.errors import AssistantDisabled, ModelMissing
from assistant.policy import gate
from assistant.policy.effective import current_policy, may_leave, provider_refusal
from assistant.policy.payloads import Passage
from assistant.providers import local
from assistant.providers.endpoints import embedding_endpoint, embedding_provider
from assistant.search.texts import PROBES
from assistant.search.vectors import unit
from config import env
from config.schema import Configuration

NOT_ENABLED = "Semantic search is not enabled: set AI_ASSISTANT_SEMANTIC_ENABLED to true."
_PROBES_DIGEST = hashlib.sha256("\n".join(PROBES).encode()).hexdigest()


class Prefixes(NamedTuple):
    query: str = ""
    document: str = ""


_PREFIXES = {
    "embeddinggemma": Prefixes("task: search result | query: ", "title: none | text: "),
}
"""By a part of its name, what a model was trained to find before a text. No server adds it."""


class Embedder(ABC):
    """Its vectors have unit length. Its methods raise Unavailable."""

    provider: str
    model: str
    takes_phi = True
    is_prepared = True

    @property
    def prefixes(self) -> Prefixes:
        return next((each for name, each in _PREFIXES.items() if name in self.model.lower()), Prefixes())

    @property
    def fingerprint(self) -> str:
        parts = [self.provider, self.model, _PROBES_DIGEST, *filter(None, self.prefixes)]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()

    def prepare(self) -> None:  # noqa: B027
        """Whatever is slow and needed once."""

    def embed(self, passages: Sequence[Passage], as_queries: bool = False) -> np.ndarray:
        prefix = self.prefixes.query if as_queries else self.prefixes.document
        return unit(self._vectors([replace(passage, text=prefix + passage.text) for passage in passages]))

    def embed_query(self, text: str, username: str) -> np.ndarray:
        return unit(self._query_vector(self.prefixes.query + text, username))

    @abstractmethod
    def _vectors(self, passages: Sequence[Passage]) -> ArrayLike: ...

    @abstractmethod
    def _query_vector(self, text: str, username: str) -> ArrayLike: ...


class LocalEmbedder(Embedder):
    provider = "local"

    def __init__(self, configuration: Configuration) -> None:
        if reason := provider_refusal(current_policy(configuration), self.provider):
            raise AssistantDisabled(reason)
        if not local.is_installed():
            raise ModelMissing(local.NOT_INSTALLED)
        self._candidates = local.candidates(configuration.assistant.embed_model, configuration.home)
        self._use(self._candidates[0])

    def prepare(self) -> None:
        self._use(local.first_to_be_had(self._candidates))

    def _use(self, model: local.LocalModel) -> None:
        self._local, self.model, self.is_prepared = model, model.name, model.is_prepared

    def _vectors(self, passages: Sequence[Passage]) -> ArrayLike:
        return self._local.embed([passage.text for passage in passages])

    def _query_vector(self, text: str, username: str) -> ArrayLike:
        return self._local.embed([text])[0]


class RemoteEmbedder(Embedder):
    def __init__(self, configuration: Configuration) -> None:
        endpoint = embedding_endpoint(configuration.assistant)
        if reason := gate.refusal(configuration, endpoint, phi=[False]):
            raise AssistantDisabled(reason)
        self.provider, self.model = endpoint.provider, endpoint.model
        self.takes_phi = may_leave(current_policy(configuration), phi=True)

    def _vectors(self, passages: Sequence[Passage]) -> ArrayLike:
        return gate.embed(passages)

    def _query_vector(self, text: str, username: str) -> ArrayLike:
        return gate.embed_query(text, username=username)


def current_embedder() -> Embedder:
    """Raises Unavailable, with the setting to change, if nothing may be embedded. It embeds nothing."""
    configuration = env.current()
    if not configuration.assistant.semantic_enabled:
        raise AssistantDisabled(NOT_ENABLED)
    is_local = embedding_provider(configuration.assistant) == LocalEmbedder.provider
    return LocalEmbedder(configuration) if is_local else RemoteEmbedder(configuration)
