"""What a file holds, before anything is made of it."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    file: str
    kind: str
    """The name of a kind, or `people`."""
    header: Sequence[str]
    rows: Sequence[tuple[int, Sequence[str]]]
    """Each with its line in the file."""
    notes: Sequence[str] = ()
    """What the file's reader wants the report to say."""


@dataclass(frozen=True)
class Problem:
    message: str
    file: str = ""
    row: int | None = None
    column: str = ""
    value: str = ""

    def __str__(self) -> str:
        place = [self.file, self.row and f"row {self.row}", self.column and f"column {self.column}"]
        value = f"'{self.value}': " if self.value else ""
        return f"{', '.join(str(part) for part in place if part)}: {value}{self.message}"


class UnreadableFile(Exception):
    def __init__(self, file: str, message: str):
        self.problem = Problem(message, file)
