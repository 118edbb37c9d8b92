from typing import Any

from assistant.reports.blocks import Matrix, Table, width_of
from assistant.reports.word.styles import CELL, CELL_SIZE, CENTRED, NUMBER, TABLE, WIDTH, element, plain

_HEATS = ("E3F6EB", "FDF3DC", "FBD9B5", "F5B3AD")
_PADDING, _LONGEST_WORD = 1.4, 11
"""In ems."""
_BOLD, _LONGEST_FIGURE = 1.05, 20
_KEPT_WHOLE = 8
"""A table of so few rows is not split between pages."""


def add_table(document: Any, table: Table) -> None:
    grid = _grid(document, len(table.rows) + 1, _shares(table))
    styles = [document.styles[NUMBER if at in table.numeric else CELL] for at in range(len(table.header))]
    lines = [[(text, "") for text in table.header], *([(e.text, e.tone) for e in row] for row in table.rows)]
    for number, (cells, line) in enumerate(zip(grid, lines, strict=True)):
        is_by_an_end = number < 2 or number == len(table.rows) - 1
        keeps = number < len(table.rows) and (is_by_an_end or len(table.rows) <= _KEPT_WHOLE)
        for cell, style, (text, tone) in zip(cells, styles, line, strict=True):
            _write(cell, text, style, keeps, tone)


def add_matrix(document: Any, matrix: Matrix) -> None:
    columns = len(matrix.header) - 1
    header, *rows = _grid(document, len(matrix.rows) + 1, [0.3, *[0.7 / columns] * columns])
    style = document.styles[CENTRED]
    for cell, text in zip(header, matrix.header, strict=True):
        _write(cell, text, style, keeps=True)
    for cells, (label, squares) in zip(rows, matrix.rows, strict=True):
        _write(cells[0], label, style, keeps=cells is not rows[-1])
        for cell, (count, heat) in zip(cells[1:], squares, strict=True):
            _write(cell, str(count or ""), style, keeps=cells is not rows[-1])
            cell._tc.get_or_add_tcPr().append(element("shd", val="clear", color="auto", fill=_HEATS[heat]))


def _grid(document: Any, height: int, shares: list[float]) -> list[Any]:
    """The cells of each row. The first row is repeated on each page."""
    table = document.add_table(0, 0, TABLE)
    table.autofit = False
    for share in shares:
        table.add_column(int(WIDTH * share))
    rows = [table.add_row() for _ in range(height)]
    for row in rows:
        row._tr.get_or_add_trPr().append(element("cantSplit"))
    rows[0]._tr.trPr.append(element("tblHeader"))
    return [row.cells for row in rows]


def _write(cell: Any, text: str, style: Any, keeps: bool, tone: str = "") -> None:
    paragraph = cell.paragraphs[0]
    paragraph._p.style = style.style_id  # Setting `style` would search all the styles for each cell.
    paragraph.paragraph_format.keep_with_next = keeps or None
    paragraph.add_run(plain(text))._r.style = tone.title() or None


def _shares(table: Table) -> list[float]:
    """Each column gets room for its longest word, or date. The rest goes to those that would wrap."""
    least, most = [], []
    for at, heading in enumerate(table.header):
        texts = [row[at].text for row in table.rows]
        pieces = [piece for text in texts for piece in _unbroken(text)]
        longest = max(
            [*map(width_of, pieces), *(width_of(word) * _BOLD for word in _unbroken(heading))], default=0
        )
        least.append(min(longest, _LONGEST_WORD) + _PADDING)
        most.append(max(least[-1], *(width_of(text) + _PADDING for text in texts)))
    spare, wanted = max(WIDTH.pt / CELL_SIZE - sum(least), 0), sum(most) - sum(least)
    given = min(spare / wanted, 1) if wanted else 0
    widths = [low + (high - low) * given for low, high in zip(least, most, strict=True)]
    return [width / sum(widths) for width in widths]


def _unbroken(text: str) -> list[str]:
    return [text] if text[:1].isdigit() and len(text) <= _LONGEST_FIGURE else text.split()
