"""Which rows of the matrix hold a word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SEGMENT = 1 << 20


@dataclass(frozen=True, eq=False)
class Postings:
    segments: tuple[np.ndarray, ...] = ()
    """Each is sorted, and an entry is a word's hash in the upper 32 bits and a row in the lower."""

    def extended(self, first_row: int, words_by_row: Sequence[bytes]) -> "Postings":
        rows = np.arange(first_row, first_row + len(words_by_row), dtype=np.uint64)
        hashes = np.frombuffer(b"".join(words_by_row), "<u4").astype(np.uint64)
        entries = hashes << 32 | np.repeat(rows, [len(words) // 4 for words in words_by_row])
        kept = self.segments
        if kept and len(kept[-1]) < SEGMENT:
            kept, entries = kept[:-1], np.concatenate([kept[-1], entries])
        entries.sort()
        return Postings((*kept, entries))

    def holding(self, words: Sequence[np.ndarray], size: int) -> np.ndarray:
        """The rows, out of `size`, that hold each of these words. A word is the hashes of its forms."""
        rows, *others = sorted(map(self._rows, words), key=len)
        for other in others if len(rows) else ():
            holds = np.zeros(size, bool)
            holds[other] = True
            rows = rows[holds[rows]]
        return rows

    def _rows(self, hashes: np.ndarray) -> np.ndarray:
        lowest = hashes.astype(np.uint64) << 32
        runs = [
            segment[start:end]
            for segment in self.segments
            for start, end in zip(
                segment.searchsorted(lowest), segment.searchsorted(lowest | 0xFFFFFFFF, "right"), strict=True
            )
        ]
        return np.concatenate(runs).astype(np.uint32)
