"""Where a sheet's table is: its header and its records, among titles, hints and totals."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _
from openpyxl.utils import get_column_letter

from assistant.exchange.headings import familiarity
from assistant.exchange.tables import Problem, Row, Sheet, some
from assistant.register import numbers
from assistant.register.text import fold, name_key, unused

ROWS_SEARCHED = 30
_HINT_ROWS = 3
_HINT_WORD = r"(required|optional|mandatory|obligatoire|facultatif|optionnel|requis)"
_HINT = re.compile(
    rf"#\s*{_HINT_WORD}|#\s+\D|\W*{_HINT_WORD}\s*($|[^\w\s])|\(?(e\.g\.|(ex|example|exemple) ?:)"
    r"|(yyyy|aaaa|dd|jj|mm)[-/]|[<\[(].*[>\])]$|[:=-]{3,}$"
)
_TOTAL = re.compile(r"((grand|sub|sous)[ -]?)?(totals?|totaux|sum|somme)( general)?\W*")
_SUBTOTAL = re.compile(r"(?:(sub|sous)[ -]?|grand )?total\b\W*(.+)|(.+?)\W+(sub|sous|grand )?[ -]?total\W*")
_UNIT = re.compile(
    r"[(\[]?(?:in |en )?(?P<unit>[km]?\s?(?:[€$£%]|eur|usd|gbp|chf)[km]?"
    r"|days?|jours?|h|hours?|heures?|min|minutes|weeks?|months?|mois|years?|ans?"
    r"|\d+ ?(?:-|–|to|à) ?\d+|count|number|nombre|date|y/n|yes/no|oui/non)[)\]]?",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W\d]")
_LEFT_BY_A_TOOL = re.compile(r"\(\d+ (rows?|lignes?)( affected)?\)|# .*|```", re.DOTALL)


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    header: list[str]
    """No heading is empty, and none is there twice."""
    rows: Sequence[Row]
    notes: list[str]
    problems: list[Problem]
    units: dict[str, str] = field(default_factory=dict)
    """By heading, what a row of units under it says."""


def find_layout(sheet: Sheet, is_plain: bool = False) -> Layout:
    """A plain sheet is askgrc's own export: a header, and then nothing but records."""
    if not sheet.rows:
        return Layout(sheet, [], [], [], [])
    if is_plain:
        return Layout(sheet, _distinct(sheet.rows[0][1]), sheet.rows[1:], [], [])
    start = _header_index(sheet.rows[:ROWS_SEARCHED])
    (header_number, lower), body = sheet.rows[start], sheet.rows[start + 1 :]
    headings = _under_groups(sheet, start)
    above = sheet.rows[: start - (headings != list(lower))]
    units = _units(body[0][1]) if body else {}
    hints = [number for number, cells in body[bool(units) : _HINT_ROWS] if _is_hint(cells)]
    repeats = [number for number, cells in body if cells == lower]
    filled = {number for number, _cells in sheet.rows}
    skipped = {
        _("Skipped above the header, row {rows}."): [number for number, _cells in above],
        _("Read as units, row {rows}."): [body[0][0]] if units else [],
        _("Skipped as hints or as a repeated header, row {rows}."): hints + repeats,
        _("Skipped as a total or a footnote, row {rows}."): sorted(
            {*_footer(body, len(headings)), *_subtotals(body)}
        ),
        _("Skipped as empty, row {rows}."): [n for n in range(header_number, max(filled)) if n not in filled],
    }
    left_out = {number for found in skipped.values() for number in found}
    rows = [row for row in body if row[0] not in left_out]

    # In a CSV file, cells beyond the header mean that a delimiter in a text has shifted the row.
    message = _("This row has more cells than the header. A text that holds the delimiter needs quotes.")
    problems = [
        Problem(message, sheet.file, number, value=cells[-1])
        for number, cells in rows
        if sheet.delimiter and any(cells[len(headings) :])
    ]
    width = len(headings) if sheet.delimiter else max(len(cells) for _number, cells in sheet.rows[start:])
    notes = [note.format(rows=some(found)) for note, found in skipped.items() if found]
    named = max(position for position, heading in enumerate(headings, 1) if heading)
    if sheet.delimiter and (short := [number for number, cells in rows if len(cells) < named]):
        notes.append(
            _("Fewer cells than the header, so the last columns were not read, row {rows}.").format(
                rows=some(short)
            )
        )
    header = _distinct([*headings, *[""] * (width - len(headings))])
    units_by_heading = {header[at]: unit for at, unit in units.items() if at < len(header)}
    return Layout(sheet, header, rows, notes, problems, units_by_heading)


