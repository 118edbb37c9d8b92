"""What a file holds: a Sheet as it was found, and a Table once its columns have the register's names."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

PEOPLE = "people"

Row = tuple[int, Sequence[str]]
"""Its number as a spreadsheet program shows it, and its cells."""

_INVISIBLE = " \t\n\u200b\ufeff\u00a0\u202f"
_VALUE_SHOWN = 80


def tidy(text: str) -> str:
    """Without the differences that only tell which program saved it."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.strip() if text.isascii() else unicodedata.normalize("NFC", text).strip(_INVISIBLE).strip()


class TextPool(dict[str, str]):
    """Gives one object for equal texts. Most cells repeat, so a large import takes far less memory."""

    def __missing__(self, text: str) -> str:
        self[text] = text
        return text

    def shared(self, entries: Mapping[str, Any]) -> dict[str, Any]:
        return {self[key]: self[each] if isinstance(each, str) else each for key, each in entries.items()}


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
    spans: Mapping[tuple[int, int], int] = field(default_factory=dict)
    """By row number and position, how many columns a merged cell covers."""


@dataclass(frozen=True)
class Renaming:
    """A new heading that is, or may be, a column that the sheet had under another."""

    heading: str
    key: str
    was: str
    otherwise: str
    """The built-in column that it is if not that one. Empty for a new one."""
    is_same: bool | None
    """None until someone says."""


@dataclass(frozen=True)
class Table:
    file: str
    kind: str
    """The name of a list, or `people`."""
    header: Sequence[str]
    """The keys of the list's columns."""
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    """What the file's reader wants the report to say."""
    sheet: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)
    """By column, what the file calls it."""
    is_strict: bool = True
    """In the exchange format a reference says which record is meant. In a spreadsheet it is only a clue."""
    is_checked: bool = True
    """A missing reference or title, and a link that matches nothing, are errors."""
    is_derived: bool = False
    """Its rows are made from another table's, and are no rows of the file."""
    title: str = ""
    """The sheet's own name, which its records remember."""
    delimiter: str = ""
    conventions: Mapping[str, str] = field(default_factory=dict)
    """By column, how its dates or decimals are written."""
    same: Mapping[int, str] = field(default_factory=dict)
    """By row, the reference of the record that someone said it is. An empty one makes it a new record."""
    renamings: Sequence[Renaming] = ()

    @property
    def is_an_export(self) -> bool:
        """Its folder's lists.json says how each column is read."""
        return self.is_strict and not self.is_checked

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
    """The choice that would settle it: `dates`, `decimal` or `heading`."""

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
