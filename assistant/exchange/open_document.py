"""An OpenDocument spreadsheet (.ods) as sheets, each cell as it would be read from an XLSX file."""

import re
from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from assistant.exchange.grids import Grid, Merge, OnRows, damaged, protected, shown
from assistant.exchange.limits import MAX_COLUMNS, Allowance, check_bytes, check_separators
from assistant.exchange.tables import Sheet, UnreadableFile
from assistant.register.column_types import Uncomputed

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_SIGNS = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n", f"{_TEXT}s": " "}
_MOST_SPACES = 20
_FIGURE = re.compile(r"(?P<before>\D*?)(?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?)(?P<after>\D*)")


def read_open_document(file: str, content: bytes, allowance: Allowance, on_rows: OnRows) -> list[Sheet]:
    try:
        package = ZipFile(BytesIO(content))
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise protected(file)
        xml = package.read("content.xml")
        check_separators(file, xml, [b"<table:table-cell", b"<text:"])
        if b"<!ENTITY" in xml:
            raise damaged(file)
        return list(_sheets(file, BytesIO(xml), allowance, on_rows))
    except UnreadableFile:
        raise
    except Exception as error:  # A damaged archive, damaged XML, or an attribute that is no number or date.
        raise damaged(file) from error


def _sheets(file: str, xml: IO[bytes], allowance: Allowance, on_rows: OnRows) -> Iterator[Sheet]:
    hiding_styles, size = set(), 0
    grid, merges, number = Grid(file, allowance, on_rows, 0), list[Merge](), 1
    for _event, element in iterparse(xml):
        if element.tag == f"{_STYLE}style":
            if any(each.get(f"{_TABLE}display") == "false" for each in element):
                hiding_styles.add(element.get(f"{_STYLE}name"))
        elif element.tag == f"{_TABLE}table-row":
            cells, times = _cells(element, number, merges), _count(element, "rows-repeated")
            size += times * sum(map(len, cells))  # Repetition is one more way of packing.
            check_bytes(file, size)
            for repeated in range(number, number + times) if cells else ():
                grid.add(repeated, list(cells))
            number += times
            element.clear()
        elif element.tag == f"{_TABLE}table":
            is_hidden = element.get(f"{_TABLE}style-name") in hiding_styles
            yield grid.sheet(element.get(f"{_TABLE}name", ""), is_hidden, merges)
            grid, merges, number = Grid(file, allowance, on_rows, 0), [], 1
            element.clear()


def _count(element: Element, name: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{name}", 1)), 1)


def _cells(row: Element, number: int, merges: list[Merge]) -> list[str]:
    """Up to the last that holds something, or to one past the limit."""
    cells: list[str] = []
    position = 0
    for cell in (each for each in row if each.tag in _CELLS):
        across, down = _count(cell, "columns-spanned"), _count(cell, "rows-spanned")
        if across > 1 or down > 1:
            merges.append((position + 1, number, position + across, number + down - 1))
        times = _count(cell, "columns-repeated")
        if cell.tag == _CELLS[0] and len(cells) <= MAX_COLUMNS and (text := _shown(cell)):
            cells += [""] * (min(position, MAX_COLUMNS) - len(cells)) + [text] * min(times, MAX_COLUMNS + 1)
        position += times
    return cells


def _shown(cell: Element) -> str:
    text = "\n".join(map(_text, cell.iterfind(f"{_TEXT}p")))
    match cell.get(f"{_OFFICE}value-type"):
        case "float" | "percentage" | "currency":
            return _number(float(cell.attrib[f"{_OFFICE}value"]), text)
        case "date":
            return shown(datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"]))
        case "boolean":
            return shown(cell.get(f"{_OFFICE}boolean-value") == "true")
        case None if not len(cell) and (formula := cell.get(f"{_TABLE}formula")):
            return Uncomputed(formula.removeprefix("of:"))
    return shown(text or cell.get(f"{_OFFICE}string-value"))


def _text(element: Any) -> str:
    if sign := _SIGNS.get(element.tag):
        return sign * min(int(element.get(f"{_TEXT}c", 1)), _MOST_SPACES)
    inner = (_text(child) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def _number(value: float, text: str) -> str:
    """The file has the text that was shown, with its author's separators. Its format is told from that."""
    if text in ("TRUE", "FALSE", "VRAI", "FAUX"):
        return shown(bool(value))
    if not (figure := _FIGURE.fullmatch(text)):
        return shown(value)
    digits = re.sub(r"\D", "", figure["digits"])
    before, after = (re.sub(r'[-−()"]', "", figure[side]) for side in ("before", "after"))
    size = abs(value) * (100 if "%" in before + after else 1)
    # The separator of decimals is the one that makes the digits this value.
    decimals = len(re.split(r"[.,]", figure["digits"])[-1]) if re.search("[.,]", figure["digits"]) else 0
    places = min((0, decimals), key=lambda count: abs(int(digits) / 10**count - size))
    if abs(int(digits) / 10**places - size) > 10**-places:
        return shown(value)
    whole = "0" * (len(digits) - places if digits.startswith("0") else 1)
    pattern = (whole or "0") + (f".{'0' * places}" if places else "")
    return shown(value, f"{_literal(before)}{pattern}{_literal(after)}")


def _literal(text: str) -> str:
    return "%".join(f'"{part}"' if part else "" for part in text.split("%"))
