"""Changing records. Cells go in as typed, and all that is derived from them is made here."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from assistant.register import numbers
from assistant.register.catalog import Catalog
from assistant.register.column_types import PROSE, TEXT, Uncomputed, several
from assistant.register.editing import Owners, lock_register, machine_user
from assistant.register.kinds import SHEET, ColumnRole
from assistant.register.linking import Directory, Entry
from assistant.register.lists import Column, List
from assistant.register.meanings import is_placeholder
from assistant.register.models import Link, Means, Person, Record, Revision, Version, Write
from assistant.register.protection import Protection, pass_down, protection
from assistant.register.recording import Recording, Rereading
from assistant.register.saving import Place, add_links, batches, remove_links, remove_records, save_records
from assistant.register.text import name_key, natural_key, words

TITLE_LENGTH = 120
_INDEXED_LENGTH = 500
_SIDES = {"≥": "higher", ">": "higher", "≤": "lower", "<": "lower"}
"""Which way is better, by the sign before a target."""
_SENTENCE_END = re.compile(r"(?<=\w{3})[.!?]\s|\n")


class Writer:
    """Gathers changes in memory. `save` writes them, in a transaction that holds `lock_register`."""

    def __init__(self, person: Person, catalog: Catalog | None = None):
        self.person, self.catalog = person, catalog or Catalog.load()
        self.directory, self.owners = Directory(person), Owners()
        self.records: dict[UUID, Record] = {}
        self.links: dict[Place, list[UUID]] = {}
        self.removed: dict[UUID, str] = {}
        """With their lists. `removal` fills it."""
        self.recording, self.past = Recording(), Rereading()
        self._stored_links: dict[Place, list[UUID]] = {}
        self._links_read: set[UUID] = set()
        self._parsed: dict[tuple[Any, ...], Any] = {}

    def read_owners(self) -> None:
        """Again, once accounts have been added."""
        self.owners = Owners()

    def set_cells(
        self, record: Record, cells: Mapping[str, str], conventions: Mapping[str, str] | None = None
    ) -> None:
        """Link cells then need `link`, and the record `derive`."""
        list_ = self.catalog[record.list]
        followed_product = self._level_is_the_product(record)
        for key, text in cells.items():
            column = list_.columns[key]
            _put(record.cells, key, str(text))
            _put(record.values, key, self.parse(column, text, (conventions or {}).get(key, "")))
            if text and key not in record.values and not column.is_link:
                column.has_strays = True
            if key == list_.roles.get(ColumnRole.OWNER):
                self._set_owner(record, column, text)
        if list_.name == "risks":
            self._set_level(record, followed_product and "level" not in cells)
        if list_.name == "indicators" and "better" not in record.cells:
            side = _SIDES.get(record.cells.get("target", "").lstrip()[:1], "")
            _put(record.values, "better", self.parse(list_.columns["better"], side))
        if "sensitivity" in cells and "sensitivity" in record.values:
            value = list_.columns["sensitivity"].values[record.values["sensitivity"]]
            record.values["sensitivity"] = value.meaning
        self.records[record.pk] = record

    def parse(self, column: Column, text: str, convention: str = "") -> Any:
        if not text or isinstance(text, Uncomputed):
            return None
        if not column.type.is_ordered:
            return column.type.parse(column, text, "")
        convention = convention or column.convention
        # The number 1.234 of a workbook and the text "1.234" are equal strings, yet only one is in doubt.
        known = (column, column.type, convention, text, type(text))
        if known not in self._parsed:
            self._parsed[known] = column.type.parse(column, text, convention)
        return self._parsed[known]

    def link(self, record: Record, column: Column) -> list[str]:
        """Links to what the cell names, and gives the parts that name nothing. Hidden links are kept."""
        text, listing = record.cells.get(column.key, ""), self.directory.targets(column)
        entries, unmatched = listing.resolve(text, column.names_one_scope) if text else ([], [])
        if column.key == "scope":
            if not unmatched and record.list != "scopes":
                record.own_scope_id = entries[0].pk if entries else None
            return unmatched
        before = self.linked(record, column)
        hidden = [pk for pk in before if pk not in listing.by_id]
        # A parent is never lost to a slip, since it is what keeps the record from some people.
        keeps = column is column.of.parent and text and not entries
        self.links[record.pk, column.key] = before if keeps else [entry.pk for entry in entries] + hidden
        _put(record.values, column.key, several([column.learn(part).key for part in unmatched]))
        self.records[record.pk] = record
        return unmatched

    def linked(self, record: Record, column: Column) -> list[UUID]:
        place = (record.pk, column.key)
        if place not in self.links and not record.is_new:
            self.read_links([record])
        return self.links.get(place, self._stored_links.get(place, []))

    def read_links(self, records: Iterable[Record]) -> None:
        """Of many records at once, to save `linked` a query for each."""
        unread = [record.pk for record in records if not record.is_new and record.pk not in self._links_read]
        self._links_read.update(unread)
        for batch in batches(unread):
            links = Link.objects.filter(source__in=batch).order_by("pk")
            for source, key, target in links.values_list("source", "column", "target"):
                self._stored_links.setdefault((source, key), []).append(target)

    def parents(self, record: Record) -> list[Entry]:
        """Those that the writer sees. Whoever sees a record sees its parents."""
        if not (column := self.catalog[record.list].parent):
            return []
        known = self.directory.targets(column).by_id
        return [known[pk] for pk in self.linked(record, column) if pk in known]

    def derive(self, record: Record) -> None:
        index(self.catalog[record.list], record)
        self.protect(record)
        self.records[record.pk] = record

    def protect(self, record: Record) -> None:
        scope = record.pk if record.list == "scopes" else record.own_scope_id
        parent = self.catalog[record.list].parent
        record.scope_id, record.is_phi, record.is_unplaced = protection(
            Protection(scope, record.values.get("sensitivity") == "phi"),
            [Protection(entry.scope, entry.is_phi) for entry in self.parents(record)],
            bool(parent and record.values.get(parent.key)),
        )

    def save(self, write: Write | None = None) -> None:
        """With the history of it. `write` says who and how, if not this person with a form."""
        write, recording = write or Write.by(self.person, Means.FORM), self.recording
        self.catalog.save()
        self.past.save()
        stored = [record for record in self.records.values() if not record.is_new]
        recording.add_removals(write, list(self.removed))
        remove_links(place for place in self.links if place in self._stored_links)
        remove_records(list(self.removed))
        save_records(list(self.records.values()))
        add_links(self.links)
        changed = {pk: record.list for pk, record in self.records.items()}
        for link in filter(None, (list_.parent for list_ in self.catalog.values())):
            if parents := [record.pk for record in stored if record.list == link.target]:
                changed |= dict.fromkeys(pass_down(link, parents), link.of.name)
        recording.add_changes(write, list(changed), self._unlinked())
        if changed or self.removed:
            Revision.advance(*{*changed.values(), *self.removed.values()})

    def _unlinked(self) -> set[UUID]:
        before = self._stored_links.items()
        return {place[0] for place, old in before if not set(old) <= set(self.links.get(place, old))}

    def _set_owner(self, record: Record, column: Column, text: str) -> None:
        account = self.owners.account(text) if text else None
        record.owner_account_id = account.pk if account else None
        if account and not column.type.is_several:
            record.values[column.key] = column.type.parse(column, account.name, "")

    def _level_is_the_product(self, record: Record) -> bool:
        level = record.values.get("level")
        return record.list == "risks" and level is not None and level == _product(record)

    def _set_level(self, record: Record, follows: bool) -> None:
        product = _product(record)
        if follows and "level" in record.cells and product != record.values["level"]:
            _put(record.cells, "level", "" if product is None else numbers.plain(product))
            _put(record.values, "level", product)
        if "level" not in record.cells:
            _put(record.values, "level", product)


def index(list_: List, record: Record | Version) -> None:
    """Gives it its title, and what it is sorted and found by."""
    record.title = title_of(list_, record.cells) or record.reference
    record.sort_key = natural_key(record.reference)
    record.title_key = name_key(record.title)[:_INDEXED_LENGTH]
    cells, columns = sorted(record.cells.items()), list_.columns  # PostgreSQL does not keep their order.
    searched = (
        text for key, text in cells if key in columns and columns[key].type.is_searched and key != SHEET
    )
    record.search_text = " ".join(["", *words(" ".join([record.reference, *searched])), ""])


def title_of(list_: List, cells: Mapping[str, str]) -> str:
    """With no title, a record goes by its description, or by its first few cells."""
    if title := cells.get(list_.roles.get(ColumnRole.TITLE, "")):
        return title if list_.kind else _shortened(title)
    if list_.kind:
        if description := cells.get("description"):
            return _shortened(description)
        keys = {"measurements": ("indicator", "date"), "requirements": ("number",)}.get(list_.name, ())
        return ", ".join(cells[key] for key in keys if key in cells)
    # Never by a link, whose record may be hidden from the reader.
    columns = [c for c in list_.shown if c.key in cells and not c.declared and not c.is_link]
    columns.sort(key=lambda column: column.type not in (TEXT, PROSE))
    return _shortened(" · ".join(cells[c.key] for c in columns[:2] if not is_placeholder(cells[c.key])))


def _shortened(text: str) -> str:
    if len(text) <= TITLE_LENGTH and "\n" not in text:
        return text
    sentence = _SENTENCE_END.split(text, maxsplit=1)[0]
    return textwrap.shorten(sentence, TITLE_LENGTH, placeholder="…").lstrip("…") or sentence[:TITLE_LENGTH]


def _product(record: Record) -> float | None:
    likelihood, impact = record.values.get("likelihood"), record.values.get("impact")
    return None if likelihood is None or impact is None else round(likelihood * impact, 9)


def _put(target: dict[str, Any], key: str, value: Any) -> None:
    if value is None or value == "":
        target.pop(key, None)
    else:
        target[key] = value


def rename_owner(person: Person, **_: Any) -> None:
    lock_register()
    writer = Writer(machine_user())
    for record in Record.objects.filter(owner_account=person):
        if column := writer.catalog[record.list].role(ColumnRole.OWNER):
            record.imported.setdefault(column.key, record.cells.get(column.key, ""))
            writer.set_cells(record, {column.key: person.name})
            record.owner_account_id = person.pk
            writer.derive(record)
    writer.save()
