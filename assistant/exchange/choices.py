"""What a person says about a file, in the preview or with the command's flags."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

SKIP, NEW_LIST = "skip", "new"
OPEN, FINISHED = "open", "finished"


class SheetChoices(BaseModel):
    kind: str = ""
    """A list's name, `people`, `new` or `skip`. Empty leaves it to the guess."""
    title: str = ""
    """Of the own list that it goes to, which is made if need be."""
    columns: dict[str, str] = {}
    """By heading, its built-in column. An empty name makes it a column of its own."""
    types: dict[str, str] = {}
    """By heading, the type of a column of its own."""
    values: dict[str, dict[str, str]] = {}
    """By column, then by text: a built-in value, `open`, `finished`, or nothing to keep it as typed."""
    same: dict[int, str] = {}
    """By row, the reference of the record that it is about, or nothing for a new one."""

    def over(self, others: "SheetChoices") -> "SheetChoices":
        values = {
            name: others.values.get(name, {}) | self.values.get(name, {})
            for name in others.values | self.values
        }
        return SheetChoices(
            kind=self.kind,
            title=self.title or ("" if self.kind else others.title),
            columns=others.columns | self.columns,
            types=others.types | self.types,
            values=values,
            same=others.same | self.same,
        )


class Choices(BaseModel):
    every_sheet: SheetChoices = SheetChoices()
    sheets: dict[str, SheetChoices] = {}
    """By a sheet's name, or by `file/name` where there are several files."""
    dates: Literal["", "day-first", "month-first"] = ""
    decimal: Literal["", "point", "comma"] = ""
    as_of: dict[str, str] = {}
    """By a file's name, the day of which it is a copy, as YYYY-MM-DD. An empty name stands for all."""
    missing: Literal["keep", "remove"] = "keep"
    """For the records that a file with no day has no more."""

    def day_of(self, file: str) -> date | None:
        day = self.as_of.get(file) or self.as_of.get("")
        return date.fromisoformat(day) if day else None
