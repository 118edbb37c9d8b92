"""Risks by likelihood and impact."""

from dataclasses import dataclass
from typing import ClassVar

from django.db.models import Count

from assistant.query import tree
from assistant.query.describe import lower_first
from assistant.query.selection import Selection
from assistant.query.serial import url_of
from assistant.register.storage import stored_value

_USUAL_SCALE = 5
_STEPS = range(1, 11)
_HEAT_STEPS = (0.16, 0.36, 0.59)
"""Shares of the highest level. On a scale of five, the colour changes at 5, 10 and 15."""


@dataclass(frozen=True)
class Square:
    likelihood: int
    impact: int
    count: int
    heat: int
    url: str


@dataclass(frozen=True)
class HeatMap:
    template: ClassVar[str] = "charts/heat_map.html"
    leads: ClassVar[bool] = False
    rows: list[list[Square]]
    unplaced: int
    likelihood_label: str
    impact_label: str


def heat_map(selection: Selection) -> HeatMap | None:
    down, across = selection.list.columns["likelihood"], selection.list.columns["impact"]
    pairs = selection.records.order_by().annotate(x=stored_value(down), y=stored_value(across))
    counts = {(x, y): count for x, y, count in pairs.values_list("x", "y").annotate(Count("pk"))}
    placed = {(x, y): count for (x, y), count in counts.items() if x in _STEPS and y in _STEPS}
    if not placed:
        return None
    scale = int(max(_USUAL_SCALE, *(step for pair in placed for step in pair)))

    def square(likelihood: int, impact: int) -> Square:
        records = tree.narrowed(
            selection.query,
            tree.Compare(tree.Field(down.key), "=", tree.Constant(likelihood)),
            tree.Compare(tree.Field(across.key), "=", tree.Constant(impact)),
        )
        heat = sum(likelihood * impact / scale**2 > share for share in _HEAT_STEPS)
        count = placed.get((likelihood, impact), 0)
        return Square(likelihood, impact, count, heat, url_of(records) if count else "")

    steps = range(1, scale + 1)
    grid = [[square(likelihood, impact) for impact in steps] for likelihood in reversed(steps)]
    unplaced = sum(counts.values()) - sum(placed.values())
    return HeatMap(grid, unplaced, lower_first(down.label), lower_first(across.label))
