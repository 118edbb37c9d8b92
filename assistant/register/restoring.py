"""Putting back what history holds: some cells of a record, or a record that was removed."""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.utils.translation import gettext as _

from assistant.register.column_types import TEXT
from assistant.register.editing import ancestors
from assistant.register.kinds import SHEET, ColumnRole
from assistant.register.lists import Column, List
from assistant.register.models import PastLink, Record
from assistant.register.models.history import State
from assistant.register.models.people import scope_parents
from assistant.register.retyping import link_waiting
from assistant.register.saving import batches
from assistant.register.writing import Writer


class NotRestored(Exception):
    """Its message is for the person who asked."""


def differing(before: State | Record, after: State | Record) -> list[str]:
    """The keys of the cells that are not the same in both."""
    keys = [key for key in before.cells | after.cells if before.cells.get(key) != after.cells.get(key)]
    return list(dict.fromkeys([*keys, *(["reference"] if before.reference != after.reference else [])]))


class Restorer:
    """Changes records in a writer, for that writer's person. `states` are all that it will be given."""

    def __init__(self, writer: Writer, states: Iterable[State]):
        self.writer = writer
        self.renumbered: set[UUID] = set()
        """The records that are about to give their references up."""
        self.links: dict[tuple[int, str], list[UUID]] = {}
        for batch in batches([state.number for state in states]):
            links = PastLink.objects.filter(version__in=batch).order_by("pk")
            for number, key, target in links.values_list("version", "column", "target"):
                self.links.setdefault((number, key), []).append(target)

    def bring_back(self, record_id: UUID, state: State) -> Record:
        """Raises NotRestored, and then leaves the writer as it was."""
        list_, record = self.writer.catalog[state.list], Record(id=record_id, list=state.list)
        for key in state.cells.keys() - list_.columns.keys():  # The column went with its sheet.
            list_.columns[key] = Column(list_, key, TEXT, heading=key)
        record.imported = dict(state.imported)
        self.put_back(record, state, {*state.cells, "reference"})
        return record

    def relink(self, records: Collection[Record]) -> None:
        """The cells that named these records while they were gone."""
        for list_ in {self.writer.catalog[record.list] for record in records}:
            self.writer.directory.plan(list_, [record for record in records if record.list == list_.name])
            for link in list_.incoming:
                link_waiting(self.writer, link)

    def put_back(self, record: Record, state: State, keys: Collection[str]) -> None:
        """Raises NotRestored, and then leaves the record out of the writer."""
        writer, list_ = self.writer, self.writer.catalog[record.list]
        columns = [column for key, column in list_.columns.items() if key in keys]
        try:
            self._put_back(record, state, columns)
            self._check_place(record, list_)
        except NotRestored:
            writer.records.pop(record.pk, None)
            for column in columns:
                writer.links.pop((record.pk, column.key), None)
            raise

    def _put_back(self, record: Record, state: State, columns: list[Column]) -> None:
        writer = self.writer
        writer.set_cells(record, {column.key: state.cells.get(column.key, "") for column in columns})
        for column in columns:
            if column.key == "reference":
                self._take_reference(record, state.reference)
            elif column.is_link:
                self._link(record, state, column)
            elif column.type.is_ordered and column.key in state.values:  # As its file's dates were read.
                record.values[column.key] = state.values[column.key]
            elif column is column.of.role(ColumnRole.OWNER) and state.owner_account_id in writer.owners.by_id:
                writer.set_cells(record, {column.key: writer.owners.by_id[state.owner_account_id].name})
                record.owner_account_id = state.owner_account_id
                record.cells |= {key: text for key, text in state.cells.items() if key == column.key}
        writer.set_cells(record, {})  # A level follows the numbers that were put back.
        writer.derive(record)

    def _take_reference(self, record: Record, reference: str) -> None:
        writer, holders = self.writer, Record.objects.filter(list=record.list, reference=reference)
        holder = holders.exclude(pk=record.pk).values_list("pk", flat=True).first()
        if holder and holder not in writer.removed and holder not in self.renumbered:
            raise NotRestored(_("Another record now has the reference {name}.").format(name=reference))
        record.reference = reference

    def _link(self, record: Record, state: State, link: Column) -> None:
        """To the very records, where they are all still there, whatever they are called now."""
        writer, known = self.writer, self.writer.directory.targets(link).by_id
        is_scope = link.key == "scope"
        targets = [state.own_scope_id] if is_scope else self.links.get((state.number, link.key), [])
        if all(pk in known and pk not in writer.removed for pk in targets if pk):
            if is_scope:
                record.own_scope_id = state.own_scope_id
            elif link.key in state.values:
                writer.link(record, link)
            else:
                hidden = [pk for pk in writer.linked(record, link) if pk not in known]
                writer.links[record.pk, link.key] = [*filter(None, targets), *hidden]
        elif link.protects:
            message = _("Its “{column}” is no longer there. Restore that first.")
            raise NotRestored(message.format(column=link.label))
        else:
            self._link_what_is_left(record, link, [pk for pk in targets if pk])

    def _link_what_is_left(self, record: Record, link: Column, targets: list[UUID]) -> None:
        """A hidden record's name must not become text that this person reads."""
        known = self.writer.directory.targets(link).by_id
        there = Record.objects.filter(pk__in=targets).values_list("pk", flat=True)
        if set(there) <= known.keys():
            self.writer.link(record, link)
        else:
            self.writer.links[record.pk, link.key] = list(there)

    def _check_place(self, record: Record, list_: List) -> None:
        reach, outside = self.writer.person.reach, _("You can write only within your own scopes.")
        if list_.name != "scopes":
            if reach is not None and record.scope_id not in reach:
                raise NotRestored(outside)
            return
        parent = next(iter(self.writer.linked(record, list_.columns["parent"])), None)
        if record.pk in ancestors(record.pk, {**scope_parents(), record.pk: parent}):
            raise NotRestored(_("A scope cannot be inside itself."))
        if reach is not None and parent not in reach and parent != scope_parents().get(record.pk, record.pk):
            raise NotRestored(outside)


def restore_cell(writer: Writer, record: Record, state: State, key: str) -> None:
    """As an edit: the next import leaves it, unless the file has changed that cell. Raises NotRestored."""
    list_, before = writer.catalog[record.list], dict(record.cells)
    if key not in list_.columns or key == SHEET:
        raise NotRestored(_("That column is no longer there."))
    if list_.columns[key] is list_.parent and key not in state.cells:
        raise NotRestored(_("Use the form to take a record from its parent."))
    Restorer(writer, [state]).put_back(record, state, [key])
    for each in (each for each in before | record.cells if before.get(each) != record.cells.get(each)):
        record.imported.setdefault(each, before.get(each, ""))


def restore_record(writer: Writer, record_id: UUID, state: State) -> Record:
    """Raises NotRestored."""
    restorer = Restorer(writer, [state])
    record = restorer.bring_back(record_id, state)
    restorer.relink([record])
    return record
