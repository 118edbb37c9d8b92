"""The geometry of the charts. Templates draw it as SVG and tables, each with a text equivalent."""

from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from typing import ClassVar

from django.db.models import Count

from assistant.query import tree
from assistant.query.results import Group, Result
from assistant.query.selection import Selection
from assistant.query.serial import url_of
from assistant.register.access import visible
from assistant.register.formats import format_day, format_number
from assistant.register.models import Link
from assistant.register.storage import stored_value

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
    largest = max(map(size_of, groups), default=0) or 1
    return [Bar(group, "0", f"{100 * max(size_of(group), 0) / largest:.1f}") for group in groups]


def size_of(group: Group) -> float:
    """Its first figure, or else its count."""
    value = group.figures[0].value if group.figures else group.count
    return value if isinstance(value, int | float) else 0


def size_text(group: Group) -> str:
    return " · ".join(figure.text for figure in group.figures) or format_number(group.count)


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


def heat_map(selection: Selection) -> HeatMap | None:
    axes = [stored_value(selection.list.columns[key]) for key in ("likelihood", "impact")]
    pairs = selection.records.order_by().annotate(x=axes[0], y=axes[1]).values_list("x", "y")
    counts = {(x, y): count for x, y, count in pairs.annotate(Count("pk"))}
    steps = range(1, _LARGEST_SCALE + 1)
    placed = {pair: count for pair, count in counts.items() if pair[0] in steps and pair[1] in steps}
    if not placed:
        return None
    scale = int(max(_USUAL_SCALE, *(value for pair in placed for value in pair)))

    def square(likelihood: int, impact: int) -> Square:
        here = {"likelihood": likelihood, "impact": impact}
        tests = (tree.Compare(tree.Field(key), "=", tree.Constant(value)) for key, value in here.items())
        url = url_of(tree.Query("risks", tree.all_of(tree.selection_of(selection.query), *tests)))
        heat = sum(likelihood * impact / scale**2 > share for share in _HEAT_STEPS)
        return Square(likelihood, impact, placed.get((likelihood, impact), 0), heat, url)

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
    url: str = ""


@dataclass(frozen=True)
class Line:
    template: ClassVar[str] = "charts/line.html"
    leads: ClassVar[bool] = True
    """It says more than the first few cards, so it comes before them."""
    title: str
    points: list[Point]
    target: Point | None = None


class _Plot:
    def __init__(self, places: list[float], values: list[float]):
        self.first, self.width = min(places), (max(places) - min(places)) or 1
        self.low, self.height = min(values), (max(values) - min(values)) or 1

    def point(self, place: float, value: float, *labels: str) -> Point:
        x = _MARGIN + (place - self.first) / self.width * (_WIDTH - 2 * _MARGIN)
        y = _HEIGHT - _MARGIN - (value - self.low) / self.height * (_HEIGHT - 2 * _MARGIN)
        return Point(f"{x:.1f}", f"{y:.1f}", *labels)


def measurements_line(selection: Selection) -> Line | None:
    """Only for measurements of one indicator, since others share no unit."""
    columns, records = selection.list.columns, selection.records
    linked = Link.objects.filter(source__in=records.order_by().values("pk"), column="indicator")
    indicators = list(linked.values_list("target", flat=True).distinct()[:2])
    dated = records.annotate(day=stored_value(columns["date"]), value=stored_value(columns["value"]))
    rows = dated.exclude(day=None).exclude(value=None).order_by("-day").values_list("day", "value")
    series = [(date.fromisoformat(day), value) for day, value in rows[:_MOST_POINTS]][::-1]
    indicator = visible(selection.person, columns["indicator"].linked).filter(pk__in=indicators).first()
    if len(indicators) != 1 or len(series) < 2 or not indicator:
        return None
    target, unit = indicator.values.get("target"), indicator.cells.get("unit", "")
    plot = _Plot(
        [day.toordinal() for day, _ in series],
        [v for v in (*(v for _, v in series), target) if v is not None],
    )

    def point(day: date, value: float) -> Point:
        return plot.point(day.toordinal(), value, format_day(day), f"{format_number(value)} {unit}".strip())

    return Line(
        indicator.title,
        [point(*pair) for pair in series],
        None if target is None else point(series[0][0], target),
    )


def for_list(selection: Selection) -> HeatMap | Line | None:
    draw = {"risks": heat_map, "measurements": measurements_line}.get(selection.list.name)
    return draw(selection) if draw else None


@dataclass(frozen=True)
class Table:
    template: ClassVar[str] = "charts/table.html"
    leads: ClassVar[bool] = True
    headings: list[str]
    rows: list[tuple[Group, list[Group | None]]]


def of_groups(result: Result) -> Table | Line | None:
    """Two groupings make a table, and a series over time a line. Other groups are bars."""
    query = result.query or {}
    by = query.get("by", [])
    if len(by) == 2:
        inner = {each.value: each.label for group in result.groups for each in group.groups}
        values = sorted(inner, key=lambda value: (value is None, value if by[1]["type"] == "part" else ""))
        rows = [
            (group, [{g.value: g for g in group.groups}.get(value) for value in values])
            for group in result.groups
        ]
        return Table([inner[value] for value in values], rows)
    dated = [group for group in result.groups if group.value]
    if not by or by[0]["type"] != "part" or len(dated) < 3 or "order" in query:
        return None
    places = [_place_in_time(group.value or "") for group in dated]
    plot = _Plot(places, [0, *map(size_of, dated)])
    return Line(
        "",
        [
            plot.point(at, size_of(g), g.label, size_text(g), g.url)
            for at, g in zip(places, dated, strict=True)
        ],
    )


def _place_in_time(period: str) -> float:
    year, _dash, part = period.partition("-")
    return int(year) * 12 + (3 * int(part[1]) if part.startswith("Q") else int(part or 0))
