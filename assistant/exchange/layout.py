"""Where a sheet's table is: its header and its records, among titles, hints and totals."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from openpyxl.utils import get_column_letter

from assistant.exchange.headings import familiarity
from assistant.exchange.tables import Problem, Row, Sheet, some
from assistant.register.text import fold

ROWS_SEARCHED = 30
_HINT_ROWS = 3
_HINT_WORD = r"(required|optional|mandatory|obligatoire|facultatif|optionnel|requis)"
_HINT = re.compile(
    rf"#\s*{_HINT_WORD}|#\s+\D|\W*{_HINT_WORD}\s*($|[^\w\s])|\(?(e\.g\.|(ex|example|exemple) ?:)"
    r"|(yyyy|aaaa|dd|jj|mm)[-/]|[<\[(].*[>\])]$|[:=-]{3,}$"
)
_TOTAL = re.compile(r"((grand|sub|sous)[ -]?)?(totals?|totaux|sum|somme)( general)?\W*")
_ROW_COUNT = re.compile(r"\(\d+ (rows?|lignes?)( affected)?\)")


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    header: list[str]
    """No heading is empty, and none is there twice."""
    rows: Sequence[Row]
    notes: list[str]
    problems: list[Problem]


def find_layout(sheet: Sheet) -> Layout:
    if not sheet.rows:
        return Layout(sheet, [], [], [], [])
    start = _header_index(sheet.rows[:ROWS_SEARCHED])
    (header_number, headings), body = sheet.rows[start], sheet.rows[start + 1 :]
    hints = [number for number, cells in body[:_HINT_ROWS] if _is_hint(cells)]
    repeats = [number for number, cells in body if cells == headings]
    filled = {number for number, _cells in sheet.rows}
    skipped = {
        _("Skipped above the header, row {rows}."): [number for number, _cells in sheet.rows[:start]],
        _("Skipped as hints or as a repeated header, row {rows}."): hints + repeats,
        _("Skipped as a total or a footnote, row {rows}."): _footer(body, len(headings)),
        _("Skipped as empty, row {rows}."): [n for n in range(header_number, max(filled)) if n not in filled],
    }
    left_out = {number for numbers in skipped.values() for number in numbers}
    rows = [row for row in body if row[0] not in left_out]

    # In a CSV file, cells beyond the header mean that a delimiter in a text has shifted the row.
    message = _("This row has more cells than the header. A text that holds the delimiter needs quotes.")
    problems = [
        Problem(message, sheet.file, number, value=cells[-1])
        for number, cells in rows
        if sheet.delimiter and any(cells[len(headings) :])
    ]
    width = len(headings) if sheet.delimiter else max(len(cells) for _number, cells in sheet.rows[start:])
    notes = [note.format(rows=some(numbers)) for note, numbers in skipped.items() if numbers]
    named = max(position for position, heading in enumerate(headings, 1) if heading)
    if sheet.delimiter and (short := [number for number, cells in rows if len(cells) < named]):
        notes.append(
            _("Fewer cells than the header, so the last columns were not read, row {rows}.").format(
                rows=some(short)
            )
        )
    return Layout(sheet, _distinct([*headings, *[""] * (width - len(headings))]), rows, notes, problems)


def _header_index(rows: Sequence[Row]) -> int:
    """The row with the most known headings, at or above the first one that is as full as any."""
    fullness = [sum(map(bool, cells)) for _number, cells in rows]
    candidates = range(fullness.index(max(fullness)) + 1)
    known = [familiarity(rows[index][1]) for index in candidates]
    if max(known) > 1:
        return known.index(max(known))
    return next(index for index in candidates if 2 * fullness[index] > max(fullness))


def _is_hint(cells: Sequence[str]) -> bool:
    texts = [fold(cell) for cell in cells if cell]
    hints = sum(bool(_HINT.match(text)) for text in texts)
    return 2 * hints > len(texts) or bool(re.match(rf"#\s*{_HINT_WORD}", texts[0]))


def _footer(body: Sequence[Row], width: int) -> list[int]:
    """The last rows, if they are a total, or lone texts set apart by an empty row."""
    footer: list[int] = []
    lone: list[int] = []
    for index in reversed(range(max(1, len(body) - ROWS_SEARCHED), len(body))):
        number, cells = body[index]
        label, *others = filter(None, cells)
        is_total = _TOTAL.fullmatch(fold(label)) and not any(re.search(r"[^\W\d]", text) for text in others)
        if not is_total and (others or width < 3):
            break
        lone.append(number)
        if is_total or _ROW_COUNT.fullmatch(label) or label[:2] == "# " or body[index - 1][0] < number - 1:
            footer = sorted(lone)
    return footer


def _distinct(headings: Iterable[str]) -> list[str]:
    header: list[str] = []
    for position, heading in enumerate(headings, 1):
        one_line = " ".join(re.sub(r"(?<=\w)-\n(?=[a-z])", "", heading).split())
        header.append(unused(one_line or f"Column {get_column_letter(position)}", header))
    return header


def unused(heading: str, taken: Iterable[str]) -> str:
    taken, candidate, count = set(taken), heading, 1
    while candidate in taken:
        count += 1
        candidate = f"{heading} ({count})"
    return candidate
