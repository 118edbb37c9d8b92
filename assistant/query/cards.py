from collections.abc import Iterable, Sequence

from assistant.query.results import Card, Fact
from assistant.register.display import Row, rows
from assistant.register.lists import Column, List
from assistant.register.models import Person, Record


def cards(person: Person, list_: List, records: Iterable[Record], asked: Sequence[Column] = ()) -> list[Card]:
    """A card has its list's main columns, where filled, and those `asked` about, even if empty."""
    main = list_.card
    return [_card(row, main, asked) for row in rows(person, records, list(dict.fromkeys([*main, *asked])))]


def _card(row: Row, main: Sequence[Column], asked: Sequence[Column]) -> Card:
    record = row.record
    cells = [cell for cell in row.cells if cell.text or cell.column in asked]
    return Card(
        id=str(record.pk),
        reference=record.reference,
        title=record.shown_title,
        subtitle=" · ".join(cell.text for cell in cells if cell.text and cell.column in main),
        url=record.get_absolute_url(),
        number=record.cells.get("number", "") if record.list == "requirements" else None,
        facts=[
            Fact(name=c.column.key, label=c.column.label, value=c.value, text=c.text, tone=c.tone)
            for c in cells
        ],
        phi=record.is_phi or any(linked.is_phi for cell in cells for linked in cell.linked),
    )
