"""Adding a write to history, in its own transaction. The database copies each state from its record."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import F, Max, Q, QuerySet

from assistant.register.models import Action, Link, PastLink, Record, Version, Write
from assistant.register.models.history import FOREVER
from assistant.register.saving import batches

_DERIVED = ("sort_key", "values", "title", "title_key", "search_text", "imported", "owner_account_id")
_COPIED = ("list", "reference", "cells", "scope_id", "own_scope_id", "is_unplaced", "is_phi", *_DERIVED)
_PLACE = ("scope", "own_scope", "is_unplaced")
_RECORDS, _LINKS, _VERSIONS, _PAST_LINKS = (each._meta.db_table for each in (Record, Link, Version, PastLink))


def counted(versions: QuerySet[Version]) -> QuerySet[Version]:
    """Those that give a record the day of its last change."""
    return versions.filter(is_undone=False).exclude(action=Action.FOLLOWED)


class Recording:
    def __init__(self) -> None:
        self.first_seen: set[UUID] = set()
        """The new records of a sheet's first import, which were not added that day."""
        self.undone: set[UUID] = set()
        """The records that go back to exactly what they were before the import that is undone."""
        self.unchanged: set[UUID] = set()
        """Those whose history came with them, though an export may have spelt their cells anew."""

    def add_removals(self, write: Write, ids: Sequence[UUID]) -> None:
        """Before the records are deleted."""
        for batch in batches(ids):
            self._append(write, dict.fromkeys(batch, Action.REMOVED))

    def add_changes(self, write: Write, ids: Sequence[UUID], unlinked: Collection[UUID]) -> None:
        """Once the records are saved. `unlinked` are those that lost a link."""
        for batch in batches(ids):
            actions = {pk: Action.FIRST if pk in self.first_seen else Action.ADDED for pk in batch}
            same = []
            for pk, action in self._compared(batch, unlinked):
                if action:
                    actions[pk] = action
                else:
                    del actions[pk]
                    same.append(pk)
            self._append(write, actions)
            _refresh(same)

    def _compared(
        self, ids: Sequence[UUID], unlinked: Collection[UUID]
    ) -> Iterator[tuple[UUID, Action | None]]:
        """What happened to each record that has a past."""
        last = Version.objects.filter(record__in=ids, until=FOREVER)
        rows = last.values_list("record", "action", "reference", "cells", "was_phi", *_PLACE)
        before = {pk: state for pk, *state in rows}
        records = Record.objects.filter(pk__in=before).order_by()
        for pk, *now in records.values_list("pk", "reference", "cells", "is_phi", *_PLACE):
            action, *then = before[pk]
            if action == Action.REMOVED:
                yield pk, Action.RESTORED
            elif then[:2] != now[:2] and pk not in self.unchanged:
                yield pk, Action.CHANGED
            else:
                yield pk, Action.FOLLOWED if then[2:] != now[2:] or pk in unlinked else None

    def _append(self, write: Write, actions: dict[UUID, Action]) -> None:
        if not actions:
            return
        if not write.pk:
            write.save()
        alike, days = defaultdict(list), self._days(write, actions)
        for pk, action in actions.items():
            alike[action, days[pk], pk in self.undone].append(pk)
        for (action, day, is_undone), ids in alike.items():
            newest = Version.objects.aggregate(newest=Max("pk"))["newest"] or 0
            _copy(ids, write, action, day, is_undone)
            _copy_links("version.number > %s", [newest])
            if action not in (Action.FIRST, Action.ADDED):
                _close(ids, newest, day)

    def _days(self, write: Write, ids: Collection[UUID]) -> dict[UUID, date]:
        """An old copy may touch a record of another sheet, whose past must stay in order."""
        days = dict.fromkeys(ids, write.day)
        if write.as_of:
            later = counted(Version.objects.filter(record__in=ids, day__gt=write.day))
            days |= dict(later.values_list("record").annotate(Max("day")))
        if write.undoes and write.undoes.as_of:
            days |= dict.fromkeys(self.undone & days.keys(), write.undoes.as_of)
        return days


