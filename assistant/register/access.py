"""Who sees what. Every read of a record for a person starts at `visible`."""

from collections.abc import Iterable
from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When, lookups

from assistant.register import catalog, ordinary
from assistant.register.catalog import Catalog
from assistant.register.lists import List
from assistant.register.models import Action, Link, PastLink, PastRecord, Person, Record
from assistant.register.models.history import FOREVER
from assistant.register.roles import MANAGE_LISTS


def may_read(person: Person, list_: List) -> bool:
    if list_.kind:
        return person.has_perm(list_.kind.permission)
    return person.has_perm(MANAGE_LISTS) or (person.is_active and person.role in list_.readers)


def catalog_of(person: Person) -> Catalog:
    return catalog.current() if person.sees_phi else ordinary.current()


def readable_lists(person: Person) -> list[List]:
    return [list_ for list_ in catalog_of(person).values() if may_read(person, list_)]


def visible(person: Person, *lists: List, with_removed: bool = False) -> QuerySet[Record]:
    """As they stood on the reader's day, if they have one. Only then can the removed ones be asked for."""
    if not person.day:
        return _seen(person, Record.objects.all(), lists)
    records = visible_past(person, *lists).filter(since__lte=person.day, until__gt=person.day)
    is_left_out = Q(action=Action.REMOVED, is_undone=True) if with_removed else Q(action=Action.REMOVED)
    return records.exclude(is_left_out)


def visible_past(person: Person, *lists: List) -> QuerySet[Any]:
    """The states that the reader could have seen, of the records that they see now, or did when removed."""
    states = _seen(person, PastRecord.objects.all(), lists)
    if person.reach is None:
        return states
    last = PastRecord.objects.filter(pk=OuterRef("pk"), list=OuterRef("list"), until=FOREVER)
    return states.filter(Exists(last.filter(_is_within(person.reach))))


class _InLists(lookups.In):
    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        """With no statistics, SQLite takes a list for ten records, and prefers it to any better index."""
        sql, params = self.as_sql(compiler, connection)
        return f"unlikely({sql})", params


def _seen(person: Person, rows: QuerySet[Any], lists: Iterable[List]) -> QuerySet[Any]:
    rows = rows.filter(_InLists(F("list"), [list_.name for list_ in lists if may_read(person, list_)]))
    if not person.sees_phi:
        rows = rows.filter(is_phi=False)
    return rows if person.reach is None else rows.filter(_is_within(person.reach))


def _is_within(reach: frozenset[UUID]) -> Case:
    """Written so that no index serves it: SQLite would read a whole scope to find three words."""
    is_within = Q(scope__in=reach) | Q(scope=None, is_unplaced=False)
    return Case(When(is_within, then=True), default=False)


def records_on(day: date | None) -> QuerySet[Record]:
    """Everyone's, to look up ids that came from `visible`."""
    return PastRecord.objects.filter(since__lte=day, until__gt=day) if day else Record.objects.all()


def links_on(day: date | None) -> QuerySet[Any]:
    """Everyone's: both ends must come from `visible`."""
    if not day:
        return Link.objects.all()
    return PastLink.objects.filter(version__since__lte=day, version__until__gt=day)


def sees_all(person: Person) -> bool:
    """Of the lists that they read."""
    return person.sees_phi and person.reach is None
