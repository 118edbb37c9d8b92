"""The register, or a list of its records, as files that import back unchanged."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils.text import capfirst

from assistant.exchange import accounts
from assistant.exchange.tables import PEOPLE
from assistant.exchange.writing import Value, csv_text, write_rows
from assistant.register.access import visible
from assistant.register.editing import Owners, machine_user
from assistant.register.kinds import KINDS, Column, Kind, Type
from assistant.register.models import Person

_CHUNK = 2000


def export_list(person: Person, kind: Kind, records: QuerySet[Any], file_format: str) -> bytes:
    """As the pages show it: labels in the reader's language, and the values in force. Raises CellTooLong."""
    columns = [c for c in kind.columns.values() if (kind.name, c.name) != ("scopes", "scope")]
    extras = _extra_headings(records)
    header = [column.label for column in columns] + extras
    rows = _rows(person, records, columns, extras, as_shown=True)
    return write_rows(file_format, header, rows, capfirst(kind.plural))


def export_register(folder: Path) -> int:
    """In the exchange format. Gives the number of rows."""
    person, count = machine_user(), 0
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if connection.vendor == "postgresql" and is_outermost:
            # One moment for all the files, so that no link leads to a record that came in between.
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        tables = {PEOPLE: _people()}
        for kind in KINDS.values():
            records, columns = visible(person, kind), list(kind.columns.values())
            extras = _extra_headings(records)
            tables[kind.name] = [*kind.columns, *extras], list(_rows(person, records, columns, extras))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, (header, rows) in tables.items():
        (folder / f"{name}.csv").write_bytes(csv_text(header, rows).encode())
        count += len(rows)
    return count


def _extra_headings(records: QuerySet[Any]) -> list[str]:
    extras = records.values_list("extra", flat=True).iterator(_CHUNK)
    return list(dict.fromkeys(heading for extra in extras for heading in extra))


def _rows(
    person: Person, records: QuerySet[Any], columns: list[Column], extras: list[str], as_shown: bool = False
) -> Iterator[list[Value]]:
    owners = Owners()
    references = {
        column: dict(visible(person, column.target).order_by().values_list("pk", "reference"))
        for column in columns
        if column.type is Type.LINK
    }

    def cell(record: Any, column: Column) -> Value:
        value = getattr(record, column.path if as_shown else column.field.attname)
        if column.type is Type.LINK:
            return references[column].get(value)
        if column.type is Type.PERSON:
            return owners.text(record)
        return column.value_label(value) if as_shown else value

    for record in records.defer("search_text").iterator(_CHUNK):
        yield [cell(record, column) for column in columns] + [record.extra.get(name) for name in extras]


def _people() -> tuple[list[str], list[list[Value]]]:
    people = list(Person.objects.order_by("pk").prefetch_related("scopes"))
    header = list(accounts.COLUMNS)
    if all(person.is_active for person in people):
        header.remove("active")
    rows: list[list[Value]] = []
    for person in people:
        scopes = accounts.join_list([scope.reference for scope in person.scopes.all()])
        rows.append([person.username, person.name, person.role, scopes, "yes" if person.is_active else "no"])
    return header, [row[: len(header)] for row in rows]
