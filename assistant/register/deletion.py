"""Removing records: one, a framework with its requirements, all that a sheet gave, or a whole own list."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.db.models.lookups import Exact
from django.utils.translation import gettext as _

from assistant.register.access import visible
from assistant.register.catalog import BUILT_IN
from assistant.register.column_types import TEXT, keys_in, parts_of, several
from assistant.register.editing import machine_user
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.register.models import Link, Person, Record, Revision, ScopeLimit
from assistant.register.retyping import change_type
from assistant.register.saving import batches
from assistant.register.storage import stored_value
from assistant.register.writing import Writer


@dataclass(frozen=True)
class Deletion:
    """What a person asks to delete. What they may not see is neither named nor counted."""

    person: Person
    list: List
    records: QuerySet[Record]
    keeps_links_as_text: bool
    """Otherwise, any link to the records is an obstacle."""
    takes_the_list: bool = False

    @classmethod
    def of_record(cls, person: Person, list_: List, record: Record) -> "Deletion":
        records = _with_requirements(Record.objects.filter(pk=record.pk))
        return cls(person, list_, records, keeps_links_as_text=list_.name == "frameworks")

    @classmethod
    def of_sheet(cls, person: Person, list_: List, sheet: str) -> "Deletion":
        records = visible(person, list_).filter(Exact(stored_value(list_.columns[SHEET]), sheet))
        return cls(person, list_, _with_requirements(records), keeps_links_as_text=True)

    @classmethod
    def of_list(cls, person: Person, list_: List) -> "Deletion":
        return cls(person, list_, visible(person, list_), keeps_links_as_text=True, takes_the_list=True)

    def count(self) -> int:
        return self.records.count()

    def counted(self) -> Collection[str]:
        return [list_.counted(count) for list_, count in self._by_list(self.records).items()]

    def linking(self) -> Collection[str]:
        """The records that stay, and whose links become text."""
        sources = Record.objects.filter(pk__in=self._incoming().values("source"))
        return [list_.counted(count) for list_, count in self._by_list(sources).items()]

    def obstacles(self) -> Collection[str]:
        ids = self.records.values("pk")
        linking = self._binding().values("source")
        dependants = Record.objects.filter(Q(pk__in=linking) | Q(own_scope__in=ids)).exclude(pk__in=ids)
        found = [
            _("Linked {kinds}: {count}").format(kinds=list_.plural, count=count)
            for list_, count in self._by_list(dependants).items()
        ]
        if ScopeLimit.objects.filter(scope__in=ids).exists():
            found.append(_("Someone is limited to this scope."))
        return found or ([_("It is in use.")] if dependants.exists() else [])

    def carry_out_if_confirmed(self, count: str) -> bool:
        """Under `lock_register`. Nothing is deleted unless the count is the one that the person saw."""
        is_allowed = count == str(self.count()) and not self.obstacles()
        if is_allowed:
            self._carry_out()
        return is_allowed

    def _carry_out(self) -> None:
        writer = Writer(machine_user())
        doomed = list(self.records.order_by().values_list("pk", "list", "reference"))
        ids, names = [pk for pk, _name, _reference in doomed], {name for _pk, name, _reference in doomed}
        for _pk, name, reference in doomed:
            writer.catalog[name].retire(reference)
        if self.takes_the_list:
            _drop_list(writer, writer.catalog[self.list.name])
        else:
            _unlink(writer, self._incoming(), set(ids))
        writer.save()
        _remove(ids)
        for name in names & writer.catalog.keys():
            _forget_what_is_gone(writer.catalog[name])
        writer.catalog.save()
        Revision.advance(*names)

    def _incoming(self) -> QuerySet[Link]:
        ids = self.records.values("pk")
        return Link.objects.filter(target__in=ids).exclude(source__in=ids)

    def _binding(self) -> QuerySet[Link]:
        """The links that decide who sees a record, and those of records that this person may not change."""
        if not self.keeps_links_as_text:
            return self._incoming()
        protecting = (link for link in self.list.catalog.links() if link.protects)
        conditions = [Q(source__list=link.of.name, column=link.key) for link in protecting]
        if self.person.reach is not None:
            conditions.append(~Q(source__scope__in=self.person.reach))
        return self._incoming().filter(Q(*conditions, _connector=Q.OR))

    def _by_list(self, records: QuerySet[Record]) -> dict[List, int]:
        catalog = self.list.catalog
        seen = records.filter(pk__in=visible(self.person, *catalog.values()).values("pk"))
        counts = seen.order_by("list").values_list("list").annotate(Count("pk"))
        return {catalog[name]: count for name, count in counts}


def _with_requirements(records: QuerySet[Record]) -> QuerySet[Record]:
    """A framework's requirements are part of it, unless they are another's too."""
    frameworks = records.filter(list="frameworks").values("pk")
    links = Link.objects.filter(column="framework", source__list="requirements")
    shared = links.exclude(target__in=frameworks).values("source")
    theirs = links.filter(target__in=frameworks).exclude(source__in=shared).values("source")
    return Record.objects.filter(Q(pk__in=records.values("pk")) | Q(pk__in=theirs))


def _drop_list(writer: Writer, list_: List) -> None:
    for link in (link for link in list_.incoming if link.of is not list_):
        change_type(writer, link, TEXT)
    del writer.catalog[list_.name]


def _unlink(writer: Writer, links: QuerySet[Link], doomed: set[UUID]) -> None:
    """Each cell stays as it was typed, and links again if what it names is imported again."""
    sources = {record.pk: record for record in Record.objects.filter(pk__in=links.values("source"))}
    writer.read_links(sources.values())
    for pk, key in links.values_list("source", "column").distinct():
        record = sources[pk]
        column = writer.catalog[record.list].columns[key]
        targets = writer.linked(record, column)
        texts = [_text_naming(writer, record, column, target) for target in targets if target in doomed]
        unmatched = keys_in(record.values.get(key)) + [column.learn(text).key for text in texts]
        record.values[key] = several(unmatched)
        writer.links[pk, key] = [target for target in targets if target not in doomed]
        writer.records[pk] = record


def _text_naming(writer: Writer, record: Record, link: Column, target: UUID) -> str:
    listing, cell = writer.directory.targets(link), record.cells.get(link.key, "")
    entry = listing.by_id[target]
    return next((text for text in (cell, *parts_of(cell)) if listing.find(text) == entry), entry.reference)


def _remove(ids: list[UUID]) -> None:
    for batch in batches(ids):
        Link.objects.filter(source__in=batch).delete()
        Record.objects.filter(pk__in=batch, scope__isnull=False).update(scope=None, own_scope=None)
    for batch in batches(ids):
        Record.objects.filter(pk__in=batch).only("pk").delete()


def _forget_what_is_gone(list_: List) -> None:
    """Deleted records leave no word behind, and a sheet that was imported by mistake no column."""
    records, sheets = Record.objects.filter(list=list_.name).order_by(), list_.columns[SHEET]
    sheets_before = len(sheets.values)
    for column in (column for column in list_.columns.values() if column.type.has_values and column.values):
        stored = records.values_list(stored_value(column), flat=True).distinct()
        _keep_values(column, {key for each in stored for key in keys_in(each)})
    if not list_.kind or len(sheets.values) == sheets_before:
        return
    for column in list(list_.columns.values()):
        if not column.declared and not records.filter(cells__has_key=column.key).exists():
            del list_.columns[column.key]
    still_filled = {role: key for role, key in list_.roles.items() if key in list_.columns}
    list_.roles = list_.kind.roles | still_filled
    if not sheets.values:
        _forget_headings(list_)


def _keep_values(column: Column, held: set[str]) -> None:
    for key, value in list(column.values.items()):
        # A record holds a sensitivity by its meaning, and a taught name is a person's work.
        if key in held or value.names or column.key == "sensitivity":
            continue
        if key in column.built_in_values:
            value.text, value.is_used = "", False
        else:
            del column.values[key]


def _forget_headings(list_: List) -> None:
    declared = BUILT_IN[list_.name].columns
    for key, blank in declared.items():
        column = list_.columns[key]
        column.heading, column.unit, column.bounds = "", blank.unit, list(blank.bounds)
    list_.columns = {key: list_.columns[key] for key in (*declared, *list_.columns)}