def _header_index(rows: Sequence[Row]) -> int:
    """The row with the most known headings, at or above the first one of words that is as full as any."""
    fullness = [sum(map(bool, cells)) for _number, cells in rows]
    is_worded = [not any(numbers.readings(cell) for cell in cells if cell) for _number, cells in rows]
    fullest = [index for index, count in enumerate(fullness) if count == max(fullness)]
    last = next((index for index in fullest[:3] if is_worded[index]), fullest[0])
    known = [familiarity(cells) for _number, cells in rows[: last + 1]]
    full = [index for index in range(last + 1) if 2 * fullness[index] > max(fullness)]
    best = max(range(last + 1), key=lambda index: (known[index], index in full, -index))
    if known[best] > 1 and (best in full or 2 * known[best] > fullness[best] > 2):
        return best
    return next((index for index in full if is_worded[index] and index <= fullest[0]), full[0])


def _under_groups(sheet: Sheet, start: int) -> list[str]:
    """The headings, each after the one that spans it from the row above: `Residual` over `Impact`."""
    number, headings = sheet.rows[start][0], list(sheet.rows[start][1])
    if not start or sheet.rows[start - 1][0] != number - 1:
        return headings
    upper = list(sheet.rows[start - 1][1])
    starts = [at for at, text in enumerate(upper) if text]
    has_twins = len(set(filter(None, headings))) < sum(map(bool, headings))
    if starts == [0] or not (has_twins or any(at < len(headings) and not headings[at] for at in starts)):
        return headings
    headings += [""] * (len(upper) - len(headings))
    for at, following in zip(starts, [*starts[1:], len(headings)], strict=True):
        end = following if sheet.delimiter else at + sheet.spans.get((number - 1, at), 1)
        for position in range(at, min(end, len(headings))):
            own = headings[position]
            is_beyond = sheet.delimiter and own and list(sheet.rows[start][1]).count(own) == 1
            if own != upper[at] and (own or position == at) and not is_beyond:
                headings[position] = f"{upper[at]} {own}".strip()
    return headings


def _units(cells: Sequence[str]) -> dict[int, str]:
    found = {at: _UNIT.fullmatch(cell) for at, cell in enumerate(cells) if cell not in ("", "-", "–")}
    if found and not found.get(0, True) and name_key(cells[0]) in ("unit", "units", "unite", "unites"):
        del found[0]
    return {at: match["unit"] for at, match in found.items() if match} if all(found.values()) else {}


def _subtotals(body: Sequence[Row]) -> list[int]:
    """A label such as `Estates total` beside figures alone. `Total loss of power` is a record, though."""
    found = []
    for number, cells in body:
        if "total" not in "".join(cells).lower():
            continue
        worded = [cell for cell in cells if _LETTER.search(cell) and not numbers.readings(cell)]
        label, *others = worded or [""]
        match = _SUBTOTAL.fullmatch(fold(label))
        if others or not (match or _TOTAL.fullmatch(fold(label))):
            continue
        near = [row for at, row in body[: 4 * ROWS_SEARCHED] if at != number]
        is_sparse = 2 * sum(sum(bool(_LETTER.search(cell)) for cell in row) > 1 for row in near) > len(near)
        is_plainly_one = not match or match[1] or match[4]
        group = name_key(match[2] or match[3]) if match else ""
        if is_plainly_one or is_sparse or any(group in map(name_key, row) for row in near):
            found.append(number)
    return found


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
        if is_total or _LEFT_BY_A_TOOL.fullmatch(label) or body[index - 1][0] < number - 1:
            footer = sorted(lone)
    return footer


def _distinct(headings: Iterable[str]) -> list[str]:
    header: list[str] = []
    for position, heading in enumerate(headings, 1):
        one_line = " ".join(re.sub(r"(?<=\w)-\n(?=[a-z])", "", heading).split())
        header.append(unused(one_line or f"Column {get_column_letter(position)}", header))
    return header
