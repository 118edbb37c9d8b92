"""lists.json: what an exported folder says of its lists, beyond their cells."""

import json
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from assistant.exchange.tables import UnreadableFile
from assistant.register.catalog import BUILT_IN, Catalog, describe
from assistant.register.column_types import TYPES
from assistant.register.lists import Column, List
from assistant.register.text import unused

FILE = "lists.json"
TYPED_REFERENCE = "reference (as typed)"
_NAME = Field(pattern=r"^[a-z][a-z0-9_]{0,63}$")


class _Value(BaseModel):
    key: str
    text: str
    meaning: str
    rank: float | None
    is_finished: bool | None
    names: list[str]


class _Column(BaseModel):
    key: str = _NAME
    type: str = Field(pattern=f"^({'|'.join(TYPES)})$")
    heading: str
    names: list[str]
    unit: str
    bounds: list[int | float]
    convention: str
    target: str
    target_key: str
    has_strays: bool
    is_type_chosen: bool
    values: list[_Value]


class _List(BaseModel):
    name: str = _NAME
    title: str
    names: list[str]
    readers: list[str]
    roles: dict[str, str]
    better: str
    last_number: int
    conditions: dict[str, Any]
    columns: list[_Column]


def manifest_of(catalog: Catalog) -> bytes:
    described = [{"name": name} | describe(list_) for name, list_ in catalog.items()]
    return json.dumps(described, ensure_ascii=False, indent=1, sort_keys=True).encode()


def adopt(catalog: Catalog, content: bytes, may_open_lists: bool) -> None:
    """The register gains the lists, columns and values that it lacks. What it has stays as it is."""
    try:
        lists = TypeAdapter(list[_List]).validate_json(content)
    except ValidationError:
        raise UnreadableFile(FILE, _("This file is damaged. Export the register again.")) from None
    for given in lists:
        described = given.model_dump()
        if given.name not in catalog:
            usual = catalog.add_list(given.title, given.name)
            described["readers"] = given.readers if may_open_lists else usual.readers
            catalog.restore(usual.name, described)
        else:
            catalog.restore(given.name, _merged(catalog[given.name], described))
    for list_ in catalog.values():
        targets = {column.target for column in list_.columns.values() if column.is_link}
        if not (set(list_.roles.values()) <= list_.columns.keys() and targets <= catalog.keys()):
            raise UnreadableFile(FILE, _("This file is damaged. Export the register again."))


def _merged(list_: List, given: dict[str, Any]) -> dict[str, Any]:
    kept = describe(list_)
    if list_.kind and kept == describe(BUILT_IN[list_.name]):
        return given
    columns = {column["key"]: column for column in kept["columns"]}
    for column in given["columns"]:
        own = columns.setdefault(column["key"], column)
        known = {value["key"] for value in own["values"]}
        own["values"] += [value for value in column["values"] if value["key"] not in known]
    return kept | {"columns": list(columns.values())}


def headings_of(list_: List) -> dict[str, Column]:
    """In a folder, a built-in column goes by its name, and any other by its owner's heading."""
    found = {key: list_.columns[key] for key in list_.declared if list_.kind and list_.columns[key].declared}
    for column in (column for column in list_.columns.values() if column not in found.values()):
        found[unused(column.heading or column.key, {*found, TYPED_REFERENCE})] = column
    return found


def keys_of(list_: List, header: Sequence[str]) -> list[str] | None:
    """None if someone has added a column to the file."""
    # A folder from before a column was built in has it under its owner's heading.
    known = {
        c.heading: c.key for c in list_.columns.values() if c.declared and c.declared.yields and c.heading
    }
    known |= {heading: column.key for heading, column in headings_of(list_).items()}
    known[TYPED_REFERENCE] = TYPED_REFERENCE
    return [known[heading] for heading in header] if set(header) <= known.keys() else None
