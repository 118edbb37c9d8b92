"""How much one import may hold."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from assistant.exchange.tables import UnreadableFile
from assistant.register.formats import format_number

MAX_BYTES = 100 * 1024 * 1024
MAX_ROWS = 200_000
_ROWS_AROUND = 1000
"""For headers, titles and totals, which are no records."""
MAX_COLUMNS = 500
MAX_CELLS = 5_000_000


def size_refusal() -> str:
    return _("An import may hold {limit} MB, once unpacked too. Split the file.").format(
        limit=MAX_BYTES >> 20
    )


def check_bytes(file: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UnreadableFile(file, size_refusal())


def check_separators(file: str, content: bytes, separators: Iterable[bytes], times: int = 1) -> None:
    """Counting bytes takes no memory, where one row of a hundred million commas would fill it."""
    if any(content.count(separator) > times * MAX_CELLS for separator in separators):
        raise _too_much(file)


def check_rows(file: str, count: int) -> None:
    """Once it is known which rows are records."""
    if count > MAX_ROWS:
        raise _too_much(file)


def _too_much(file: str) -> UnreadableFile:
    message = _("An import may hold {rows} rows, {columns} columns and {cells} cells. Split the file.")
    rows, columns, cells = map(format_number, (MAX_ROWS, MAX_COLUMNS, MAX_CELLS))
    return UnreadableFile(file, message.format(rows=rows, columns=columns, cells=cells))


class Allowance:
    """Counts rows and cells as they are read, over all the sheets of an import."""

    def __init__(self) -> None:
        self.rows = self.cells = 0

    def spend(self, file: str, rows: int, width: int) -> None:
        self.rows += rows
        self.cells += rows * width
        if self.rows > MAX_ROWS + _ROWS_AROUND or width > MAX_COLUMNS or self.cells > MAX_CELLS:
            raise _too_much(file)
