"""What the readers of workbooks share: cells as a spreadsheet program shows them, and merged ones."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from django.utils.translation import gettext as _

from assistant.exchange.limits import Allowance
from assistant.exchange.tables import Sheet, UnreadableFile, tidy
from assistant.register.numbers import Numeral

_NUMBER_FORMAT = re.compile(
    r"(?P<before>[^0#]*)(?P<whole>[0#,]+)(?:\.(?P<fraction>[0#]+))?(?P<after>[^0#/]*)"
)
_FORMAT_CODES = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_EXCEL = Context(prec=400, rounding=ROUND_HALF_UP)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_ROWS_A_STEP = 2000

OnRows = Callable[[int, int], None]
Merge = tuple[int, int, int, int]
"""Its left, top, right and bottom cells, counted from 1."""


class Grid:
    """One sheet's rows, while they are read. `total` is of the whole workbook, or 0 if it is not known."""

    def __init__(self, file: str, allowance: Allowance, on_rows: OnRows, total: int):
        self.file, self.allowance, self.on_rows, self.total = file, allowance, on_rows, total
        self.rows: dict[int, list[str]] = {}

    def add(self, number: int, cells: list[str]) -> None:
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            self.allowance.spend(self.file, 1, len(cells))
            self.rows[number] = cells
            if self.allowance.rows % _ROWS_A_STEP == 0:
                self.on_rows(self.allowance.rows, self.total)

    def put(self, number: int, position: int, text: str) -> None:
        cells = self.rows.setdefault(number, [])
        cells += [""] * (position + 1 - len(cells))
        cells[position] = text

    def sheet(self, name: str, is_hidden: bool, merges: Iterable[Merge]) -> Sheet:
        """A cell that is merged over several rows holds for each of them."""
        rows, last_row, spans = self.rows, max(self.rows, default=0), {}
        for left, top, right, bottom in merges:
            if right > left:
                spans[top, left - 1] = right - left + 1
            if len(rows.get(top, ())) >= left:
                for number in rows.keys() & range(top + 1, min(bottom, last_row) + 1):
                    self.put(number, left - 1, rows[top][left - 1])
        return Sheet(self.file, name, sorted(rows.items()), is_hidden=is_hidden, spans=spans)


def damaged(file: str) -> UnreadableFile:
    return UnreadableFile(file, _("This workbook is damaged. Open it, and save it again."))


def protected(file: str) -> UnreadableFile:
    return UnreadableFile(file, _("This workbook is protected by a password. Save it without one."))


def shown(value: object, number_format: str = "") -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return tidy(value if value.isprintable() else _NOT_TEXT.sub("\ufffd", value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _numeral(value, number_format)
    if isinstance(value, datetime) and value.time() == time.min:
        return date.isoformat(value)
    return str(value)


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
