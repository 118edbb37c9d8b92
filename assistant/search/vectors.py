"""Vectors as they are compared, and as they are stored."""

import numpy as np
from numpy.typing import ArrayLike

STORED = np.dtype("<f2")


def unit(vectors: ArrayLike) -> np.ndarray:
    array = np.asarray(vectors, dtype=np.float32)
    return array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12)


def pack(vectors: np.ndarray) -> bytes:
    return vectors.astype(STORED).tobytes()


def unpack(stored: bytes | memoryview, rows: int) -> np.ndarray:
    return np.frombuffer(stored, STORED).reshape(rows, -1)
