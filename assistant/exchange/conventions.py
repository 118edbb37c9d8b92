"""Whether a table writes the day or the month first, and which mark is its decimal one."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from assistant.exchange.choices import Choices
from assistant.exchange.report import Report
from assistant.exchange.tables import Table
from assistant.register import dates, numbers
from assistant.register.column_types import DATE, NUMBER
from assistant.register.lists import Column, List


def settle_conventions(table: Table, list_: List, choices: Choices, report: Report) -> dict[str, str]:
    """By column. A column's own cells decide, or else the table's others. What stays in doubt is asked."""
    settled = {}
    for type_, told in ((DATE, choices.dates), (NUMBER, choices.decimal)):
        columns = [column for column in list_.columns_of(type_) if column.key in table.header]
        options = {column: _readings(table, column, type_) for column in columns}
        in_table = {convention for found in options.values() for convention in _proven(found)}
        for column, readings in options.items():
            proven = _proven(readings) or in_table
            unclear = [text for text, found in readings if len(set(found.values())) > 1]
            convention = told or (min(proven) if len(proven) == 1 else "")
            if table.is_strict and not table.is_checked:  # An export says how each column is written.
                convention = column.convention
            # 1.234 is a decimal, except among semicolons, which come from where it may be a thousand.
            if type_ is NUMBER and not (convention or proven) and table.delimiter != ";":
                convention = "" if any("," in text for text in unclear) else numbers.POINT
            if unclear and not convention:
                _ask(table, column, unclear[0], report)
            elif unclear and not told and type_ is DATE and not table.is_strict:
                report.notes.append(table.note(_order_note(convention), column.key))
            settled[column.key] = convention
            column.convention = column.convention or (convention if unclear or proven else "")
    return settled


def _readings(table: Table, column: Column, type_: Any) -> list[tuple[str, dict[str, Any]]]:
    distinct = dict.fromkeys((text, type(text)) for text in table.texts(column.key))
    return [(text, type_.readings(column, text)) for text, _type in distinct]


def _proven(readings: list[tuple[str, dict[str, Any]]]) -> set[str]:
    return {convention for _text, found in readings if len(found) == 1 for convention in found}


def _order_note(convention: str) -> str:
    if convention == dates.MONTH_FIRST:
        return _("Read as month first, as other dates show.")
    return _("Read as day first, as other dates show.")


def _ask(table: Table, column: Column, text: str, report: Report) -> None:
    position = table.header.index(column.key)
    row = next(number for number, cells in table.rows if list(cells[position : position + 1]) == [text])
    if column.type is DATE:
        asks, message = "dates", _("The day or the month could come first. Say which.")
    else:
        asks, message = (
            "decimal",
            _("This could be a decimal or thousands. Say which mark is the decimal one."),
        )
    report.errors.append(replace(table.problem(message, row, column.key, text), asks=asks))
