"""The square of likelihood by impact, as pages and documents draw it."""

from collections.abc import Mapping
from typing import Any

_USUAL_SCALE = 5
_STEPS = range(1, 11)
_HEAT_STEPS = (0.16, 0.36, 0.59)
"""Shares of the highest level. On a scale of five, the colour changes at 5, 10 and 15."""


class Grid:
    def __init__(self, counts: Mapping[tuple[Any, Any], int]):
        self.placed = {(x, y): count for (x, y), count in counts.items() if x in _STEPS and y in _STEPS}
        self.steps = range(1, int(max([_USUAL_SCALE, *map(max, self.placed)])) + 1)

    def count(self, likelihood: int, impact: int) -> int:
        return self.placed.get((likelihood, impact), 0)

    def heat(self, likelihood: int, impact: int) -> int:
        return sum(likelihood * impact / len(self.steps) ** 2 > share for share in _HEAT_STEPS)
