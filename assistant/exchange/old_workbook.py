"""An Excel 97-2003 file (.xls) as sheets."""

from io import StringIO
from typing import Any

import xlrd
from django.utils.translation import gettext as _
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from assistant.exchange.grids import Grid, OnRows, damaged, protected, shown
from assistant.exchange.limits import Allowance
from assistant.exchange.tables import Sheet, UnreadableFile

_LAST_DAY = 2_957_003


def read_old_workbook(file: str, content: bytes, allowance: Allowance, on_rows: OnRows) -> list[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, ragged_rows=True, logfile=StringIO()
        )
        sheets = []
        for at in range(book.nsheets):
            sheet, grid = book.sheet_by_index(at), Grid(file, allowance, on_rows, 0)
            for number, row in enumerate(sheet.get_rows(), 1):
                grid.add(number, [_shown(book, cell) for cell in row])
            merges = ((left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells)
            sheets.append(grid.sheet(sheet.name, bool(sheet.visibility), merges))
            book.unload_sheet(at)
    except UnreadableFile:
        raise
    except Exception as error:  # xlrd lets through whatever a damaged record makes it raise.
        if "encrypted" in str(error):
            raise protected(file) from None
        if "find workbook" in str(error):
            raise UnreadableFile(file, _("This Office file is no workbook.")) from None
        raise damaged(file) from error
    return sheets


def _shown(book: Any, cell: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return shown(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#N/A")
    if isinstance(cell.value, str):
        return shown(cell.value)
    known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    number_format = (known and known.format_str) or ""
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value <= _LAST_DAY:
        epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
        return shown(from_excel(cell.value, epoch, is_timedelta_format(number_format)))
    return shown(cell.value, number_format)
