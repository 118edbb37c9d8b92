"""What a person says about a file, in the preview or with the command's flags."""

from typing import Literal

from pydantic import BaseModel

SKIP = "skip"


class SheetChoices(BaseModel):
    kind: str = ""
    """A kind, `people` or `skip`. Empty leaves it to the guess."""
    columns: dict[str, str] = {}
    """By heading, its column. An empty name keeps it as an extra column."""
    values: dict[str, dict[str, str]] = {}
    """By column, then by text, its value. An empty one keeps the text as typed."""


class Choices(BaseModel):
    every_sheet: SheetChoices = SheetChoices()
    sheets: dict[str, SheetChoices] = {}
    dates: Literal["", "day-first", "month-first"] = ""
    decimal: Literal["", "point", "comma"] = ""
