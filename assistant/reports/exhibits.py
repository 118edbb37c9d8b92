"""The tables and charts that any list can give."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.describe import lower_first
from assistant.query.errors import NotUnderstood, Unsettled
from assistant.query.footing import caveats
from assistant.register.column_types import CHOICE, DATE, NUMBER
from assistant.register.display import Cell, Row
from assistant.register.formats import format_day, format_number
from assistant.register.lists import Column, List
from assistant.register.models import Record
from assistant.reports.blocks import Bars, Block, Entry, Note, Paragraph, Series, Table, width_of
from assistant.reports.reader import Reader

MOST_ROWS = 40
MOST_BARS, _FEWEST_CHARTED = 12, 5
_LONGEST_CELL = 200
_FEWEST_COLUMNS, _ROOM_BESIDE_TITLES = 4, 36


def records(reader: Reader, title: str, query: tree.Query, columns: Sequence[Column] = ()) -> Iterator[Block]:
    """With the columns of the list's cards, unless others are given."""
    try:
        selection = reader.select(query)
    except NotUnderstood as error:
        yield Note(titled(title, error.message))
        return
    columns = columns or selection.list.card
    found = reader.rows(selection, columns, MOST_ROWS)
    filled = [at for at in range(len(columns)) if any(_adds_something(row, at) for row in found)]
    while len(filled) > _FEWEST_COLUMNS and _is_crowded(found, filled):
        filled.pop()
    yield from listing(
        title,
        selection.list,
        selection.tally.count,
        [columns[at].label for at in filled],
        [[*naming(row.record), *(entry(row.cells[at]) for at in filled)] for row in found],
        [place for place, at in enumerate(filled) if columns[at].type is NUMBER],
    )
    yield from map(Note, caveats(selection.compiler, selection.list, selection.query))


def _adds_something(row: Row, at: int) -> bool:
    return row.cells[at].text not in ("", row.record.reference)


def _is_crowded(found: list[Row], filled: list[int]) -> bool:
    """Whether these columns would leave the titles too little of the page."""
    texts = [[row.record.reference for row in found]]
    texts += [[found[0].cells[at].column.label, *(row.cells[at].text for row in found)] for at in filled]
    longest_words = (max(map(width_of, " ".join(column).split()), default=0) for column in texts)
    return sum(longest_words) > _ROOM_BESIDE_TITLES


def listing(
    title: str,
    list_: List,
    total: int,
    header: list[str],
    rows: list[list[Entry]],
    numeric: Sequence[int] = (),
) -> Iterator[Block]:
    """Each row begins with its `naming`, which `header` and `numeric` leave out."""
    if not rows:
        yield Paragraph(titled(title, _("none.")))
        return
    title_column = list_.role("title")
    header = [_("Ref."), title_column.label if title_column else _("Title"), *header]
    yield Table(f"{title} ({format_number(total)})", header, rows, frozenset(at + 2 for at in numeric))
    if len(rows) < total:
        note = _("The first {shown} of {total} are shown.")
        yield Note(note.format(shown=len(rows), total=format_number(total)))


def naming(record: Record) -> list[Entry]:
    return [Entry(record.reference), Entry(shortened(record.shown_title))]


def entry(cell: Cell) -> Entry:
    """A link is given by its references, and every date is written one way."""
    if cell.column.is_link:
        return Entry(shortened(cell.value or ""))
    if cell.column.type is DATE and cell.value:
        return Entry(format_day(date.fromisoformat(cell.value)), cell.tone)
    return Entry(shortened(cell.text), cell.tone)


def shortened(text: str) -> str:
    return Truncator(" ".join(text.split())).chars(_LONGEST_CELL)


def titled(title: str, text: str) -> str:
    return _("{title}: {text}").format(title=title, text=text)


def breakdown(
    reader: Reader, title: str, list_: List, column: Column | None, where: tree.Condition | None = None
) -> Iterator[Block]:
    """Nothing, unless the column parts the records into a few groups."""
    if not column or column.type is not CHOICE:
        return
    with suppress(NotUnderstood):
        result = reader.result(tree.Query(list_.name, where, (tree.Field(column.key),)))
        groups = result.groups
        if 1 < len(groups) <= MOST_BARS and result.total >= _FEWEST_CHARTED:
            yield Bars(
                _("{list} by {column}").format(list=capfirst(title), column=lower_first(column.label)),
                [group.label for group in groups],
                [Series(_("Count"), [group.count for group in groups])],
                [group.tone for group in groups],
            )


def by_status(reader: Reader, list_: List) -> Iterator[Block]:
    return breakdown(reader, list_.plural, list_, list_.role("status"))


def most_pressing(reader: Reader, list_: List) -> tree.Order | None:
    """The soonest due, or else the highest. A risk's due date is only that of its next review."""
    for role in ("rank",) if list_.name == "risks" else ("due", "rank"):
        if column := list_.role(role):
            order = tree.Order(tree.Field(column.key), descending=role == "rank")
            if reader.count(tree.Query(list_.name, order=order)):
                return order
    return None


def open_records(reader: Reader, title: str, list_: List, columns: Sequence[Column] = ()) -> Iterator[Block]:
    """All of them, where the register cannot tell which are open."""
    query = tree.Query(list_.name, tree.Is("open"), order=most_pressing(reader, list_))
    try:
        reader.select(query)
    except NotUnderstood as error:
        if isinstance(error, Unsettled):
            yield Note(error.message)
        title, query = capfirst(list_.plural), tree.Query(list_.name, order=query.order)
    yield from records(reader, title, query, columns)
