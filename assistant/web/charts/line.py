"""A series over time. Places across are percentages, so that text keeps its size at any width."""

from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from typing import ClassVar

from assistant.engine.sentence import amount_of, size_of
from assistant.query import tree
from assistant.query.results import Group
from assistant.query.selection import Selection
from assistant.register.access import links_on, visible
from assistant.register.formats import format_day, format_quantity
from assistant.register.storage import stored_value

_MOST_POINTS = 120
_FEWEST_PERIODS = 3
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MARGIN = 4  # percent
_TOP, _BOTTOM = 26, 140  # pixels, as are those below
_WIDE, _NARROW = 620, 300
_LETTER, _OVERHANG = 7.2, 8


@dataclass(frozen=True)
class Sample:
    place: float
    amount: float
    day: str
    text: str
    url: str = ""


@dataclass(frozen=True)
class Point:
    sample: Sample
    x: str
    y: str


@dataclass(frozen=True)
class Label:
    point: Point
    text: str
    anchor: str
    needs_room: bool
    """It is left out of a narrow chart."""


@dataclass
class Line:
    template: ClassVar[str] = "charts/line.html"
    leads: ClassVar[bool] = True
    """It says more than the first few cards, so it comes before them."""
    points: list[Point]
    values: list[Label]
    days: list[Label]
    title: str = ""
    target: Point | None = None
    is_cut: bool = False
    undrawn: list[Group] = field(default_factory=list)
    """Those with no date, or no figure."""

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        return list(pairwise(self.points))


def series_line(query: tree.Query, groups: list[Group]) -> Line | None:
    period = query.by[0]
    is_reordered = query.order and (query.order.by != period or query.order.descending)
    if not isinstance(period, tree.Part | tree.Periods) or is_reordered or query.having:
        return None
    samples, undrawn = [], []
    for group in groups:
        amount = amount_of(group)
        if group.value and amount is not None:
            samples.append(Sample(_month_of(group.value), amount, group.label, size_of(group), group.url))
        else:
            undrawn.append(group)
    if len(samples) < _FEWEST_PERIODS:
        return None
    if _is_zero_when_empty(query):
        samples = _with_empty_periods(samples, period.part)
    line = _line(samples, floor=0)
    line.undrawn = undrawn
    return line


def _is_zero_when_empty(query: tree.Query) -> bool:
    first = query.measures[0] if query.measures else tree.COUNT
    return isinstance(first, tree.Aggregate) and first.function in ("count", "distinct", "sum")


def _month_of(period: str) -> int:
    """The first month of 2027, 2027-Q2 or 2027-04, counted from year 0."""
    year, _dash, part = period.partition("-")
    month = 3 * int(part[1]) - 2 if part.startswith("Q") else int(part or 1)
    return 12 * int(year) + month - 1


def _with_empty_periods(samples: list[Sample], part: str) -> list[Sample]:
    """Or the line would pass over a quiet month as if it were like its neighbours."""
    known = {sample.place: sample for sample in samples}
    months = range(int(min(known)), int(max(known)) + 1, _MONTHS[part])
    if len(months) > _MOST_POINTS:
        return samples

    def name(months: int) -> str:
        year, month = divmod(months, 12)
        if part == "month":
            return format_day(date(year, month + 1, 1), "MMM y")
        return f"{year}-Q{month // 3 + 1}" if part == "quarter" else str(year)

    return [known.get(month) or Sample(month, 0, name(month), "0") for month in months]


def measurements_line(selection: Selection) -> Line | None:
    """Only for measurements of one indicator, since others share no unit."""
    columns, records = selection.list.columns, selection.records
    links = links_on(selection.person.day).filter(
        source__in=records.order_by().values("pk"), column="indicator"
    )
    measured = list(links.order_by().values_list("target", flat=True).distinct()[:2])
    indicator = visible(selection.person, columns["indicator"].linked).filter(pk__in=measured).first()
    if len(measured) != 1 or not indicator:
        return None
    dated = records.alias(day=stored_value(columns["date"]), value=stored_value(columns["value"]))
    latest = list(dated.exclude(day=None).exclude(value=None).order_by("-day")[: _MOST_POINTS + 1])
    if len(latest) < 2:
        return None
    unit, target = indicator.cells.get("unit", ""), indicator.values.get("target")
    samples = []
    for record in reversed(latest[:_MOST_POINTS]):
        day, value = date.fromisoformat(record.values["date"]), record.values["value"]
        text = format_quantity(value, unit)
        samples.append(Sample(day.toordinal(), value, format_day(day), text, record.get_absolute_url()))
    aim = None if target is None else Sample(samples[0].place, target, "", format_quantity(target, unit))
    line = _line(samples, target=aim)
    line.title, line.is_cut = indicator.shown_title, len(latest) > _MOST_POINTS
    return line


def _line(samples: list[Sample], floor: float | None = None, target: Sample | None = None) -> Line:
    amounts = [each.amount for each in (*samples, target) if each] + ([] if floor is None else [floor])
    first, low = samples[0].place, min(amounts)
    width, height = (samples[-1].place - first) or 1, (max(amounts) - low) or 1

    def point(sample: Sample) -> Point:
        x = _MARGIN + (sample.place - first) / width * (100 - 2 * _MARGIN)
        y = _BOTTOM - (sample.amount - low) / height * (_BOTTOM - _TOP)
        return Point(sample, f"{x:.2f}", f"{y:.1f}")

    points = [point(sample) for sample in samples]
    by_amount = sorted(points, key=lambda each: each.sample.amount)
    telling_first = [by_amount[-1], points[-1], points[0], by_amount[0], *points]
    ends_first = [points[0], points[-1], *points]
    return Line(
        points,
        values=_labels([(each, each.sample.text) for each in telling_first]),
        days=_labels([(each, each.sample.day) for each in ends_first]),
        target=point(target) if target else None,
    )


def _labels(wanted: list[tuple[Point, str]]) -> list[Label]:
    """As many as do not overlap, the first ones first."""
    wide = _fitting(wanted, _WIDE)
    narrow = _fitting(wide, _NARROW)
    return [Label(point, text, _anchor(point, text), (point, text) not in narrow) for point, text in wide]


def _anchor(point: Point, text: str) -> str:
    """A text near an edge is turned inwards."""
    x, half = float(point.x) * _NARROW / 100, _LETTER * len(text) / 2
    if x + _OVERHANG < half:
        return "start"
    return "end" if x + half > _NARROW + _OVERHANG else "middle"


def _fitting(wanted: list[tuple[Point, str]], width: int) -> list[tuple[Point, str]]:
    kept, taken = [], list[tuple[float, float]]()
    for point, text in wanted:
        length = _LETTER * len(text)
        left = (
            float(point.x) * width / 100
            - length * {"start": 0, "middle": 0.5, "end": 1}[_anchor(point, text)]
        )
        right = left + length + _LETTER
        if all(right <= start or left >= end for start, end in taken):
            kept.append((point, text))
            taken.append((left, right))
    return kept
