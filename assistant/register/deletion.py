"""Removing records: one, a framework with its requirements, all that a sheet gave, or a whole own list."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet
from django.db.models.lookups import Exact
from django.utils.translation import gettext as _

from assistant.register.access import visible
from assistant.register.column_types import TEXT
from assistant.register.editing import machine_user
from assistant.register.erasure import erase_list
from assistant.register.kinds import SHEET
from assistant.register.lists import List
from assistant.register.models import Link, Means, Person, Record, ScopeLimit, Write
from assistant.register.removal import forget_what_is_gone, remove
from assistant.register.retyping import change_type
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
        doomed = list(self.records.order_by().only("list", "reference"))
        if self.takes_the_list:
            _drop_list(writer, writer.catalog[self.list.name], doomed)
        else:
            remove(writer, doomed)
        writer.save(Write.by(self.person, Means.DELETION))
        if self.takes_the_list:
            erase_list(self.person, self.list)
        for name in {record.list for record in doomed} & writer.catalog.keys():
            forget_what_is_gone(writer.catalog[name])
        writer.catalog.save()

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


def _drop_list(writer: Writer, list_: List, records: list[Record]) -> None:
    writer.removed |= {record.pk: record.list for record in records}
    for link in (link for link in list_.incoming if link.of is not list_):
        change_type(writer, link, TEXT)
    del writer.catalog[list_.name]
