"""An XLSX file as sheets, each cell as Excel shows it."""

import re
import warnings
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from io import BytesIO
from typing import Any

from django.utils.translation import gettext as _
from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from assistant.exchange.limits import Allowance, check_separators
from assistant.exchange.tables import Sheet, UnreadableFile, tidy
from assistant.register.column_types import Uncomputed
from assistant.register.numbers import Numeral

_ROW_WITH_A_VALUE = re.compile(rb"</(?:v|is)></c></row>")
_FORMULA_WITHOUT_RESULT = re.compile(rb"</f>\s*(?:<v\s*/>|<v></v>|</c>)")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_NUMBER_FORMAT = re.compile(
    r"(?P<before>[^0#]*)(?P<whole>[0#,]+)(?:\.(?P<fraction>[0#]+))?(?P<after>[^0#/]*)"
)
_FORMAT_CODES = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_EXCEL = Context(prec=400, rounding=ROUND_HALF_UP)
_ROWS_A_STEP = 2000

Grid = dict[int, list[str]]

# What openpyxl warns of, such as a drop-down list, it would only lose in saving.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read_workbook(
    file: str, content: bytes, allowance: Allowance, on_rows: Callable[[int, int], None]
) -> list[Sheet]:
    try:
        book = load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
        # Counted in the XML first, which is many times quicker than reading the cells.
        total = sum(_count_rows(file, _xml(sheet)) for sheet in book.worksheets)
        Allowance().spend(file, total, 1)
        sheets = []
        for sheet in book.worksheets:
            grid: Grid = {}
            for number, cells in _rows(sheet):
                allowance.spend(file, 1, len(cells))
                grid[number] = cells
                if allowance.rows % _ROWS_A_STEP == 0:
                    on_rows(allowance.rows, total)
            xml = _xml(sheet)
            if _FORMULA_WITHOUT_RESULT.search(xml):
                _mark_uncomputed(grid, sheet, load_workbook(BytesIO(content), read_only=True)[sheet.title])
            spans = _fill_merged(grid, xml)
            is_hidden = sheet.sheet_state != "visible"
            sheets.append(Sheet(file, sheet.title, sorted(grid.items()), is_hidden=is_hidden, spans=spans))
    except UnreadableFile:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part makes its parsers raise.
        raise UnreadableFile(file, _("This workbook is damaged. Open it, and save it again.")) from error
    return sheets


def _count_rows(file: str, xml: bytes) -> int:
    check_separators(file, xml, [b"<c", b"<row"])
    return len(_ROW_WITH_A_VALUE.findall(xml))


def _xml(sheet: Any) -> bytes:
    with sheet._get_source() as source:
        return source.read()


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs record a wrong size, and rows beyond it would be dropped.
    return sheet.iter_rows()


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    for number, row in enumerate(_cells(sheet), 1):
        cells = [_shown(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return tidy(_unescaped(value) if "_x" in value else value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _numeral(value, cell.number_format or "")
    if isinstance(value, datetime) and value.time() == time.min:
        return date.isoformat(value)
    return str(value)


def _unescaped(text: str) -> str:
    return re.sub("[\0\ud800-\udfff]", "\ufffd", unescape(text))


@lru_cache(maxsize=4096)
def _numeral(value: float, number_format: str) -> Numeral:
    """Thousands are not grouped, and a format with no plain pattern of digits is taken as General."""
    number = Decimal(f"{value:.15g}")
    first_section = number_format.split(";")[0]
    literals = [text for codes in _FORMAT_CODES.findall(first_section) for text in codes if text]
    pattern = _NUMBER_FORMAT.fullmatch(
        _FORMAT_CODES.sub(lambda code: "\0" * any(code.groups()), first_section)
    )
    if pattern:
        fraction = pattern["fraction"] or ""
        number *= 100 if "%" in pattern["before"] + pattern["after"] else 1
        number = number.quantize(Decimal(10) ** -len(fraction), context=_EXCEL)
        whole, _point, decimals = f"{abs(number):f}".partition(".")
        decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
        digits = whole.zfill(pattern["whole"].count("0")) + (f".{decimals}" if decimals else "")
        text = "-" * (number < 0) + pattern["before"] + digits + pattern["after"]
        text = re.sub("\0", lambda _place: literals.pop(0), text)
    else:
        text = f"{number:f}"
    numeral = Numeral(text.strip())
    numeral.value = float(number)
    return numeral


def _mark_uncomputed(grid: Grid, results: Any, formulas: Any) -> None:
    for number, rows in enumerate(zip(_cells(results), _cells(formulas), strict=True), 1):
        for position, (result, formula) in enumerate(zip(*rows, strict=True)):
            # A formula whose result is the empty text has the type `str`.
            if formula.data_type == "f" and result.value is None and result.data_type == "n":
                text = Uncomputed(getattr(formula.value, "text", formula.value))
                _put(grid.setdefault(number, []), position, text)


def _fill_merged(grid: Grid, xml: bytes) -> dict[tuple[int, int], int]:
    """A cell that is merged over several rows holds for each of them. Gives those merged over columns."""
    last_row, spans = max(grid, default=0), {}
    for reference in _MERGED.findall(xml):
        left, top, right, bottom = (edge or 0 for edge in range_boundaries(reference.decode()))
        if right > left:
            spans[top, left - 1] = right - left + 1
        if len(grid.get(top, ())) >= left:
            for number in grid.keys() & range(top + 1, min(bottom, last_row) + 1):
                _put(grid[number], left - 1, grid[top][left - 1])
    return spans


def _put(cells: list[str], position: int, text: str) -> None:
    cells += [""] * (position + 1 - len(cells))
    cells[position] = text
