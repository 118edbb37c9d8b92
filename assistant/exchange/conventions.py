"""Whether a table writes the day or the month first, and which mark is its decimal one."""

from dataclasses import replace

from django.utils.translation import gettext as _

from assistant.exchange.choices import Choices
from assistant.exchange.report import Report
from assistant.exchange.tables import Table
from assistant.register import dates, numbers
from assistant.register.column_types import DATE, NUMBER, Date, Number
from assistant.register.lists import Column, List


class _Evidence:
    """What the cells of one column show."""

    def __init__(self, table: Table, column: Column, type_: Date | Number):
        self.proven: set[str] = set()
        self.unclear: list[str] = []
        # The number 1.234 of a workbook and the text "1.234" are equal strings, yet only one is in doubt.
        for text, _type in dict.fromkeys((text, type(text)) for text in table.texts(column.key)):
            readings = type_.readings(column, text)
            if len(readings) == 1:
                self.proven.update(readings)
            elif len(set(readings.values())) > 1:
                self.unclear.append(text)


def settle_conventions(table: Table, list_: List, choices: Choices, report: Report) -> dict[str, str]:
    """By column. A column's own cells decide, or else the table's others. What stays in doubt is asked."""
    return _settle(table, list_, DATE, choices.dates, report) | _settle(
        table, list_, NUMBER, choices.decimal, report
    )


def _settle(table: Table, list_: List, type_: Date | Number, told: str, report: Report) -> dict[str, str]:
    columns = [column for column in list_.columns_of(type_) if column.key in table.header]
    evidence = {column: _Evidence(table, column, type_) for column in columns}
    in_table = {convention for found in evidence.values() for convention in found.proven}
    settled = {}
    for column, found in evidence.items():
        proven = found.proven or in_table
        convention = settled[column.key] = _convention(table, column, told, proven, found.unclear)
        if found.unclear and not convention:
            _ask(table, column, found.unclear[0], report)
        elif found.unclear and not told and type_ is DATE and not table.is_strict:
            report.notes.append(table.note(_order_note(convention), column.key))
        if (found.unclear or proven) and not table.is_an_export:
            column.convention = column.convention or convention
        if column.unit == "%" and _has_only_fractions(table.texts(column.key), convention):
            message = _("Read as percentages, so 0.5 is half a percent. Write 50 for a half.")
            report.notes.append(table.note(message, column.key))
    return settled


def _convention(table: Table, column: Column, told: str, proven: set[str], unclear: list[str]) -> str:
    stated = column.convention if table.is_an_export else told
    if stated:
        return stated
    if proven:
        return min(proven) if len(proven) == 1 else ""
    # 1.234 is a decimal, except among semicolons, which come from where it may be a thousand.
    is_a_point = column.type is NUMBER and table.delimiter != ";" and not any("," in text for text in unclear)
    return numbers.POINT if is_a_point else ""


def _has_only_fractions(texts: list[str], convention: str) -> bool:
    """Such as a spreadsheet saves for a column of percentages."""
    values = {numbers.readings(text).get(convention or numbers.POINT, 0) for text in set(texts)}
    is_bare = not any("%" in text for text in texts)
    return is_bare and any(0 < value < 1 for value in values) and max(values) <= 1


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
        asks = "decimal"
        message = _("This could be a decimal or thousands. Say which mark is the decimal one.")
    report.errors.append(replace(table.problem(message, row, column.key, text), asks=asks))
