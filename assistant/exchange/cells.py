"""The texts of a table's choice, number and date columns as values."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from assistant.exchange import dates, numbers, vocabulary
from assistant.exchange.tables import Numeral, Problem, Table
from assistant.exchange.vocabulary import is_placeholder, terms, value_key
from assistant.register.kinds import KINDS, Column, Type
from assistant.register.text import name_key

_NUMBERED_WORD = re.compile(r"(\d+)\s*[-–.:=(/ ]\s*([^\d]+|\d+)|([^\d]+?)\s*[-–:=(]\s*(\d+)\)?")
_RANGE = re.compile(r"(\d+)\s*(?:-|–|to|à)\s*(\d+)")
_BOUND = re.compile(r"[<>≤≥=\s]*(\d+(?:[.,]\d\d?)?)\s*(?:%|[^\W\d]{2,}\D*|[hdj])?")
_TIER = re.compile(r"(?:tier|rang) ?(\d)")

TYPED = (Type.CHOICE, Type.NUMBER, Type.DATE)


@dataclass(frozen=True)
class Reading:
    value: Any
    is_known: bool = True
    """If not, the text is kept as typed."""
    is_interpreted: bool = False
    """The value is not what the text says letter for letter, so the report tells of it."""
    error: str = ""


def fits(column: Column, heading: str, text: str) -> bool:
    if column.type is Type.DATE:
        return bool(dates.readings(text))
    if column.type is Type.NUMBER:
        return bool(numbers.readings(text)) or _on_scale(column, text) is not None
    return _choice(column, heading, text) is not None


def read_choice(table: Table, column: Column, text: str) -> Reading:
    value = table.values.get(column.name, {}).get(text)
    if value is None:
        value = _choice(column, table.heading(column.name), text)
    if value:
        is_label = value_key(text) in map(value_key, vocabulary.value_labels(column, value))
        return Reading(value, is_interpreted=not is_label)
    if column.name == "sensitivity":
        message = _("Expected {values}. Say what it means, or keep the column as an extra one.")
        return Reading(None, error=message.format(values=", ".join(column.values)))
    return Reading(str(text), is_known=False)


class Cells:
    """Reads each distinct text once. Day or month first, and the decimal mark, are settled table-wide."""

    def __init__(self, table: Table):
        self.table = table
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        columns = [c for c in KINDS[table.kind].columns_of(*TYPED) if c.name in table.header]
        texts = {column: dict.fromkeys(map(_key, table.texts(column.name))) for column in columns}
        self.readings: dict[Column, dict[Any, Reading]] = {
            column: {key: read_choice(table, column, _text(key)) for key in texts[column]}
            for column in columns
            if column.type is Type.CHOICE
        }
        for type_, read in ((Type.DATE, dates.readings), (Type.NUMBER, numbers.readings)):
            self._settle(type_, {c: texts[c] for c in columns if c.type is type_}, read)

    def read(self, column: Column, text: str) -> Reading:
        return self.readings[column][_key(text)] if text else Reading(column.field.get_default())

    def _settle(self, type_: Type, texts: dict[Column, Any], read: Callable[[str], dict[str, Any]]) -> None:
        options = {column: {key: read(_text(key)) for key in keys} for column, keys in texts.items()}
        told = self.table.dates if type_ is Type.DATE else self.table.decimal
        in_table = _proven(found for by_text in options.values() for found in by_text.values())
        for column, by_text in options.items():
            proven = _proven(by_text.values()) or in_table
            unclear = [_text(key) for key, found in by_text.items() if len(set(found.values())) > 1]
            convention = told or (min(proven) if len(proven) == 1 else "")
            if not told and not proven and self._has_usual_point(type_, unclear):
                convention = numbers.POINT
            if unclear and not convention:
                self._ask(column, unclear[0])
            elif unclear and not told and type_ is Type.DATE:
                message = _("Read as day first, as other dates show.")
                if convention == dates.MONTH_FIRST:
                    message = _("Read as month first, as other dates show.")
                self.notes.append(self.table.note(message, column.name))
            is_in_words = any(_is_word(column, _text(key)) for key in by_text)
            self.readings[column] = {
                key: _value(column, _text(key), found, convention, is_in_words and not self.table.is_strict)
                for key, found in by_text.items()
            }
            values = [reading.value for reading in self.readings[column].values() if reading.value]
            if column.is_percent and values and max(values) <= 1 and min(values) < 1:
                message = _("Read as percentages, so 0.5 is half a percent. Write 50 for a half.")
                self.notes.append(self.table.note(message, column.name))

    def _has_usual_point(self, type_: Type, unclear: list[str]) -> bool:
        """1.234 is a decimal, except among semicolons, which come from where it may be a thousand."""
        return type_ is Type.NUMBER and self.table.delimiter != ";" and not any("," in t for t in unclear)

    def _ask(self, column: Column, text: str) -> None:
        position = self.table.header.index(column.name)
        row = next(
            number for number, cells in self.table.rows if list(cells[position : position + 1]) == [text]
        )
        if column.type is Type.DATE:
            asks, message = "dates", _("The day or the month could come first. Say which.")
        else:
            asks, message = (
                "decimal",
                _("This could be a decimal or thousands. Say which mark is the decimal one."),
            )
        self.problems.append(replace(self.table.problem(message, row, column.name, text), asks=asks))


def _key(text: str) -> Any:
    # The number 1.234 of a workbook and the text "1.234" are equal strings, yet only one is in doubt.
    return (text,) if isinstance(text, Numeral) else text


def _text(key: Any) -> str:
    return key[0] if isinstance(key, tuple) else key


def _proven(options: Iterable[dict[str, Any]]) -> set[str]:
    return {convention for found in options if len(found) == 1 for convention in found}


def _value(column: Column, text: str, found: dict[str, Any], convention: str, is_in_words: bool) -> Reading:
    if found:
        value = found.get(convention, next(iter(found.values())))
        if column.is_percent and not 0 <= value <= 100:
            return Reading(None, error=_("Expected a number from 0 to 100."))
        return Reading(
            value, is_interpreted=column.type is Type.DATE and text[:5].isdigit() and len(text) != 8
        )
    if is_placeholder(text):
        return Reading(None, is_known=False)
    if column.type is Type.DATE:
        return Reading(None, error=_("Expected a date, such as 2027-03-31."))
    if (number := _on_scale(column, text)) is not None:
        return Reading(number, is_interpreted=True)
    if is_in_words:
        return Reading(None, is_known=False)
    return Reading(None, error=_("Expected a number."))


def _is_word(column: Column, text: str) -> bool:
    return value_key(text) in vocabulary.scale(column)


def _on_scale(column: Column, text: str) -> float | None:
    """`Likely`, `4 - Likely`, `High (16)` or `4/5`, and the likes of `≤ 30 days` for a target."""
    if column.name == "target" and (bound := _BOUND.fullmatch(text)):
        return float(bound[1].replace(",", "."))
    is_score = vocabulary.scale(column) or column.name == "level"
    found = _NUMBERED_WORD.fullmatch(text) if is_score else None
    if found and ("/" in text or not (found[2] or "").isdigit()):
        return float(found[1] or found[4])
    if vocabulary.scale(column) and re.fullmatch(r"[A-Z][1-9]", text):  # EBIOS writes G3 and V2.
        return float(text[1])
    number = vocabulary.scale(column).get(value_key(text))
    return None if number is None else float(number)


def _choice(column: Column, heading: str, text: str) -> str | None:
    meanings = vocabulary.meanings(column)
    numbered = _NUMBERED_WORD.fullmatch(text)
    word = (numbered[2] or numbered[3]) if numbered else text
    if value := meanings.get(value_key(text)) or meanings.get(value_key(word)):
        return value
    return _step(column.values, heading, name_key(text)) if column.is_ranked else None


def _step(values: tuple[str, ...], heading: str, text: str) -> str | None:
    """A bare number is a priority only where the file says which way its scale runs."""
    tier = _TIER.fullmatch(text)
    if not tier and not re.fullmatch(r"\d\d?", text, re.ASCII):
        return None
    number, words = int(tier[1] if tier else text), terms(heading)
    if tier or vocabulary.mentions(words, vocabulary.listed("first_is_critical")):
        return values[-number] if 1 <= number <= len(values) else None
    if (ends := _RANGE.search(heading)) and vocabulary.mentions(words, vocabulary.listed("last_is_critical")):
        low, high = map(int, ends.groups())
        if low <= number <= high and 1 < high - low < 5:
            # Counted down from the top, which on a scale of three is only `high`.
            top = min(high - low, len(values) - 1)
            return values[max(top - (high - number), 0)]
    return None
