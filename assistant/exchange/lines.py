"""A row and a record in one shape, so that they can be compared."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from assistant.exchange.tables import Table
from assistant.register.kinds import SHEET, ColumnRole
from assistant.register.lists import List
from assistant.register.meanings import is_placeholder
from assistant.register.models import Record
from assistant.register.text import value_key
from assistant.register.writing import title_of

_TELLING_LENGTH = 40


@dataclass(slots=True, eq=False)
class Line:
    table: Table
    number: int
    cells: dict[str, str]
    reference: str
    """As typed. Empty if it has none, or a placeholder."""
    title: str
    """What it says that it is about, as a key."""
    record: Record = field(init=False)
    """The one that it is written to, once `Plan` has found or made it."""
    match: Record | None = None
    """The stored record that it is about."""
    doubt: Record | None = None
    """A record that it may be about, though only a person can say so."""
    is_renumbered: bool = False


@dataclass(slots=True, eq=False)
class Known:
    """A record as its last import left it, since the file knows nothing of later edits."""

    record: Record
    cells: dict[str, str]
    reference: str
    title: str
    sheet: str


@dataclass(frozen=True)
class Doubt:
    """A row that may be about a record, as both stood before the import."""

    row: int
    title: str
    reference: str
    other_title: str
    is_settled: bool


class Agreement(NamedTuple):
    """Of the cells that a row and a record both have, beside the reference and the title."""

    same: int
    share: float
    has_same_passage: bool


def line_of(table: Table, list_: List, number: int, cells: dict[str, str]) -> Line:
    typed = cells.get("reference", "")
    is_real = table.is_strict or not (is_placeholder(typed) or typed.startswith("="))
    return Line(table, number, cells, str(typed) if is_real else "", _title(list_, cells))


def known_as(list_: List, record: Record) -> Known:
    cells = record.cells | record.imported if record.imported else record.cells
    typed = cells.get("reference", "")
    reference = "" if is_placeholder(typed) else typed
    return Known(record, cells, reference, _title(list_, cells), record.values.get(SHEET, ""))


def _title(list_: List, cells: dict[str, str]) -> str:
    has_title = list_.kind or list_.role(ColumnRole.TITLE)
    return value_key(title_of(list_, cells)) if has_title else ""


def content(item: Line | Known) -> Hashable:
    return frozenset(pair for pair in item.cells.items() if pair[1] and pair[0] not in ("reference", SHEET))


def agreement(list_: List, line: Line, known: Known) -> Agreement:
    naming = ("reference", list_.roles.get(ColumnRole.TITLE))
    keys = [key for key, text in line.cells.items() if key not in naming and text and key in known.cells]
    same = [
        line.cells[key]
        for key in keys
        if line.cells[key] == known.cells[key]
        or list_.columns[key].key_of(line.cells[key]) == list_.columns[key].key_of(known.cells[key])
    ]
    share = len(same) / len(keys) if keys else 1
    return Agreement(len(same), share, any(len(text) >= _TELLING_LENGTH for text in same))
