"""Tables into the register: all of them, or nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from assistant.register.exchange import cells
from assistant.register.exchange.reading import PEOPLE
from assistant.register.exchange.tables import Problem, Table
from assistant.register.kinds import KINDS, Column, Kind, Type
from assistant.register.models import Person, Record, Revision
from assistant.register.text import name_key


@dataclass
class Report:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    errors: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@transaction.atomic
def import_tables(tables: list[Table], dry_run: bool = False) -> Report:
    report = _Import(tables).run()
    transaction.set_rollback(dry_run or bool(report.errors))
    return Report(errors=report.errors) if report.errors else report


@dataclass(frozen=True)
class _Line:
    file: str
    number: int
    cells: dict[str, str]


class _Import:
    def __init__(self, tables: list[Table]):
        self.report = Report(notes=[note for table in tables for note in table.notes])
        self.lines: dict[str, dict[str, _Line]] = {}
        for table in tables:
            self._index(table)
        self.people = self.lines.pop(PEOPLE, {})
        self.records: dict[Kind, dict[str, Record]] = {}

    def run(self) -> Report:
        accounts = [(line, *self._person(line)) for line in self.people.values()]
        self.owners = _accounts_by_name()
        writes = {KINDS[name]: list(self._changes(KINDS[name])) for name in self.lines}
        limits = [(line, person, changed, self._scopes(line)) for line, person, changed in accounts]
        if self.report.errors:
            return self.report
        for kind, records in writes.items():
            self._write(kind, records)
        for _line, person, changed, scopes in limits:
            if scopes is not None and set(person.scopes.all()) != scopes:
                person.scopes.set(scopes)
                changed = changed or "updated"
            self._count(changed or "unchanged")
        if changed_kinds := [kind for kind, records in writes.items() if records]:
            Revision.advance(*changed_kinds)
        return self.report

    def _count(self, outcome: str) -> None:
        setattr(self.report, outcome, getattr(self.report, outcome) + 1)

    def _refuse(self, line: _Line, column: str, message: str) -> None:
        self.report.errors.append(
            Problem(message, line.file, line.number, column, line.cells.get(column, ""))
        )

    def _index(self, table: Table) -> None:
        key = "username" if table.kind == PEOPLE else "reference"
        lines = self.lines.setdefault(table.kind, {})
        for number, row in table.rows:
            line = _Line(table.file, number, dict(zip(table.header, map(str.strip, row), strict=False)))
            if any(row[len(table.header) :]):
                self._refuse(line, "", "this row has more cells than the header.")
            elif not line.cells.get(key):
                self._refuse(line, key, "it is needed.")
            elif (first := lines.setdefault(line.cells[key], line)) is not line:
                self._refuse(line, key, f"row {first.number} has it too.")

    def _by_reference(self, kind: Kind) -> dict[str, Record]:
        if kind not in self.records:
            new = {ref: kind.model(reference=ref) for ref in self.lines.get(kind.name, ())}
            self.records[kind] = new | {record.reference: record for record in kind.model.objects.all()}
        return self.records[kind]

    def _changes(self, kind: Kind) -> Iterator[Record]:
        for reference, line in self.lines[kind.name].items():
            record = self._by_reference(kind)[reference]
            values = self._values(kind, line, record)
            changed = {name: value for name, value in values.items() if getattr(record, name) != value}
            self._count("created" if record._state.adding else "updated" if changed else "unchanged")
            for name, value in changed.items():
                setattr(record, name, value)
            if not record.title:
                self._refuse(line, "title", "it is needed.")
            if changed:
                record.derive()
                yield record

    def _values(self, kind: Kind, line: _Line, record: Record) -> dict[str, Any]:
        extra = record.extra | {name: text for name, text in line.cells.items() if name not in kind.columns}
        values: dict[str, Any] = {"extra": {name: text for name, text in extra.items() if text}}
        for name in line.cells.keys() & kind.columns.keys():
            try:
                values |= self._value(kind.columns[name], line.cells[name])
            except ValueError as error:
                self._refuse(line, name, str(error))
        return values

    def _value(self, column: Column, text: str) -> dict[str, Any]:
        if column.type is Type.LINK:
            return {column.field.attname: self._find(column.target, text).pk if text else None}
        if column.type is Type.PERSON:
            person = self.owners.get(name_key(text))
            return {"owner": person.name if person else text, "owner_account_id": person and person.pk}
        return {column.name: cells.parse(column, text)}

    def _find(self, kind: Kind, reference: str) -> Record:
        if record := self._by_reference(kind).get(reference):
            return record
        raise ValueError(f"no {kind.singular} has the reference {reference}.")

    def _write(self, kind: Kind, records: list[Record]) -> None:
        fields = [*kind.columns, "owner_account", "extra", *Record.DERIVED]
        kind.model.objects.bulk_create(
            records, batch_size=1000, update_conflicts=True, unique_fields=["id"], update_fields=fields
        )

    def _person(self, line: _Line) -> tuple[Person, str]:
        username = line.cells["username"]
        person = Person.objects.filter(username=username).first() or Person(username=username)
        given: dict[str, str] = {name: line.cells[name] for name in ("name", "role") if name in line.cells}
        differs = any(getattr(person, name) != text for name, text in given.items())
        outcome = "created" if person.pk is None else "updated" if differs else ""
        vars(person).update(given)
        try:
            person.clean_fields(exclude=["password"])
            person.save()
        except ValidationError as error:
            for name, messages in error.message_dict.items():
                self._refuse(line, name, " ".join(messages))
        return person, outcome

    def _scopes(self, line: _Line) -> set[Record] | None:
        if "scopes" not in line.cells:
            return None
        references = filter(None, map(str.strip, line.cells["scopes"].split(";")))
        try:
            return {self._find(KINDS["scopes"], reference) for reference in references}
        except ValueError as error:
            self._refuse(line, "scopes", str(error))
            return None


def _accounts_by_name() -> dict[str, Person | None]:
    """A full name that two people share names neither."""
    people = list(Person.objects.all())
    accounts: dict[str, Person | None] = {}
    for person in people:
        accounts[name_key(person.name)] = None if name_key(person.name) in accounts else person
    return accounts | {name_key(person.username): person for person in people}
