"""Rows as a CSV or XLSX file whose text stays text: no spreadsheet program runs a cell as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from datetime import date
from io import BytesIO, StringIO
from itertools import chain
from typing import Any

from django.utils.translation import gettext as _
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

Value = str | float | date | None

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

# Apostrophes that are already there get one more, so that reading takes off exactly what writing put on.
_LIKE_A_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NOT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
XLSX_CELL_LENGTH = 32_767
_COLUMN_WIDTH = 22


class CellTooLong(ValueError):
    """Its message is for whoever asked for the file."""


def write_rows(
    file_format: str, header: Sequence[str], rows: Iterable[Sequence[Value]], title: str = "askgrc"
) -> bytes:
    """`file_format` is a key of CONTENT_TYPES, and `title` names an XLSX file's sheet. Raises CellTooLong."""
    if file_format == "xlsx":
        return _workbook(header, rows, title)
    # Without the mark, Excel takes UTF-8 for the machine's own code page.
    return csv_text(header, rows).encode("utf-8-sig")


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> str:
    text = StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in chain([header], rows))
    return text.getvalue()


def unguarded(text: str) -> str:
    """A CSV cell as it was before it was written."""
    return text[1:] if text.startswith("'") and _LIKE_A_FORMULA.match(text) else text


def _csv_cell(value: Value) -> str:
    if isinstance(value, str):
        return f"'{value}" if _LIKE_A_FORMULA.match(value) else value
    return "" if value is None else str(value).removesuffix(".0")


def _workbook(header: Sequence[str], rows: Iterable[Sequence[Value]], title: str) -> bytes:
    book = Workbook(write_only=True)
    sheet = book.create_sheet(re.sub(r"[\\*?:/\[\]]", " ", title)[:31])
    sheet.freeze_panes = "A2"
    headings = [_xlsx_cell(sheet, heading) for heading in header]
    for position, cell in enumerate(headings, 1):
        cell.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(position)].width = _COLUMN_WIDTH
    content = BytesIO()
    try:
        sheet.append(headings)
        for row in rows:
            sheet.append([None if value == "" else _xlsx_cell(sheet, value) for value in row])
    finally:
        book.save(content)  # It is also what removes the sheet's temporary file.
    return content.getvalue()


def escaped(text: str) -> str:
    """As a workbook holds what XML cannot."""
    return _NOT_FOR_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _xlsx_cell(sheet: Any, value: Value) -> Any:
    if not isinstance(value, str):
        return value
    text = escaped(value)
    if len(text) > XLSX_CELL_LENGTH:
        raise CellTooLong(_("A text is longer than an XLSX cell can hold. Export as CSV."))
    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.number_format = "s", "@"
    return cell
