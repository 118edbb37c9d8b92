"""The records that a cell can link to: those that the importer sees, and those that the import adds."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from assistant.register.access import visible
from assistant.register.kinds import Kind
from assistant.register.models import Person
from assistant.register.text import fold, name_key


@dataclass(frozen=True, slots=True)
class Entry:
    pk: UUID
    reference: str
    title: str
    scope: UUID | None
    sensitivity: str
    number: str = ""


class Listing:
    """One kind's records."""

    def __init__(self, person: Person, kind: Kind):
        self.person, self.kind = person, kind
        self._planned: dict[UUID, Entry] = {}

    @cached_property
    def by_id(self) -> dict[UUID, Entry]:
        names = ["pk", "reference", "title", "scope_in_force", "sensitivity_in_force"]
        names += ["number"] if "number" in self.kind.columns else []
        stored = visible(self.person, self.kind).order_by().values_list(*names)
        return {fields[0]: Entry(*fields) for fields in stored} | self._planned

    @cached_property
    def _by_reference(self) -> dict[str, Entry]:
        return {entry.reference: entry for entry in self.by_id.values()}

    @cached_property
    def _by_name(self) -> dict[str, set[Entry]]:
        found = defaultdict(set)
        for entry in self.by_id.values():
            for key in (fold(entry.reference), fold(entry.number), name_key(entry.title)):
                found[key].add(entry)
        return found

    def plan(self, record: Any, scope: UUID | None) -> None:
        number = getattr(record, "number", "")
        self._planned[record.pk] = Entry(
            record.pk, record.reference, record.title, scope, record.sensitivity, number
        )

    def refresh(self) -> None:
        """Makes what was planned findable."""
        for name in ("by_id", "_by_reference", "_by_name"):
            vars(self).pop(name, None)

    def with_reference(self, reference: str) -> Entry | None:
        return self._by_reference.get(reference)

    def find(self, text: str) -> Entry | None:
        """By reference or, where only one record has it, by number or title."""
        if entry := self.with_reference(text):
            return entry
        key = next((key for key in (fold(text), name_key(text)) if key and key in self._by_name), None)
        return next(iter(self._by_name[key])) if key and len(self._by_name[key]) == 1 else None


class Directory(dict[Kind, Listing]):
    def __init__(self, person: Person):
        self.person = person

    def __missing__(self, kind: Kind) -> Listing:
        return self.setdefault(kind, Listing(self.person, kind))
