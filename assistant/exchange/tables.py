"""What a file holds: a Sheet as it was found, and a Table once its columns have the register's names."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

PEOPLE = "people"

Row = tuple[int, Sequence[str]]
"""Its number as a spreadsheet program shows it, and its cells."""

_INVISIBLE = " \t\n\u200b\ufeff\u00a0\u202f"
_VALUE_SHOWN = 80


class Numeral(str):
    """A workbook's number as the workbook shows it. Its value needs no guess about separators."""

    value: float


class Uncomputed(str):
    """A formula that was saved without its result."""


def tidy(text: str) -> str:
    """Without the differences that only tell which program saved it."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.strip() if text.isascii() else unicodedata.normalize("NFC", text).strip(_INVISIBLE).strip()


@dataclass(frozen=True)
class Sheet:
    file: str
    name: str
    """Empty in a CSV file."""
    rows: Sequence[Row]
    """Those that are not empty."""
    delimiter: str = ""
    is_hidden: bool = False
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    file: str
    kind: str
    """The name of a kind, or `people`."""
    header: Sequence[str]
    """Names of the kind's columns. Any other is kept as an extra column."""
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    """What the file's reader wants the report to say."""
    sheet: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)
    """By column, what the file calls it."""
    is_strict: bool = True
    """The exchange format needs references, titles and links that match. A spreadsheet does not."""
    delimiter: str = ""
    dates: str = ""
    """`day-first` or `month-first`, if someone said so."""
    decimal: str = ""
    """`point` or `comma`, if someone said so."""
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By column, what someone said that a text means. An empty meaning keeps it as typed."""

    def heading(self, column: str) -> str:
        return self.headings.get(column, column)

    def texts(self, column: str) -> list[str]:
        return column_texts(self.rows, self.header.index(column))

    def problem(self, message: str, row: int | None = None, column: str = "", value: str = "") -> "Problem":
        return Problem(message, self.file, row, self.heading(column), str(value), self.sheet)

    def note(self, message: str, column: str = "") -> str:
        return str(self.problem(message, column=column))


def column_texts(rows: Sequence[Row], position: int) -> list[str]:
    return [cells[position] for _number, cells in rows if position < len(cells) and cells[position]]


@dataclass(frozen=True)
class Problem:
    message: str
    file: str = ""
    row: int | None = None
    column: str = ""
    value: str = ""
    sheet: str = ""
    asks: str = ""
    """The choice that would settle it: `kind`, `dates` or `decimal`."""

    def __str__(self) -> str:
        place = [
            self.file,
            self.sheet and _("sheet {name}").format(name=self.sheet),
            self.row and _("row {number}").format(number=self.row),
            self.column and _("column {name}").format(name=self.column),
            self.value and quoted(self.value),
        ]
        return ": ".join(filter(None, [", ".join(str(part) for part in place if part), self.message]))


def quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"'{line[:_VALUE_SHOWN]}…'" if len(line) > _VALUE_SHOWN else f"'{line}'"


def some(items: Sequence[object], shown: int = 8) -> str:
    listed = ", ".join(map(str, items[:shown]))
    if len(items) <= shown:
        return listed
    return _("{some} and {count} more").format(some=listed, count=len(items) - shown)


class UnreadableFile(Exception):
    def __init__(self, file: str, message: str):
        self.problem = Problem(message, file)
