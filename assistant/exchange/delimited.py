"""A CSV or TSV file as a sheet."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, StringIO, TextIOWrapper
from itertools import islice

from bs4.dammit import UnicodeDammit
from django.utils.translation import gettext as _

from assistant.exchange.headings import familiarity
from assistant.exchange.layout import ROWS_SEARCHED
from assistant.exchange.limits import MAX_BYTES, Allowance, check_separators
from assistant.exchange.tables import Row, Sheet, TextPool, UnreadableFile, tidy
from assistant.exchange.writing import unguarded

_DELIMITERS = ",;\t|"
_SAMPLE_LENGTH = 200_000
_EMPTY_CELLS_A_CELL = 4
"""Excel may save a million empty rows under a table."""

csv.field_size_limit(MAX_BYTES)


def read_delimited(file: str, content: bytes, allowance: Allowance) -> Sheet:
    check_separators(file, content, [b"\n", b"\r"])
    check_separators(file, content, [mark.encode() for mark in _DELIMITERS], _EMPTY_CELLS_A_CELL)
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if "\0" in text or decoded.contains_replacement_characters:
        raise UnreadableFile(file, _("This is not text that askgrc can read. Save it as CSV UTF-8 or XLSX."))
    delimiter = max(_DELIMITERS, key=lambda candidate: _plausibility(text[:_SAMPLE_LENGTH], candidate))
    # Counted first, so that a file past the limits is refused before it fills memory.
    for _number, cells in _rows(file, text, delimiter):
        allowance.spend(file, 1, len(cells))
    pool = TextPool()
    rows = [
        (number, tidied)
        for number, cells in _rows(file, text, delimiter)
        if any(tidied := [pool[unguarded(tidy(cell))] for cell in cells])
    ]
    notes = [] if encoding.startswith("utf") else [_("Read as {encoding}.").format(encoding=encoding)]
    return Sheet(file, "", rows, delimiter, notes=notes)


def _rows(file: str, text: str, delimiter: str) -> Iterator[Row]:
    number = 0
    lines = TextIOWrapper(BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes four bytes a letter.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells):
                yield number, cells
    except csv.Error:
        message = _("Row {number} has a quotation mark that is not closed, or has text after it.")
        raise UnreadableFile(file, message.format(number=number + 1)) from None


def _plausibility(sample: str, delimiter: str) -> tuple[int, int]:
    """The right delimiter shows headings that are known or, failing that, many rows of one width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows += islice(filter(any, reader), ROWS_SEARCHED)
    widths = [len(row) for row in rows if len(row) > 1]
    return max(map(familiarity, rows), default=0), max(map(widths.count, widths), default=0)
