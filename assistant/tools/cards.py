from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from assistant.register.display import Cell, Row, rows
from assistant.register.kinds import Kind
from assistant.register.models import Person
from assistant.tools.results import Card, Fact


def cards(person: Person, kind: Kind, records: Iterable[Any], asked: Sequence[str] = ()) -> list[Card]:
    """A card has its kind's main columns, where filled, and those `asked` about, even if empty."""
    columns = [kind.columns[name] for name in dict.fromkeys([*kind.card, *asked])]
    return [_card(row, asked) for row in rows(person, records, columns)]


def _card(row: Row, asked: Sequence[str]) -> Card:
    record = row.record
    facts = [_fact(cell) for cell in row.cells if cell.text or cell.column.name in asked]
    named = [record, *(cell.linked for cell in row.cells if cell.linked)]
    return Card(
        id=str(record.pk),
        reference=record.reference,
        title=record.shown_title,
        subtitle=" · ".join(fact.text for fact in facts if fact.text and fact.name in record.kind.card),
        url=record.get_absolute_url(),
        number=getattr(record, "number", None),
        facts=facts,
        phi=any(each.sensitivity_in_force == "phi" for each in named),
    )


def _fact(cell: Cell) -> Fact:
    value = cell.value.isoformat() if isinstance(cell.value, date) else cell.value
    return Fact(name=cell.column.name, label=cell.column.label, value=value, text=cell.text, tone=cell.tone)
