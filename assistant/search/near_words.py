"""How near single words are in meaning. Only the local model is asked, so no heading leaves the machine."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from assistant.errors import Unavailable
from assistant.policy.payloads import Passage
from assistant.providers.local import DEFAULT_MODELS
from assistant.search.embedders import LocalEmbedder, current_embedder


def nearest_words(said: Sequence[str], among: tuple[str, ...]) -> dict[str, tuple[str, float]]:
    """By word, the nearest and their cosine. None with another model, whose cosines are on another scale."""
    try:
        embedder = current_embedder()
        if (
            not (said and among and isinstance(embedder, LocalEmbedder))
            or embedder.model != DEFAULT_MODELS[0]
        ):
            return {}
        cosines = _embedded(said) @ _of_the_register(among).T
    except Unavailable:
        return {}
    return {word: (among[row.argmax()], float(row.max())) for word, row in zip(said, cosines, strict=True)}


def _embedded(words: Sequence[str]) -> np.ndarray:
    return current_embedder().embed([Passage("", False, word.lower()) for word in words])


_of_the_register = lru_cache(maxsize=8)(_embedded)
