"""Sending a writer's records and links to the database.

SQLite has one writer at a time, and a question is a write. The ORM would hold the lock several times as long
to prepare the rows as the database needs to store them, so they go as plain SQL.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import TypeVar
from uuid import UUID

from django.db import connection
from pydantic_core import to_json

from assistant.register.models import Link, Record

_BATCH = 1000
_TEXTS = ("list", "reference", "sort_key", "title", "title_key", "search_text")
_PLAIN = (*_TEXTS, "is_phi", "is_unplaced", "owner_account_id")
_IDS = ("id", "scope_id", "own_scope_id")
_JSON = ("values", "cells", "imported")

Item = TypeVar("Item")
Place = tuple[UUID, str]
"""A record's id, and one of its columns."""

_ids_of, _plain_of, _json_of = (attrgetter(*names) for names in (_IDS, _PLAIN, _JSON))


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def save_records(records: Sequence[Record]) -> None:
    _free_references([record for record in records if not record.is_new])
    names = [f'"{name}"' for name in (*_IDS, *_PLAIN, *_JSON)]
    insert = f"INSERT INTO {Record._meta.db_table} ({', '.join(names)}) VALUES "
    row = f"({', '.join(['%s'] * len(names))})"
    update = f" ON CONFLICT (id) DO UPDATE SET {', '.join(f'{each} = excluded.{each}' for each in names[1:])}"
    with connection.cursor() as cursor:
        # The stored ones first, since a new one may take a reference that they give up.
        for batch in batches(sorted(records, key=lambda record: record.is_new)):
            # One statement for all, since SQLite writes its index of words out after each.
            values = [value for record in batch for value in _row(record)]
            cursor.execute(insert + ", ".join([row] * len(batch)) + update, values)
    for record in records:
        record._state.adding = False


def remove_records(ids: Sequence[UUID]) -> None:
    for batch in batches(ids):
        Link.objects.filter(source__in=batch).delete()
        Record.objects.filter(pk__in=batch, scope__isnull=False).update(scope=None, own_scope=None)
    for batch in batches(ids):
        Record.objects.filter(pk__in=batch).only("pk").delete()


def remove_links(places: Iterable[Place]) -> None:
    statement = f'DELETE FROM {Link._meta.db_table} WHERE source_id = %s AND "column" = %s'
    with connection.cursor() as cursor:
        cursor.executemany(statement, [(source.hex, key) for source, key in places])


def add_links(targets: dict[Place, list[UUID]]) -> None:
    statement = f'INSERT INTO {Link._meta.db_table} (source_id, "column", target_id) VALUES (%s, %s, %s)'
    with connection.cursor() as cursor:
        for batch in batches(list(targets)):
            rows = [(source.hex, key, pk.hex) for source, key in batch for pk in targets[source, key]]
            cursor.executemany(statement, rows)


def _row(record: Record) -> list[str | int | None]:
    ids = [pk and pk.hex for pk in _ids_of(record)]
    return [*ids, *_plain_of(record), *[to_json(each).decode() for each in _json_of(record)]]


def _free_references(stored: Sequence[Record]) -> None:
    """Renumbered records swap references, and the database checks row by row."""
    statement = f"UPDATE {Record._meta.db_table} SET reference = %s WHERE id = %s AND reference <> %s"
    with connection.cursor() as cursor:
        for batch in batches(stored):
            cursor.executemany(statement, [(f"\x01{each.pk}", each.pk.hex, each.reference) for each in batch])
