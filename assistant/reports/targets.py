"""Indicators against their targets, and any other list that has targets."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import islice

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.selection import Selection
from assistant.query.states import LATEST_MEASUREMENT, actual_value
from assistant.register.display import Cell, Row, rows
from assistant.register.formats import format_day, format_quantity
from assistant.register.lists import List
from assistant.register.numbers import unit_of
from assistant.reports.blocks import Block, Entry, Line, Lines, Note, Series
from assistant.reports.exhibits import MOST_ROWS, listing, naming, shortened
from assistant.reports.reader import Reader

_MOST_LINES, _MOST_POINTS = 8, 12
_DAY = tree.Field("date")


def has_targets(list_: List) -> bool:
    return bool(list_.role("target") and actual_value(list_))


def against_targets(reader: Reader, list_: List, since: date | None) -> Iterator[Block]:
    """Those that are off target come first."""
    target, actual = list_.columns[list_.roles["target"]], actual_value(list_)
    assert actual
    selection = reader.select(tree.Query(list_.name))
    try:
        verdicts = _verdicts(reader, list_)
    except NotUnderstood as error:
        verdicts = {}
        yield Note(error.message)
    found = reader.rows(selection, [target, *([list_.columns["unit"]] if list_.name == "indicators" else [])])
    found.sort(key=lambda row: ("bad", "good", "").index(verdicts.get(row.record.reference, Entry("")).tone))
    found = found[:MOST_ROWS]

    def quantities(value: tree.Value) -> list[Entry]:
        numbers = reader.values(selection, value)
        return [_quantity(numbers[row.record.reference], row) for row in found]

    columns = {target.label: [_figure(row.cells[0], row) for row in found]}
    if isinstance(actual, tree.Field):
        column = list_.columns[actual.column]
        typed = rows(reader.person, [row.record for row in found], [column])
        columns[column.label] = [_figure(each.cells[0], row) for each, row in zip(typed, found, strict=True)]
    else:
        if since:
            earlier = replace(LATEST_MEASUREMENT, where=tree.Compare(_DAY, "<=", tree.Constant(str(since))))
            columns[_("On {day}").format(day=format_day(since))] = quantities(earlier)
        columns[_("Latest value")] = quantities(actual)
    numeric = set(columns)
    if actual is LATEST_MEASUREMENT:
        columns[_("Measured on")] = _days_measured(reader, selection, found)
    columns[_("Against target")] = [verdicts.get(row.record.reference, Entry("")) for row in found]
    columns = {label: cells for label, cells in columns.items() if any(cell.text for cell in cells)}
    yield from listing(
        capfirst(list_.plural),
        list_,
        selection.tally.count,
        list(columns),
        [[*naming(row.record), *cells] for row, *cells in zip(found, *columns.values(), strict=True)],
        [at for at, label in enumerate(columns) if label in numeric],
    )
    if actual is LATEST_MEASUREMENT:
        trends = (line for row in found for line in _trend(reader, row))
        if lines := list(islice(trends, _MOST_LINES)):
            yield Lines(_("Latest measurements, with the target as a dashed line"), lines)


def _verdicts(reader: Reader, list_: List) -> dict[str, Entry]:
    entries: dict[tree.State, Entry] = {
        "off_target": Entry(_("Off target"), "bad"),
        "on_target": Entry(_("On target"), "good"),
    }
    return {
        reference: entry
        for state, entry in entries.items()
        for reference in reader.select(tree.Query(list_.name, tree.Is(state))).records.values_list(
            "reference", flat=True
        )
    }


def _unit(row: Row) -> str:
    target, *unit = row.cells
    return (unit[0].text if unit else "") or target.column.unit


def _figure(cell: Cell, row: Row) -> Entry:
    """As typed, where that says more than a number: `≤ 30 days`."""
    is_bare = cell.value is not None and not unit_of(cell.text) and cell.text[:1].isdigit()
    return _quantity(cell.value, row) if is_bare else Entry(shortened(cell.text))


def _quantity(number: float | None, row: Row) -> Entry:
    return Entry("" if number is None else format_quantity(number, _unit(row)))


def _days_measured(reader: Reader, selection: Selection, found: list[Row]) -> list[Entry]:
    last = replace(LATEST_MEASUREMENT, function="max", of=_DAY, where=tree.Not(tree.Empty("value")))
    days = reader.values(selection, last)
    dated = (days[row.record.reference] for row in found)
    return [Entry(format_day(date.fromisoformat(day)) if day else "") for day in dated]


def _trend(reader: Reader, indicator: Row) -> Iterator[Line]:
    record, target, measurements = indicator.record, indicator.cells[0], reader.lists["measurements"]
    is_whole = (tree.Not(tree.Empty(key)) for key in ("date", "value"))
    where = tree.all_of(tree.Among("indicator", (record.reference,)), *is_whole)
    with suppress(NotUnderstood):
        selection = reader.select(
            tree.Query(measurements.name, where, order=tree.Order(_DAY, descending=True))
        )
        points = [each.values for each in selection.records[:_MOST_POINTS]][::-1]
        if len(points) < 2:
            return
        months = {point["date"][:7] for point in points}
        pattern = "MMM yy" if len(months) == len(points) else "d MMM yy"
        series = [Series(_unit(indicator) or _("Value"), [point["value"] for point in points])]
        if target.value is not None:
            series.append(Series(target.column.label, [target.value] * len(points), "warn"))
        labels = [format_day(date.fromisoformat(point["date"]), pattern) for point in points]
        yield Line(shortened(f"{record.reference} {record.shown_title}"), labels, series)
