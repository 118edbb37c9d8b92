"""Risks by likelihood and impact."""

from dataclasses import dataclass
from typing import ClassVar

from django.db.models import Count

from assistant.query import tree
from assistant.query.describe import lower_first
from assistant.query.heat import Grid
from assistant.query.selection import Selection
from assistant.query.serial import url_of
from assistant.register.storage import stored_value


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
    grid = Grid(counts)
    if not grid.placed:
        return None

    def square(likelihood: int, impact: int) -> Square:
        records = tree.narrowed(
            selection.query,
            tree.Compare(tree.Field(down.key), "=", tree.Constant(likelihood)),
            tree.Compare(tree.Field(across.key), "=", tree.Constant(impact)),
        )
        count = grid.count(likelihood, impact)
        return Square(
            likelihood, impact, count, grid.heat(likelihood, impact), url_of(records) if count else ""
        )

    rows = [[square(likelihood, impact) for impact in grid.steps] for likelihood in reversed(grid.steps)]
    unplaced = sum(counts.values()) - sum(grid.placed.values())
    return HeatMap(rows, unplaced, lower_first(down.label), lower_first(across.label))
