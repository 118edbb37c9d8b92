"""Reading a column's cells again, once its type, its target or its role has changed. No cell is touched."""

from collections.abc import Collection, Iterable

from django.db.models import Q

from assistant.register import dates, numbers
from assistant.register.column_types import NUMBER, ColumnType, Date, Number, several
from assistant.register.kinds import ColumnRole
from assistant.register.lists import Column, List
from assistant.register.models import Record
from assistant.register.writing import Writer

_CONVENTIONS = {"date": (dates.DAY_FIRST, dates.MONTH_FIRST), "number": (numbers.POINT, numbers.COMMA)}


def change_type(writer: Writer, column: Column, type_: ColumnType, target: str = "", key: str = "") -> None:
    records, earlier = holding(writer, column), column.values
    writer.read_links(records)
    was_a_link = column.is_link
    if was_a_link:
        writer.links |= {(record.pk, column.key): [] for record in records}
    keeps_ranks = not (column.type.is_ordered or type_.is_ordered)
    column.convention = convention_for(column, type_, {record.cells[column.key] for record in records})
    column.forget_values()
    column.type, column.target, column.target_key, column.has_strays = type_, target, key, False
    read_again(writer, column, records)
    _read_the_past_again(writer, column, was_a_link)
    for value in (value for value in column.values.values() if value.key in earlier):
        was = earlier[value.key]
        value.names, value.is_finished = was.names, was.is_finished
        value.rank = was.rank if keeps_ranks else value.rank


def read_again(writer: Writer, column: Column, records: list[Record]) -> None:
    for record in records:
        account = record.owner_account_id
        writer.set_cells(record, {column.key: record.cells[column.key]})
        record.owner_account_id = record.owner_account_id or account
        if column.is_link:
            writer.link(record, column)
        writer.derive(record)


def link_waiting(writer: Writer, link: Column) -> None:
    """The cells that named no record, if one of them now does."""
    if any(writer.directory.targets(link).find(value.text) for value in link.values.values()):
        waiting = holding(writer, link, Q(values__has_key=link.key))
        writer.read_links(waiting)
        read_again(writer, link, [record for record in waiting if link.key in record.values])


def _read_the_past_again(writer: Writer, column: Column, was_a_link: bool) -> None:
    for version in writer.past.holding(column.of.name, column.key):
        text = version.cells[column.key]
        value = writer.parse(column, text)
        if was_a_link:
            writer.past.links[version.pk, column.key] = []
        if column.is_link:
            entries, unmatched = writer.directory.targets(column).resolve(text)
            writer.past.links[version.pk, column.key] = [entry.pk for entry in entries]
            value = several([column.learn(part).key for part in unmatched])
        version.values.pop(column.key, None)
        if value is not None:
            version.values[column.key] = value


def follow_roles(writer: Writer, list_: List) -> None:
    """Once another column gives the titles or the owners."""
    records = _records(writer, list_, Q())
    writer.read_links(records)
    for record in records:
        record.owner_account_id = None
        writer.derive(record)
    if owner := list_.role(ColumnRole.OWNER):
        read_again(writer, owner, [record for record in records if owner.key in record.cells])


def holding(writer: Writer, column: Column, only: Q | None = None) -> list[Record]:
    """The records with a cell in the column, as the writer has them if it has changed them."""
    records = _records(writer, column.of, Q(cells__has_key=column.key) & (only or Q()))
    return [record for record in records if column.key in record.cells]


def _records(writer: Writer, list_: List, only: Q) -> list[Record]:
    stored = Record.objects.filter(only, list=list_.name).order_by()
    records = {record.pk: record for record in stored} | writer.records
    return [
        record for record in records.values() if record.list == list_.name and record.pk not in writer.removed
    ]


def conventions_of(type_: ColumnType) -> tuple[str, ...]:
    return _CONVENTIONS.get(type_.name, ())


def convention_for(column: Column, type_: ColumnType, texts: Collection[str]) -> str:
    """The column's own, or else the one way to read dates or decimals that some of the texts show."""
    if not type_.is_ordered or column.convention in conventions_of(type_):
        return column.convention
    readings = _readings(column, type_, texts)
    proven = {convention for found in readings.values() if len(found) == 1 for convention in found}
    if not proven and type_ is NUMBER:
        return "" if any("," in text for text in texts) else numbers.POINT
    return proven.pop() if len(proven) == 1 else ""


def text_in_doubt(column: Column, type_: ColumnType, texts: Collection[str]) -> str | None:
    """One that could be either of two dates or numbers, where nothing tells which."""
    if convention_for(column, type_, texts):
        return None
    readings = _readings(column, type_, texts)
    return min((text for text, found in readings.items() if len(set(found.values())) > 1), default=None)


def _readings(column: Column, type_: ColumnType, texts: Iterable[str]) -> dict[str, dict[str, object]]:
    if not isinstance(type_, Date | Number):
        return {}
    return {text: type_.readings(column, text) for text in set(texts)}
