"""The records that a cell can name: those that the writer sees, and those that the write adds."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from assistant.register.access import visible
from assistant.register.column_types import parts_of
from assistant.register.lists import Column, List
from assistant.register.meanings import is_placeholder
from assistant.register.models import Person, Record
from assistant.register.storage import Stored
from assistant.register.text import name_key, value_key


@dataclass(frozen=True, slots=True)
class Entry:
    pk: UUID
    reference: str
    title: str
    scope: UUID | None
    is_phi: bool
    key: str | None
    """Its cell in the listing's key column."""


class Listing:
    """One list's records. `key` is a column whose cells name them, beside references and titles."""

    def __init__(self, person: Person, list_: List, key: str):
        self.person, self.list, self.key = person, list_, key
        self.planned: dict[UUID, Record] = {}
        self.trusts_references = False

    @cached_property
    def by_id(self) -> dict[UUID, Entry]:
        fields = ("pk", "reference", "title", "scope_id", "is_phi")
        stored = visible(self.person, self.list).order_by().values_list(*fields, Stored("cells", self.key))
        planned = {pk: self.entry_of(record) for pk, record in self.planned.items()}
        return {row[0]: Entry(*row) for row in stored} | planned

    def entry_of(self, record: Record) -> Entry:
        key = record.cells.get(self.key)
        return Entry(record.pk, record.reference, record.title, record.scope_id, record.is_phi, key)

    @cached_property
    def _by_reference(self) -> dict[str, Entry]:
        return {entry.reference: entry for entry in self.by_id.values()}

    @cached_property
    def _by_key(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self.by_id.values():
            found[value_key(entry.key or entry.reference)].append(entry)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self.by_id.values():
            for name in {value_key(entry.reference), value_key(entry.title), name_key(entry.title)} - {""}:
                found[name].append(entry)
        return found

    def refresh(self) -> None:
        """Makes what was planned findable."""
        for name in ("by_id", "_by_reference", "_by_key", "_by_name"):
            vars(self).pop(name, None)

    def find(self, text: str) -> Entry | None:
        """Only a name that one record has will do: two sheets may both have a row 3."""
        if self.trusts_references and text in self._by_reference:
            return self._by_reference[text]
        if found := self._by_key.get(value_key(text)):
            closest = [entry for entry in found if entry.key == text] or found
            return closest[0] if len(closest) == 1 else None
        if entry := self._by_reference.get(text):
            return entry
        found = self._by_name.get(value_key(text)) or self._by_name.get(name_key(text)) or []
        return found[0] if len(found) == 1 else None

    def resolve(self, text: str, is_single: bool = False) -> tuple[list[Entry], list[str]]:
        """The records that a cell names, and the parts of it that name none."""
        if entry := self.find(text):
            return [entry], []
        parts = [text] if is_single else [part for part in parts_of(text) if not is_placeholder(part)]
        found = {part: self.find(part) for part in parts}
        entries = list(dict.fromkeys(filter(None, found.values())))
        return entries, [part for part, entry in found.items() if not entry]


class Directory:
    def __init__(self, person: Person):
        self.person = person
        self.trusts_references = False
        """A form or an export gives the register's references, where a sheet gives its own."""
        self._listings: dict[tuple[str, str], Listing] = {}
        self._planned: dict[str, dict[UUID, Record]] = defaultdict(dict)

    def of(self, list_: List, key: str = "") -> Listing:
        key = key or ("number" if list_.name == "requirements" else "reference")
        if (list_.name, key) not in self._listings:
            listing = self._listings[list_.name, key] = Listing(self.person, list_, key)
            listing.planned = self._planned[list_.name]
        listing = self._listings[list_.name, key]
        listing.trusts_references = self.trusts_references and key in ("reference", "number")
        return listing

    def targets(self, link: Column) -> Listing:
        return self.of(link.linked, link.target_key)

    def plan(self, list_: List, records: list[Record]) -> None:
        self._planned[list_.name].update((record.pk, record) for record in records)
        for (name, _key), listing in self._listings.items():
            if name == list_.name:
                listing.refresh()

    def plan_one(self, record: Record) -> None:
        """Makes it known by its id, without reading its list again."""
        self._planned[record.list][record.pk] = record
        for listing in (listing for (name, _key), listing in self._listings.items() if name == record.list):
            listing.by_id[record.pk] = listing.entry_of(record)
