"""How much one import may hold."""

from django.utils.translation import gettext as _

from assistant.exchange.tables import UnreadableFile
from assistant.register.formats import format_number

MAX_BYTES = 100 * 1024 * 1024
MAX_ROWS = 200_000
_ROWS_AROUND = 100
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


class Allowance:
    """Counts rows and cells as they are read, over all the sheets of an import."""

    def __init__(self) -> None:
        self.rows = self.cells = 0

    def spend(self, file: str, rows: int, width: int) -> None:
        self.rows += rows
        self.cells += rows * width
        if self.rows > MAX_ROWS + _ROWS_AROUND or width > MAX_COLUMNS or self.cells > MAX_CELLS:
            message = _(
                "An import may hold {rows} rows, {columns} columns and {cells} cells. Split the file."
            )
            rows_, columns, cells = map(format_number, (MAX_ROWS, MAX_COLUMNS, MAX_CELLS))
            raise UnreadableFile(file, message.format(rows=rows_, columns=columns, cells=cells))
