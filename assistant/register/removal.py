"""Taking records out of a writer's register. Their past stays in history."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet

from assistant.register.catalog import BUILT_IN
from assistant.register.column_types import keys_in, parts_of, several
from assistant.register.editing import ancestors
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.register.models import Action, Link, Record, ScopeLimit, Version
from assistant.register.models.people import scope_parents
from assistant.register.recording import Rereading
from assistant.register.saving import batches
from assistant.register.storage import stored_value
from assistant.register.writing import Writer


def in_use(writer: Writer, doomed: Collection[Record]) -> set[UUID]:
    """Those that must stay: scopes that hold something, and what others link to from beyond one's scopes."""
    ids, needed = {record.pk for record in doomed}, set()
    if scopes := {record.pk for record in doomed if record.list == "scopes"}:
        held = Record.objects.filter(Q(own_scope__in=scopes) | Q(scope__in=scopes)).order_by()
        places = {pk: ends for pk, *ends in held.values_list("pk", "own_scope", "scope")}
        places |= {pk: [each.own_scope_id, each.scope_id] for pk, each in writer.records.items()}
        needed = {scope for pk, ends in places.items() if pk not in ids for scope in ends}
        needed |= set(ScopeLimit.objects.values_list("scope", flat=True))
        parents = scope_parents()
        staying = {scope for scope in parents if scope not in ids or scope in needed}
        needed |= {above for scope in staying for above in ancestors(scope, parents)}
    for batch in batches(list(ids)) if writer.person.reach is not None else ():
        links = Link.objects.filter(target__in=batch).exclude(source__scope__in=writer.person.reach)
        needed.update(links.values_list("target", flat=True))
    return needed & ids


def remove(writer: Writer, doomed: Collection[Record]) -> None:
    """Each cell that names one stays as it was typed, and links again if what it names comes back."""
    ids = {record.pk for record in doomed}
    for record in doomed:
        writer.catalog[record.list].retire(record.reference)
        writer.removed[record.pk] = record.list
        writer.records.pop(record.pk, None)
    writer.links = {place: targets for place, targets in writer.links.items() if place[0] not in ids}
    places = {place for place, targets in writer.links.items() if not ids.isdisjoint(targets)}
    for batch in batches(list(ids)):
        places.update(Link.objects.filter(target__in=batch).values_list("source", "column"))
    places = {place for place in places if place[0] not in writer.removed}
    sources = Record.objects.in_bulk({pk for pk, _key in places}) | writer.records
    writer.read_links(sources[pk] for pk, _key in places)
    for pk, key in sorted(places):
        column = writer.catalog[sources[pk].list].columns[key]
        if not ids.isdisjoint(writer.linked(sources[pk], column)):
            _unlink(writer, sources[pk], column, ids)


def _unlink(writer: Writer, record: Record, link: Column, doomed: set[UUID]) -> None:
    targets = writer.linked(record, link)
    texts = [_text_naming(writer, record, link, target) for target in targets if target in doomed]
    unmatched = keys_in(record.values.get(link.key)) + [link.learn(text).key for text in texts]
    record.values[link.key] = several(unmatched)
    writer.links[record.pk, link.key] = [target for target in targets if target not in doomed]
    writer.records[record.pk] = record
    if link is link.of.parent:
        _keep_protection(writer, record)


def _text_naming(writer: Writer, record: Record, link: Column, target: UUID) -> str:
    listing, cell = writer.directory.targets(link), record.cells.get(link.key, "")
    entry = listing.by_id[target]
    return next((text for text in (cell, *parts_of(cell)) if listing.find(text) == entry), entry.reference)


def _keep_protection(writer: Writer, record: Record) -> None:
    """A record that loses its parent takes with it the scope and sensitivity that it had from it."""
    if record.is_phi:
        writer.set_cells(record, {"sensitivity": "phi"})
    if record.scope_id != record.own_scope_id:
        scope = Record.objects.filter(pk=record.scope_id).first() if record.scope_id else None
        writer.set_cells(record, {"scope": scope.reference if scope else ""})
        record.own_scope_id = record.scope_id
    writer.derive(record)


def forget_what_is_gone(list_: List) -> None:
    """A value that no question can reach is forgotten, and so are the columns of a sheet that is gone."""
    records, sheets = Record.objects.filter(list=list_.name).order_by(), list_.columns[SHEET]
    past = Version.objects.filter(list=list_.name).exclude(Q(is_undone=True) & _never_stood())
    sheets_before = len(sheets.values)
    for column in (column for column in list_.columns.values() if column.type.has_values and column.values):
        _keep_values(column, _held(records, column) | (set() if column is sheets else _held(past, column)))
    if not list_.kind or len(sheets.values) == sheets_before:
        return
    for column in list(list_.columns.values()):
        if not column.declared and not records.filter(cells__has_key=column.key).exists():
            _drop(column)
    still_filled = {role: key for role, key in list_.roles.items() if key in list_.columns}
    list_.roles = list_.kind.roles | still_filled
    if not sheets.values:
        _forget_headings(list_)


def _drop(column: Column) -> None:
    """Its cells stay in history. Their values go, since a column of another type may take its key."""
    past = Rereading()
    for version in past.holding(column.of.name, column.key):
        version.values.pop(column.key, None)
        past.links[version.pk, column.key] = []
    past.save()
    del column.of.columns[column.key]


def _never_stood() -> Q:
    return Q(since__gte=F("until")) | Q(action=Action.REMOVED)


def _held(rows: QuerySet[Any], column: Column) -> set[str]:
    stored = rows.values_list(stored_value(column), flat=True).distinct()
    return {key for each in stored for key in keys_in(each)}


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
