"""Reading a column's cells again, once its type, its target or its role has changed. No cell is touched."""

from collections.abc import Iterable

from django.db.models import Q

from assistant.register import numbers
from assistant.register.column_types import DATE, NUMBER, ColumnType
from assistant.register.lists import Column
from assistant.register.models import Record
from assistant.register.writing import Writer


def change_type(writer: Writer, column: Column, type_: ColumnType, target: str = "", key: str = "") -> None:
    records, was_link = holding(writer, column), column.is_link
    writer.read_links(records)
    if was_link:
        writer.links |= {(record.pk, column.key): [] for record in records}
    if was_link or not type_.has_values or type_.is_several != column.type.is_several:
        column.forget_values()
    column.type, column.target, column.target_key = type_, target, key
    column.convention = column.convention or proven_convention(
        column, {record.cells[column.key] for record in records}
    )
    read_again(writer, column, records)


def read_again(writer: Writer, column: Column, records: list[Record]) -> None:
    for record in records:
        account = record.owner_account_id
        writer.set_cells(record, {column.key: record.cells[column.key]})
        record.owner_account_id = record.owner_account_id or account
        if column.is_link:
            writer.link(record, column)
        writer.derive(record)


def holding(writer: Writer, column: Column, only: Q | None = None) -> list[Record]:
    """The records with a cell in the column, as the writer has them if it has changed them."""
    stored = Record.objects.filter(only or Q(), list=column.of.name, cells__has_key=column.key).order_by()
    records = {record.pk: record for record in stored} | writer.records
    return [r for r in records.values() if r.list == column.of.name and column.key in r.cells]


def proven_convention(column: Column, texts: Iterable[str]) -> str:
    """The one way to read dates or decimals that some of the texts show, if they agree."""
    if column.type is not DATE and column.type is not NUMBER:
        return ""
    readings = (column.type.readings(column, text) for text in texts)  # type: ignore[attr-defined]
    proven = {convention for found in readings if len(found) == 1 for convention in found}
    if not proven and column.type is NUMBER:
        return "" if any("," in text for text in texts) else numbers.POINT
    return proven.pop() if len(proven) == 1 else ""
