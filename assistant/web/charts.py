"""The geometry of the charts. Templates draw it as SVG and tables, each with a text equivalent."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, ClassVar

from django.db.models import Count

from assistant.query.results import Group
from assistant.register.access import visible
from assistant.register.display import format_day, format_number
from assistant.register.kinds import KINDS, Kind
from assistant.register.models import Person
from assistant.tools.addresses import list_url
from assistant.tools.selection import select

_USUAL_SCALE = 5
_LARGEST_SCALE = 10
_HEAT_STEPS = (0.16, 0.36, 0.59)
"""Shares of the highest level. On a scale of five, the colour changes at 5, 10 and 15."""
_MOST_POINTS = 120
_WIDTH, _HEIGHT, _MARGIN = 600, 150, 10


@dataclass(frozen=True)
class Bar:
    group: Group
    start: str
    length: str
    """Percentages, as text so that no language writes them with a comma."""


def bars(groups: list[Group]) -> list[Bar]:
    largest = max((group.count for group in groups), default=1)
    return [Bar(group, "0", f"{100 * group.count / largest:.1f}") for group in groups]


def stacked(groups: list[Group]) -> list[Bar]:
    order = ["compliant", "partially_compliant", "non_compliant"]
    groups = sorted(
        groups, key=lambda group: order.index(group.value) if group.value in order else len(order)
    )
    total = sum(group.count for group in groups)
    starts = accumulate((group.count for group in groups), initial=0)
    return [
        Bar(group, f"{100 * start / total:.2f}", f"{100 * group.count / total:.2f}")
        for group, start in zip(groups, starts, strict=False)
    ]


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
    rows: list[list[Square]]
    unplaced: int


def heat_map(person: Person, arguments: dict[str, Any]) -> HeatMap | None:
    kind = KINDS["risks"]
    risks = select(person, kind, arguments).records.order_by()
    counts = {
        (x, y): count for x, y, count in risks.values_list("likelihood", "impact").annotate(Count("pk"))
    }
    steps = range(1, _LARGEST_SCALE + 1)
    placed = {pair: count for pair, count in counts.items() if pair[0] in steps and pair[1] in steps}
    if not placed:
        return None
    scale = int(max(_USUAL_SCALE, *(value for pair in placed for value in pair)))

    def square(likelihood: int, impact: int) -> Square:
        here = {"likelihood_min": likelihood, "likelihood_max": likelihood}
        here |= {"impact_min": impact, "impact_max": impact}
        heat = sum(likelihood * impact / scale**2 > share for share in _HEAT_STEPS)
        return Square(
            likelihood, impact, placed.get((likelihood, impact), 0), heat, list_url(kind, arguments | here)
        )

    grid = [
        [square(likelihood, impact) for impact in range(1, scale + 1)] for likelihood in range(scale, 0, -1)
    ]
    return HeatMap(grid, sum(counts.values()) - sum(placed.values()))


@dataclass(frozen=True)
class Point:
    x: str
    y: str
    day: str
    value: str


@dataclass(frozen=True)
class Line:
    template: ClassVar[str] = "charts/line.html"
    leads: ClassVar[bool] = True
    """It says more than the first few cards, so it comes before them."""
    indicator: Any
    points: list[Point]
    target: Point | None


def line(person: Person, arguments: dict[str, Any]) -> Line | None:
    """Only for measurements of one indicator, since others share no unit."""
    measurements = select(person, KINDS["measurements"], arguments).records
    indicators = list(measurements.order_by().values_list("indicator", flat=True).distinct()[:2])
    dated = measurements.exclude(date=None).exclude(value=None).order_by("-date")
    series = list(dated.values_list("date", "value")[:_MOST_POINTS])[::-1]
    indicator = visible(person, KINDS["indicators"]).filter(pk__in=indicators).first()
    if len(indicators) != 1 or len(series) < 2 or not indicator:
        return None
    values = [value for _, value in series] + ([] if indicator.target is None else [indicator.target])
    first, days = series[0][0], (series[-1][0] - series[0][0]).days or 1
    low, spread = min(values), (max(values) - min(values)) or 1

    def point(day: Any, value: float) -> Point:
        x = _MARGIN + (day - first).days / days * (_WIDTH - 2 * _MARGIN)
        y = _HEIGHT - _MARGIN - (value - low) / spread * (_HEIGHT - 2 * _MARGIN)
        return Point(
            f"{x:.1f}", f"{y:.1f}", format_day(day), f"{format_number(value)} {indicator.unit}".strip()
        )

    target = None if indicator.target is None else point(first, indicator.target)
    return Line(indicator, [point(*pair) for pair in series], target)


def for_list(person: Person, kind: Kind, arguments: dict[str, Any]) -> HeatMap | Line | None:
    draw = {"risks": heat_map, "measurements": line}.get(kind.name)
    return draw(person, arguments) if draw else None