class Rereading:
    """The past states of a column whose type has changed. Their values follow it, and no cell is touched."""

    def __init__(self) -> None:
        self.versions: dict[int, Version] = {}
        self.links: dict[tuple[int, str], list[UUID]] = {}

    def holding(self, list_name: str, key: str) -> list[Version]:
        """But for those that are a record's present, which follow the record."""
        stored = Version.objects.filter(list=list_name, cells__has_key=key)
        stored = stored.filter(Q(until__lt=FOREVER) | Q(action=Action.REMOVED))
        return [self.versions.setdefault(v.pk, v) for v in stored.only("record", "cells", "values")]

    def save(self) -> None:
        changing = f'UPDATE {_VERSIONS} SET "values" = %s WHERE number = %s'
        unlinking = f'DELETE FROM {_PAST_LINKS} WHERE version_id = %s AND "column" = %s'
        with connection.cursor() as cursor:
            cursor.executemany(changing, [(json.dumps(v.values), pk) for pk, v in self.versions.items()])
            cursor.executemany(unlinking, list(self.links))
        PastLink.objects.bulk_create(
            PastLink(version_id=pk, source=self.versions[pk].record, column=key, target=target)
            for (pk, key), targets in self.links.items()
            for target in targets
        )


def _copy(ids: Sequence[UUID], write: Write, action: Action, day: date, is_undone: bool) -> None:
    # A scope is where records are, and a copy of those may be older than the scope's own record.
    since = "CASE WHEN list = 'scopes' AND %s THEN %s ELSE %s END"
    previous = f"SELECT number FROM {_VERSIONS} WHERE record = {_RECORDS}.id AND until = %s"
    _execute(
        f"INSERT INTO {_VERSIONS} "
        f"(record, write_id, action, day, since, until, is_undone, previous_id, was_phi, {_quoted(_COPIED)}) "
        f"SELECT id, %s, %s, %s, {since}, %s, %s, ({previous}), is_phi, {_quoted(_COPIED)} "
        f"FROM {_RECORDS} WHERE id IN ({_places(ids)})",
        [write.pk, action.value, day, action in (Action.FIRST, Action.ADDED), date.min, day, FOREVER],
        [is_undone, FOREVER, *ids],
    )


def _copy_links(which_versions: str, parameters: list[object]) -> None:
    _execute(
        f'INSERT INTO {_PAST_LINKS} (version_id, source, "column", target) '
        f'SELECT version.number, link.source_id, link."column", link.target_id FROM {_VERSIONS} version '
        f"CROSS JOIN {_LINKS} link WHERE link.source_id = version.record "
        f"AND {which_versions} ORDER BY link.id",
        parameters,
    )


def _close(ids: Sequence[UUID], newest: int, day: date) -> None:
    """The earlier states end, and are as sensitive as their record now is."""
    earlier = Version.objects.filter(record__in=ids, pk__lte=newest)
    earlier.filter(until__gt=day).update(until=day)
    now_phi = Version.objects.filter(pk__gt=newest, was_phi=True).values("record")
    earlier.filter(is_phi=True, was_phi=False).update(is_phi=F("was_phi"))
    earlier.filter(record__in=now_phi, is_phi=False).update(is_phi=True)


def _refresh(ids: Sequence[UUID]) -> None:
    """The same cells, read anew, are no change."""
    if not ids:
        return
    last = f"version.until = %s AND version.record IN ({_places(ids)})"
    _execute(
        f"UPDATE {_VERSIONS} AS version SET ({_quoted((*_DERIVED, 'cells'))}) = "
        f"(SELECT {_quoted((*_DERIVED, 'cells'))} FROM {_RECORDS} WHERE id = version.record) WHERE {last}",
        [FOREVER, *ids],
    )
    PastLink.objects.filter(version__in=Version.objects.filter(record__in=ids, until=FOREVER)).delete()
    _copy_links(last, [FOREVER, *ids])


def _execute(statement: str, *parameters: Iterable[Any]) -> None:
    given = (each for some in parameters for each in some)
    with connection.cursor() as cursor:
        cursor.execute(statement, [each.hex if isinstance(each, UUID) else each for each in given])


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _places(items: Sequence[object]) -> str:
    return ", ".join(["%s"] * len(items))
