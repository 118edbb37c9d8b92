"""history.jsonl: the past that an exported folder carries to a new register.

Its first line has a digest of each CSV file. Then come the writes, and the states, each oldest first. Writes
and records go by their place in the file, so that a register exports alike wherever it has been imported.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID, uuid4

from django.db.models import Max, OuterRef, Subquery
from django.utils.translation import gettext as _
from pydantic import AwareDatetime, BaseModel, FiniteFloat, StringConstraints

from assistant.exchange.tables import UnreadableFile
from assistant.register.column_types import DATE, NUMBER, keys_in
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.register.models import Action, Means, PastLink, Person, Version, Write
from assistant.register.models.history import FOREVER
from assistant.register.writing import Writer, index

FILE = "history.jsonl"
_CHUNK = 2000

Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]


class _Head(BaseModel):
    files: dict[str, str]
    writes: int


class _Write(BaseModel):
    at: AwareDatetime
    by: str | None = None
    means: Means
    label: Text = ""
    as_of: date | None = None
    undoes: int | None = None


class _State(BaseModel):
    record: int
    write: int
    list: str
    action: Action
    day: date
    since: date
    until: date = FOREVER
    is_undone: bool = False
    scope: int | None = None
    own_scope: int | None = None
    was_phi: bool = False
    is_phi: bool = False
    is_unplaced: bool = False
    owner: str | None = None
    reference: Text
    cells: dict[Text, Text]
    values: dict[Text, int | FiniteFloat | Text]
    imported: dict[Text, Text] = {}
    links: tuple[tuple[Text, int], ...] = ()


_AS_THEY_ARE = ("list", "action", "day", "since", "until", "is_undone", "was_phi", "is_phi", "is_unplaced")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def archive_lines(digests: dict[str, str]) -> Iterator[str]:
    """In a transaction, with the files whose digests these are."""
    names = dict(Person.objects.values_list("pk", "username"))
    writes = {write.pk: write for write in Write.objects.order_by("pk")}
    places = {pk: at for at, pk in enumerate(writes)}
    yield _Head(files=digests, writes=len(writes)).model_dump_json()
    for write in writes.values():
        by, undoes = names.get(write.person_id), places.get(write.undoes_id)
        told = _Write(
            at=write.at, by=by, means=Means(write.means), label=write.label, as_of=write.as_of, undoes=undoes
        )
        yield told.model_dump_json(exclude_defaults=True)
    numbers: dict[UUID, int] = defaultdict(lambda: len(numbers))
    versions = Version.objects.order_by("pk").defer("search_text").iterator(_CHUNK)
    while chunk := list(islice(versions, _CHUNK)):
        links = defaultdict(list)
        stored = PastLink.objects.filter(version__gte=chunk[0].pk, version__lte=chunk[-1].pk).order_by("pk")
        for number, key, target in stored.values_list("version", "column", "target"):
            links[number].append((key, target))
        for version in chunk:
            yield _State(
                record=numbers[version.record],
                write=places[version.write_id],
                scope=numbers[version.scope_id] if version.scope_id else None,
                own_scope=numbers[version.own_scope_id] if version.own_scope_id else None,
                owner=names.get(version.owner_account_id),
                reference=version.reference,
                links=tuple(
                    (key, numbers[pk]) for key, pk in sorted(links[version.pk], key=lambda link: link[0])
                ),
                **{
                    name: dict(sorted(getattr(version, name).items()))
                    for name in ("cells", "values", "imported")
                },
                **{name: getattr(version, name) for name in _AS_THEY_ARE},
            ).model_dump_json(exclude_defaults=True)


class Adoption:
    """Gives the records that a writer is about to save the past that their folder holds."""

    def __init__(self, path: Path, writer: Writer, write: Write):
        self.path, self.writer, self.write = path, writer, write
        self.people = dict(Person.objects.values_list("username", "pk"))
        self.ids: dict[int, UUID] = defaultdict(uuid4)
        self.writes: list[Write] = []

    def carry_out(self, digests: Mapping[str, str]) -> None:
        """`digests` are of the folder's files as they are now. Raises UnreadableFile."""
        try:
            head, last = self._read_writes(), self._last_states()
            absent = self._match(
                last, {name for name, found in digests.items() if head.files.get(name) == found}
            )
            states = self._states(head)
            while chunk := list(islice(states, _CHUNK)):
                self._store(chunk)
            self._remove(absent)
        except (ValueError, LookupError, StopIteration):
            raise UnreadableFile(FILE, _("This file is damaged. Export the register again.")) from None
        earlier = Version.objects.filter(record=OuterRef("record"), pk__lt=OuterRef("pk")).values("record")
        Version.objects.update(previous=Subquery(earlier.annotate(last=Max("pk")).values("last")))

    def _lines(self) -> Iterator[bytes]:
        with self.path.open("rb") as stream:
            yield from stream

    def _read_writes(self) -> _Head:
        lines = self._lines()
        head = _Head.model_validate_json(next(lines))
        undone: set[int | None] = set()
        for told in map(_Write.model_validate_json, islice(lines, head.writes)):
            undoes = None if told.undoes is None or told.undoes in undone else self.writes[told.undoes]
            undone.add(told.undoes)
            details = told.model_dump(exclude={"by", "undoes"})
            self.writes.append(
                Write.objects.create(person_id=self.people.get(told.by or ""), undoes=undoes, **details)
            )
        return head

    def _states(self, head: _Head) -> Iterator[_State]:
        return map(_State.model_validate_json, islice(self._lines(), head.writes + 1, None))

    def _last_states(self) -> dict[int, tuple[str, str, Action]]:
        """Each record has exactly one, which nothing follows."""
        last, seen = {}, set()
        for state in self._states(_Head(files={}, writes=len(self.writes))):
            if state.record in last:
                raise ValueError
            seen.add(state.record)
            if state.until == FOREVER:
                last[state.record] = (state.list, state.reference, state.action)
        if seen - last.keys():
            raise ValueError
        return last

    def _match(self, last: dict[int, tuple[str, str, Action]], untouched: set[str]) -> list[int]:
        """Gives the records that someone has taken out of the files since the export."""
        planned = {(record.list, record.reference): pk for pk, record in self.writer.records.items()}
        absent = []
        for number, (name, reference, action) in last.items():
            if action == Action.REMOVED:
                continue
            if pk := planned.pop((name, reference), None):
                self.ids[number] = pk
                self.writer.recording.unchanged.update([pk] if f"{name}.csv" in untouched else [])
            else:
                absent.append(number)
        self.writer.recording.first_seen.clear()
        return absent

    def _store(self, states: list[_State]) -> None:
        versions = Version.objects.bulk_create(map(self._version, states))
        PastLink.objects.bulk_create(
            PastLink(version_id=version.pk, source=version.record, column=key, target=self.ids[target])
            for state, version in zip(states, versions, strict=True)
            for key, target in state.links
        )

    def _version(self, state: _State) -> Version:
        list_ = self.writer.catalog[state.list]
        version = Version(
            record=self.ids[state.record],
            write=self.writes[state.write],
            scope_id=None if state.scope is None else self.ids[state.scope],
            own_scope_id=None if state.own_scope is None else self.ids[state.own_scope],
            owner_account_id=self.people.get(state.owner or ""),
            values=_readable(list_, state.values),
            **{name: getattr(state, name) for name in (*_AS_THEY_ARE, "reference", "cells", "imported")},
        )
        index(list_, version)
        if state.until == FOREVER and version.record in self.writer.recording.unchanged:
            self.writer.records[version.record].imported = state.imported  # Its edits stay edits.
        return version

    def _remove(self, numbers: list[int]) -> None:
        for number in numbers:
            if not self.write.pk:
                self.write.save()
            last, day = Version.objects.get(record=self.ids[number], until=FOREVER), self.write.day
            Version.objects.filter(pk=last.pk).update(until=day)
            last.pk, last.write, last.action, last.day, last.since = (
                None,
                self.write,
                Action.REMOVED,
                day,
                day,
            )
            last.is_undone = False
            last.save()


def _readable(list_: List, values: dict[str, Any]) -> dict[str, Any]:
    """Those of the sort that queries expect of their column."""
    columns = list_.columns
    return {key: value for key, value in values.items() if key in columns and _fits(columns[key], value)}


def _fits(column: Column, value: Any) -> bool:
    if column.type is NUMBER or not isinstance(value, str):
        return column.type is NUMBER and not isinstance(value, str)
    if column.type is DATE:
        return date.fromisoformat(value).isoformat() == value
    is_listed = column.type.has_values and column.key not in (SHEET, "sensitivity")
    return not is_listed or set(keys_in(value)) <= column.values.keys()
