"""All the lists: the declared kinds, with what the database holds laid over them."""

import uuid
from collections.abc import Iterator
from typing import Any

from assistant.register import meanings
from assistant.register.column_types import LINK, TYPES
from assistant.register.kinds import KINDS, Declared
from assistant.register.lists import Column, List, Value
from assistant.register.models import ColumnRow, ListRow, Revision, ValueRow
from assistant.register.roles import READ_EVERYTHING
from assistant.register.text import identifier

_LIST_FIELDS = ("title", "names", "readers", "roles", "better", "last_number", "conditions")
_COLUMN_FIELDS = (
    "heading",
    "names",
    "unit",
    "bounds",
    "convention",
    "target",
    "target_key",
    "has_strays",
    "is_type_chosen",
)
_VALUE_FIELDS = ("key", "text", "meaning", "rank", "is_finished", "names")
_NOT_LIST_NAMES = ("people", "lists", "skip", "new")


class Catalog(dict[str, List]):
    """`current()` is shared and must not be changed. A writer changes one of its own, and saves it."""

    def __init__(self) -> None:
        self.token: uuid.UUID | None = None
        self._saved: dict[str, Any] = {}
        for name, kind in KINDS.items():
            self._add(List(self, name, roles=dict(kind.roles)))

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    @classmethod
    def load(cls) -> "Catalog":
        catalog = cls()
        catalog.token = Revision.of_lists()
        catalog._read()
        if catalog.token != Revision.of_lists():  # It changed between two of the reads.
            return cls.load()
        catalog._saved = {name: describe(list_) for name, list_ in catalog.items()}
        return catalog

    def links(self) -> Iterator[Column]:
        return (column for list_ in self.values() for column in list_.columns.values() if column.type is LINK)

    def add_list(self, title: str, name: str = "") -> List:
        name = identifier(name or title, "list", {*self, *_NOT_LIST_NAMES})
        return self._add(List(self, name, title, readers=list(READ_EVERYTHING)))

    def restore(self, name: str, described: dict[str, Any]) -> None:
        """The opposite of `describe`."""
        list_ = self.get(name) or self._add(List(self, name))
        vars(list_).update({field: described[field] for field in _LIST_FIELDS})
        list_.roles = list_.roles or dict(list_.kind.roles if list_.kind else {})
        newer = {key: c for key, c in list_.columns.items() if c.declared and c.declared.yields}
        for saved in described["columns"]:
            column = list_.columns.pop(saved["key"], None) or Column(list_, saved["key"], TYPES["text"])
            list_.columns[column.key] = column
            if newer.pop(column.key, None) and saved["type"] != column.type.name:
                column.declared = None
            column.type = TYPES[column.declared.type if column.declared else saved["type"]]
            vars(column).update({field: saved[field] for field in _COLUMN_FIELDS})
            for value in saved["values"]:
                column.values[value["key"]] = Value(**value, is_used=bool(value["text"]))
        for key in newer:  # They come after those that were saved.
            list_.columns[key] = list_.columns.pop(key)

    def save(self) -> None:
        """In a transaction that holds `lock_register`."""
        now = {name: describe(list_) for name, list_ in self.items()}
        changed = [name for name in now | self._saved if now.get(name) != self._saved.get(name)]
        if changed:
            ListRow.objects.filter(name__in=changed).delete()
            for name in (name for name in changed if name in now):
                _write(name, now[name])
            self._saved, self.token = now, Revision.advance_lists()

    def _add(self, list_: List) -> List:
        self[list_.name] = list_
        list_.columns = {key: _declared(list_, key, each) for key, each in list_.declared.items()}
        return list_

    def _read(self) -> None:
        list_rows, column_rows = ListRow.objects.order_by("name"), ColumnRow.objects.order_by("pk")
        lists: dict[str, Any] = {row["name"]: {**row, "columns": []} for row in list_rows.values()}
        columns: dict[int, Any] = {row["id"]: {**row, "values": []} for row in column_rows.values()}
        for row in ValueRow.objects.order_by("pk").values("column", *_VALUE_FIELDS):
            if column := columns.get(row.pop("column")):
                column["values"].append(row)
        for column in (column for column in columns.values() if column["list_id"] in lists):
            lists[column["list_id"]]["columns"].append(column)
        for name, described in lists.items():
            self.restore(name, described)


def describe(list_: List) -> dict[str, Any]:
    """As plain data, which shares nothing with the list."""
    return _fields(list_, _LIST_FIELDS) | {"columns": list(map(_describe_column, list_.columns.values()))}


def _describe_column(column: Column) -> dict[str, Any]:
    values = [_fields(each, _VALUE_FIELDS) for each in column.values.values() if each.is_used or each.names]
    return {"key": column.key, "type": column.type.name, **_fields(column, _COLUMN_FIELDS), "values": values}


def _fields(source: object, names: tuple[str, ...]) -> dict[str, Any]:
    values = ((name, getattr(source, name)) for name in names)
    return {name: value.copy() if isinstance(value, list | dict) else value for name, value in values}


def _write(name: str, described: dict[str, Any]) -> None:
    row = ListRow.objects.create(name=name, **{field: described[field] for field in _LIST_FIELDS})
    columns = ColumnRow.objects.bulk_create(
        ColumnRow(list=row, **{field: column[field] for field in ("key", "type", *_COLUMN_FIELDS)})
        for column in described["columns"]
    )
    ValueRow.objects.bulk_create(
        ValueRow(column=stored, **value)
        for stored, column in zip(columns, described["columns"], strict=True)
        for value in column["values"]
    )


def _declared(list_: List, key: str, declared: Declared) -> Column:
    column = Column(list_, key, TYPES[declared.type], unit=declared.unit, target=declared.target)
    column.declared, column.bounds = declared, [0, 100] if declared.unit == "%" else []
    for value in declared.values:
        rank = meanings.rank_of(value) if declared.is_ranked else None
        column.values[value] = Value(value, "", value, rank, value in declared.finished, is_used=False)
    return column


BUILT_IN = Catalog()
"""The kinds as declared, for what needs no database."""

_current: Catalog | None = None


def current() -> Catalog:
    global _current
    catalog = _current
    if catalog is None or catalog.token != Revision.of_lists():
        catalog = _current = Catalog.load()
    return catalog
