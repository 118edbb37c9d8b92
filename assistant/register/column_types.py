"""One small class for each type of column: how its cells are read, and what can be done with the values."""

import re
from typing import TYPE_CHECKING, Any, ClassVar

from django.utils.translation import gettext_lazy as _

from assistant.register import dates, meanings, numbers
from assistant.register.text import value_key

if TYPE_CHECKING:
    from assistant.register.lists import Column

SEPARATOR = "\x1f"
"""Stands around each of several values, so that one can be found among them."""

_KEY_LENGTH = 200
_BOUND = re.compile(r"[<>≤≥=\s]+(.*)")


class Uncomputed(str):
    """A formula that was saved without its result. It is a stray cell, whatever its column."""


class ColumnType:
    name: ClassVar[str]
    label: ClassVar[Any]
    has_values: ClassVar[bool] = False
    """The catalog lists what its cells hold."""
    is_several: ClassVar[bool] = False
    is_ordered: ClassVar[bool] = False
    is_searched: ClassVar[bool] = True

    def parse(self, column: "Column", text: str, convention: str) -> Any:
        """What is stored beside the cell, for queries. None makes it a stray cell."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.name


class Text(ColumnType):
    name, label = "text", _("Text")

    def parse(self, column: "Column", text: str, convention: str) -> Any:
        return value_key(text[: 2 * _KEY_LENGTH])[:_KEY_LENGTH]


class Prose(ColumnType):
    name, label = "prose", _("Long text")

    def parse(self, column: "Column", text: str, convention: str) -> Any:
        return value_key(text[:24]) or " "


class Choice(ColumnType):
    name, label = "choice", _("Choice")
    has_values = True

    def parse(self, column: "Column", text: str, convention: str) -> Any:
        return column.learn(text).key


class YesNo(Choice):
    name, label = "yes_no", _("Yes or no")
    is_searched = False

    def parse(self, column: "Column", text: str, convention: str) -> Any:
        is_answer = meanings.yes_or_no(text) or text in ("0", "1")
        return column.learn({"0": "no", "1": "yes"}.get(text, text)).key if is_answer else None


class Person(Choice):
    name, label = "person", _("Person")


class Choices(Choice):
    name, label = "choices", _("Several choices")
    is_several = True

    def parse(self, column: "Column", text: str, convention: str) -> Any:
        return several([column.learn(part).key for part in parts_of(text)])


class Link(ColumnType):
    """`linking` finds the records. The parts that name none are stored like several choices."""

    name, label = "link", _("Link")
    has_values = is_several = True
    is_searched = False  # Its text may name a record that the reader must not see.

    def parse(self, column: "Column", text: str, convention: str) -> Any:
        return None


class Number(ColumnType):
    name, label = "number", _("Number")
    is_ordered = True

    def parse(self, column: "Column", text: str, convention: str) -> Any:
        number = _pick(self.readings(column, text), convention)
        if number is None:
            number = meanings.on_scale(column.key if column.declared else "", text)
            if number is not None and not text[0].isdigit():
                column.learn(text).rank = number
        elif (unit := numbers.unit_of(text)) and column.unit and unit != column.unit:
            return None
        if number is None or (column.bounds and not column.bounds[0] <= number <= column.bounds[1]):
            return None
        return int(number) if number == int(number) else number

    def readings(self, column: "Column", text: str) -> dict[str, Any]:
        """A target is often written as a bound: `≤ 30 days`."""
        bound = _BOUND.fullmatch(text) if column.key == "target" else None
        return numbers.readings(bound[1] if bound else text)


class Date(ColumnType):
    name, label = "date", _("Date")
    is_ordered = True

    def parse(self, column: "Column", text: str, convention: str) -> Any:
        day = _pick(self.readings(column, text), convention)
        return day and day.isoformat()

    def readings(self, column: "Column", text: str) -> dict[str, Any]:
        return dates.readings(text)


TEXT, PROSE, CHOICE, CHOICES, YES_NO = Text(), Prose(), Choice(), Choices(), YesNo()
PERSON, LINK, NUMBER, DATE = Person(), Link(), Number(), Date()
TYPES = {each.name: each for each in (TEXT, PROSE, CHOICE, CHOICES, NUMBER, DATE, YES_NO, PERSON, LINK)}


def parts_of(text: str) -> list[str]:
    """A comma or a plus parts values only where nothing surer does."""
    separator = r"[;\n|]" if re.search(r"[;\n|]", text) else r",| \+ "
    return [part for each in re.split(separator, text) if (part := each.strip())]


def several(keys: list[str]) -> str | None:
    return SEPARATOR.join(["", *sorted(set(keys)), ""]) if keys else None


def keys_in(stored: str | None) -> list[str]:
    return [key for key in (stored or "").split(SEPARATOR) if key]


def _pick(readings: dict[str, Any], convention: str) -> Any:
    """Nothing, where the text could be either of two values and no convention says which."""
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    return readings.get(convention)
