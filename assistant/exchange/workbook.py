"""An XLSX file as sheets, each cell as Excel shows it."""

import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from assistant.exchange.grids import Grid, OnRows, damaged, shown
from assistant.exchange.limits import Allowance, check_separators
from assistant.exchange.tables import Sheet, UnreadableFile
from assistant.register.column_types import Uncomputed

_ROW_WITH_A_VALUE = re.compile(rb"</(?:v|is)></c></row>")
_FORMULA_WITHOUT_RESULT = re.compile(rb"</f>\s*(?:<v\s*/>|<v></v>|</c>)")
_STRICT = re.compile(rb"""((?:xmlns(?::\w+)?|Type)=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')

# What openpyxl warns of, such as a drop-down list, it would only lose in saving.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read_workbook(file: str, content: bytes, allowance: Allowance, on_rows: OnRows) -> list[Sheet]:
    try:
        content = _transitional(content)
        book = load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
        # Counted in the XML first, which is many times quicker than reading the cells.
        total = sum(_count_rows(file, _xml(sheet)) for sheet in book.worksheets)
        Allowance().spend(file, total, 1)
        sheets = []
        for sheet in book.worksheets:
            grid = Grid(file, allowance, on_rows, total)
            for number, row in enumerate(_cells(sheet), 1):
                grid.add(number, [_shown(cell) for cell in row])
            xml = _xml(sheet)
            if _FORMULA_WITHOUT_RESULT.search(xml):
                _mark_uncomputed(grid, sheet, load_workbook(BytesIO(content), read_only=True)[sheet.title])
            merges: Any = (range_boundaries(reference.decode()) for reference in _MERGED.findall(xml))
            sheets.append(grid.sheet(sheet.title, sheet.sheet_state != "visible", merges))
    except UnreadableFile:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part makes its parsers raise.
        raise damaged(file) from error
    return sheets


def _transitional(content: bytes) -> bytes:
    """Strict Open XML has other names for the same things, and openpyxl would find no sheet under them."""
    package, renamed = ZipFile(BytesIO(content)), BytesIO()
    if not _STRICT.search(package.read("xl/workbook.xml")):
        return content
    with ZipFile(renamed, "w") as copy:
        for name in package.namelist():
            copy.writestr(
                name, _STRICT.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", package.read(name))
            )
    return renamed.getvalue()


def _count_rows(file: str, xml: bytes) -> int:
    check_separators(file, xml, [b"<c", b"<row"])
    return len(_ROW_WITH_A_VALUE.findall(xml))


def _xml(sheet: Any) -> bytes:
    with sheet._get_source() as source:
        return source.read()


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs record a wrong size, and rows beyond it would be dropped.
    return sheet.iter_rows()


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return shown(unescape(value) if "_x" in value else value)
    return "" if value is None else shown(value, cell.number_format or "")


def _mark_uncomputed(grid: Grid, results: Any, formulas: Any) -> None:
    for number, rows in enumerate(zip(_cells(results), _cells(formulas), strict=True), 1):
        for position, (result, formula) in enumerate(zip(*rows, strict=True)):
            # A formula whose result is the empty text has the type `str`.
            if formula.data_type == "f" and result.value is None and result.data_type == "n":
                text = Uncomputed(getattr(formula.value, "text", formula.value))
                grid.put(number, position, text)
