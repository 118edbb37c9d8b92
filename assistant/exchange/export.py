"""The register, or a list of its records, as files that import back unchanged. Cells are as typed."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from pathlib import Path

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils.text import capfirst

from assistant.exchange import accounts, archive, manifest
from assistant.exchange.tables import PEOPLE
from assistant.exchange.writing import Value, csv_text, write_rows
from assistant.register import numbers
from assistant.register.access import visible
from assistant.register.column_types import DATE
from assistant.register.display import Cell, rows
from assistant.register.editing import machine_user
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.register.models import Person, Record
from assistant.register.writing import Writer

_CHUNK = 2000


def export_list(
    person: Person,
    list_: List,
    records: QuerySet[Record],
    file_format: str,
    added: dict[str, list[Value]] | None = None,
) -> bytes:
    """As the pages show it: its owner's headings, and the values in force. Raises CellTooLong."""
    columns = [
        c for c in list_.columns.values() if c.key != SHEET and (list_.name, c.key) != ("scopes", "scope")
    ]
    if list_.is_imported:
        columns = [column for column in columns if column.heading or _is_in_use(column, records)]
    found = _Exporter(person, is_as_shown=True).rows(records, columns)
    header = [*(column.label for column in columns), *(added or ())]
    if added:
        found = ([*row, *more] for row, *more in zip(found, *added.values(), strict=False))
    return write_rows(file_format, header, found, capfirst(list_.plural))


def _is_in_use(column: Column, records: QuerySet[Record]) -> bool:
    if column.key in ("scope", "sensitivity"):
        return records.exclude(**{"scope": None} if column.key == "scope" else {"is_phi": False}).exists()
    field = "cells" if column.is_link else "values"
    return column.key == "reference" or records.filter(**{f"{field}__has_key": column.key}).exists()


def export_register(folder: Path) -> int:
    """In the exchange format. Gives the number of rows."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if connection.vendor == "postgresql" and is_outermost:
            # One moment for all the files, so that no link leads to a record that came in between.
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        exporter = _Exporter(machine_user(), is_as_shown=False)
        catalog = exporter.reader.catalog
        tables = {PEOPLE: _people()} | {name: exporter.table(list_) for name, list_ in catalog.items()}
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        digests = {}
        for name, (header, found) in tables.items():
            content = csv_text(header, found).encode()
            (folder / f"{name}.csv").write_bytes(content)
            digests[f"{name}.csv"] = archive.digest(content)
        with (folder / archive.FILE).open("w", encoding="utf-8") as stream:
            stream.writelines(f"{line}\n" for line in archive.archive_lines(digests))
    (folder / manifest.FILE).write_bytes(manifest.manifest_of(catalog))
    return sum(len(found) for _header, found in tables.values())


class _Exporter:
    def __init__(self, person: Person, is_as_shown: bool):
        self.person, self.is_as_shown = person, is_as_shown
        self.reader = Writer(person)
        """It writes nothing here: it tells what an import would make of a text."""
        self.reader.directory.trusts_references = not is_as_shown

    def table(self, list_: List) -> tuple[list[str], list[list[Value]]]:
        records, columns = visible(self.person, list_), manifest.headings_of(list_)
        if not list_.columns[SHEET].values:
            del columns[SHEET]
        found = list(self.rows(records, list(columns.values())))
        typed = [
            cells.get("reference", "-") for cells in records.values_list("cells", flat=True).iterator(_CHUNK)
        ]
        references = records.values_list("reference", flat=True)
        others = [
            None if text == reference else text for text, reference in zip(typed, references, strict=True)
        ]
        if not any(others):
            return list(columns), found
        return [*columns, manifest.TYPED_REFERENCE], [[*row, t] for row, t in zip(found, others, strict=True)]

    def rows(self, records: QuerySet[Record], columns: list[Column]) -> Iterator[list[Value]]:
        remaining = records.defer("search_text").iterator(_CHUNK)
        while chunk := list(islice(remaining, _CHUNK)):
            for row in rows(self.person, chunk, columns):
                yield [self._cell(row.record, cell) for cell in row.cells]

    def _cell(self, record: Record, cell: Cell) -> Value:
        column, typed = cell.column, record.cells.get(cell.column.key, "")
        if column.is_link:
            return self._link(record, cell, typed)
        if column.type.is_ordered and cell.value is not None and (typed or self.is_as_shown):
            return self._figure(column, cell.value, typed)
        if column.key == column.of.roles.get("owner"):
            return self.reader.owners.text(record, typed)
        if column.key == "reference":
            return record.reference
        # In a folder, what a sheet left empty stays so: filled in, it would come back as a typed cell.
        if not self.is_as_shown and SHEET in record.cells:
            return typed
        if column.key == "title" and column.declared:
            return record.title
        if column.key == "sensitivity" and not self.is_as_shown:
            return typed or "ordinary"
        return cell.text if self.is_as_shown and column.built_in_values else typed

    def _figure(self, column: Column, value: float | str, typed: str) -> Value:
        """As typed, unless that would be read as something else."""
        is_plain = typed in ("", value if isinstance(value, str) else numbers.plain(value))
        if not is_plain and self.reader.parse(column, typed) == value:
            return typed
        if column.type is DATE:
            return date.fromisoformat(str(value))
        plain = numbers.plain(float(value))
        return value if self.reader.parse(column, plain) == value else plain.replace(".", ",")

    def _link(self, record: Record, cell: Cell, typed: str) -> Value:
        column, listing = cell.column, self.reader.directory.targets(cell.column)
        if column.key == "scope" and not self.is_as_shown:
            if not record.own_scope_id:
                return None
            own = listing.by_id[record.own_scope_id]
            return typed if listing.find(typed) == own else own.reference
        entries, unmatched = listing.resolve(typed) if typed else ([], [])
        names_the_same = {entry.pk for entry in entries} == {target.pk for target in cell.linked}
        return typed if names_the_same and len(unmatched) == len(cell.unmatched) else cell.value


def _people() -> tuple[list[str], list[list[Value]]]:
    people = list(Person.objects.order_by("pk").prefetch_related("scopes", "contact"))
    header = list(accounts.COLUMNS)
    if all(person.is_active for person in people):
        header.remove("active")
    if not any(person.email for person in people):
        header.remove("email")
    rows: list[list[Value]] = []
    for person in people:
        scopes = accounts.join_list([scope.reference for scope in person.scopes.all()])
        active = "yes" if person.is_active else "no"
        cells = (person.username, person.name, person.role, scopes, active, person.email)
        rows.append([cell for name, cell in zip(accounts.COLUMNS, cells, strict=True) if name in header])
    return header, rows
