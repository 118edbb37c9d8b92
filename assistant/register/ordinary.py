"""The catalog as it would be with no `phi` record.

A column's values, their spelling and whether they have an order all come from records. Through them, a
reader who is kept from `phi` records would learn something of those.
"""

from functools import lru_cache
from typing import Any

from django.db.models import Count

from assistant.register import catalog
from assistant.register.catalog import Catalog, describe
from assistant.register.column_types import keys_in, parts_of
from assistant.register.lists import Column, List
from assistant.register.models import Revision, Version

_last: tuple[object, dict[str, Any], Catalog] | None = None


def current() -> Catalog:
    """The same object for as long as it says the same, since caches and comparisons go by identity."""
    global _last
    last, revision = _last, Revision.current()
    if last and last[0] == revision:
        return last[2]
    whole = catalog.current()
    marked = dict(Version.objects.filter(is_phi=True).values_list("list").annotate(Count("pk")))
    described = {name: describe(list_) for name, list_ in whole.items()}
    for name in marked.keys() & whole.keys():
        newest = Version.objects.filter(list=name).values_list("pk", "write__at").latest("pk")
        described[name] = _described(whole[name], marked[name], newest)
    ordinary = whole if not marked else last[2] if last and last[1] == described else _built(described)
    _last = revision, described, ordinary
    return ordinary


def has_phi() -> bool:
    """Whether any record is, or ever was, marked `phi`."""
    return Version.objects.filter(is_phi=True).exists()


def reads_alike(whole: List, ordinary: List) -> bool:
    """Whether the same records would be shown and sorted the same way in both."""
    return whole.columns.keys() == ordinary.columns.keys() and all(
        column.is_ranked == whole.columns[key].is_ranked
        and all(
            column.value_label(value.key) == whole.columns[key].value_label(value.key)
            for value in column.values.values()
        )
        for key, column in ordinary.columns.items()
    )


def _built(described: dict[str, Any]) -> Catalog:
    built = Catalog()
    for name, definition in described.items():
        built.restore(name, definition)
    return built


@lru_cache(maxsize=64)
def _described(list_: List, *state_of_its_records: object) -> dict[str, Any]:
    (spellings, with_strays), (of_phi, _) = _held(list_, is_phi=False), _held(list_, is_phi=True)
    described: dict[str, Any] = describe(list_) | {"last_number": 0}
    for column in described["columns"]:
        known, held = {value["key"]: value for value in column["values"]}, spellings.get(column["key"], {})
        marked, built_in = of_phi.get(column["key"], {}), list_.columns[column["key"]].built_in_values
        unheld = [value for key, value in known.items() if key not in held]
        column["has_strays"] = column["key"] in with_strays
        column["values"] = [
            *(
                known[key] | {"text": text or known[key]["text"]}
                for key, text in held.items()
                if key in known
            ),
            *(value for value in unheld if value["key"] not in marked),
            *(value | {"text": ""} for value in unheld if value["key"] in marked.keys() & built_in),
        ]
    return described


def _held(list_: List, is_phi: bool) -> tuple[dict[str, dict[str, str]], set[str]]:
    """By column, each value that such records have had, as first typed; and the columns with strays."""
    spellings: dict[str, dict[str, str]] = {key: {} for key, each in list_.columns.items() if each.values}
    may_stray = [key for key, each in list_.columns.items() if each.has_strays]
    states = Version.objects.filter(list=list_.name, is_phi=is_phi).order_by("write", "sort_key")
    seen = set()
    with_strays: set[str] = set()
    for cells, values in states.values_list("cells", "values").iterator():
        with_strays.update(key for key in may_stray if key in cells and key not in values)
        for key in spellings.keys() & values.keys():
            if (cell := (key, cells.get(key, ""), values[key])) not in seen:
                seen.add(cell)
                _note(spellings[key], list_.columns[key], *cell[1:])
    return spellings, with_strays


def _note(spellings: dict[str, str], column: Column, typed: str, stored: Any) -> None:
    """A value may be stored with no spelling in its cell, as a name is for a user name."""
    for text in filter(None, parts_of(typed) if column.type.is_several else [typed]):
        if not spellings.get(key := column.key_of(text)):
            spellings[key] = text
    for key in keys_in(stored) if column.type.has_values else ():
        spellings.setdefault(key, "")
