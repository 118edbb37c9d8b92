"""The statement of applicability as a workbook that is ready to print."""

from collections.abc import Sequence
from io import BytesIO
from math import ceil
from typing import Any

from django.utils.translation import pgettext
from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter

from assistant.exchange.writing import XLSX_CELL_LENGTH, escaped
from assistant.reports.blocks import ACCENT, FONT, INKS, LINE, MUTED, WASH, Front, Table, width_of
from assistant.reports.soa import Counts

_TEXT, _BOLD = Font(FONT, 10), Font(FONT, 10, bold=True)
_TONES = {tone: Font(FONT, 10, bold=tone == "bad", color=ink) for tone, ink in INKS.items()}
_WRAPPED = Alignment(horizontal="left", vertical="top", wrap_text=True)
_RULED, _FILL = Border(bottom=Side("thin", color=LINE)), PatternFill("solid", fgColor=WASH)
_WIDEST, _LINE_HEIGHT, _TALLEST = 32, 13, 409


def as_workbook(front: Front, counts: dict[str, Counts], notes: list[str], table: Table) -> bytes:
    book: Any = Workbook()
    book.properties.title, book.properties.creator = front.title, escaped(front.author)
    book.active.title = pgettext("of a document", "Summary")
    _summary(book.active, front, counts, notes)
    _listing(book.create_sheet(table.title), table)
    for sheet in book:
        sheet.sheet_view.showGridLines = False
        sheet.sheet_properties.pageSetUpPr.fitToPage = True
        sheet.page_setup.paperSize, sheet.page_setup.fitToHeight = sheet.PAPERSIZE_A4, 0
        sheet.page_margins.left = sheet.page_margins.right = sheet.page_margins.top = 0.5
        sheet.oddFooter.left.text, sheet.oddFooter.right.text = front.title, "&P / &N"
        for part in (sheet.oddFooter.left, sheet.oddFooter.right):
            part.font, part.size = f"{FONT},Regular", 8
    content = BytesIO()
    book.save(content)
    return content.getvalue()


def _summary(sheet: Any, front: Front, counts: dict[str, Counts], notes: list[str]) -> None:
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = 30, 58

    def across(number: int, text: str, font: Font) -> None:
        _put(sheet, number, 1, text, font)
        sheet.merge_cells(start_row=number, end_row=number, start_column=1, end_column=2)
        sheet.row_dimensions[number].height = (font.sz or 0) * 1.4 * _lines(text, 900 / (font.sz or 1))

    across(1, front.title, Font(FONT, 20, color=ACCENT))
    across(2, front.subtitle, Font(FONT, 13, color=MUTED))
    number = 4
    for label, text in front.facts:
        _put(sheet, number, 1, label, _BOLD)
        _put(sheet, number, 2, text)
        number += 1
    for heading, lines in counts.items():
        _row(sheet, number + 1, [heading, ""], is_header=True)
        for at, line in enumerate(lines, number + 2):
            _row(sheet, at, line)
        number += len(lines) + 2
    for at, note in enumerate(notes, number + 1):
        across(at, note, Font(FONT, 9, color=MUTED))


def _listing(sheet: Any, table: Table) -> None:
    widths = [
        min(max(_width(heading) + 4, *(_width(row[at].text) + 1 for row in table.rows)), _WIDEST)
        for at, heading in enumerate(table.header)
    ]
    for at, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(at)].width = width
    _row(sheet, 1, table.header, is_header=True)
    for number, row in enumerate(table.rows, 2):
        _row(sheet, number, [entry.text for entry in row])
        for at, entry in enumerate(row, 1):
            sheet.cell(number, at).font = _TONES.get(entry.tone, _TEXT)
        lines = max(_lines(entry.text, width) for entry, width in zip(row, widths, strict=True))
        sheet.row_dimensions[number].height = min(lines * _LINE_HEIGHT + 4, _TALLEST)
    sheet.freeze_panes, sheet.auto_filter.ref, sheet.print_title_rows = "B2", sheet.dimensions, "1:1"
    sheet.page_setup.orientation = "landscape"


def _lines(text: str, width: float) -> int:
    """Words that wrap leave the end of each line empty."""
    widths = map(_width, text.split("\n"))
    return sum(1 if each <= width else ceil(each / width * 1.05) for each in widths)


def _width(text: str) -> float:
    """In digits, as Excel measures a column."""
    return width_of(text) / width_of("0")


def _row(sheet: Any, number: int, values: Sequence[str | int], is_header: bool = False) -> None:
    for at, value in enumerate(values, 1):
        cell = _put(sheet, number, at, value, _BOLD if is_header else _TEXT)
        cell.border = _RULED
        if is_header:
            cell.fill = _FILL


def _put(sheet: Any, number: int, at: int, value: str | int, font: Font = _TEXT) -> Any:
    cell = sheet.cell(number, at)
    cell.font, cell.alignment = font, _WRAPPED
    if isinstance(value, int):
        cell.value = value
    elif text := escaped(value):
        cell.value = text if len(text) <= XLSX_CELL_LENGTH else text[: XLSX_CELL_LENGTH - 1] + "…"
        cell.data_type, cell.quotePrefix = "s", True  # It is no formula, even once someone edits it.
    return cell
