"""Which rows of the matrix hold a word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SEGMENT = 1 << 20
COMMON_SHARE = 0.2
FEW_ROWS = 50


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

    def coverage(self, words: Sequence[np.ndarray], allowed: np.ndarray) -> np.ndarray:
        """For each row, the share of these words that it holds, those rare in `allowed` rows counting most.

        A word is the hashes of its forms. One that no row holds counts fully against all, so a query in
        another language covers little.
        """
        covered, total = np.zeros(len(allowed), np.float32), 0.0
        size = np.count_nonzero(allowed)
        for hashes in words:
            rows = self._rows(hashes)
            holders = min(np.count_nonzero(allowed.take(rows)), size)
            if holders <= max(FEW_ROWS, COMMON_SHARE * size):
                weight = float(np.log((size + 1) / (holders + 0.5)))
                total += weight
                covered[rows] += weight
        return covered / total if total else covered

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
