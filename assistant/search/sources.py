"""The records that are searched by meaning, and which of their cells say what they are about."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from uuid import UUID

from django.db.models import QuerySet

from assistant.register import ordinary
from assistant.register.column_types import CHOICE, CHOICES, PROSE, TEXT
from assistant.register.lists import Column, List
from assistant.register.meanings import is_placeholder
from assistant.register.models import Record
from assistant.register.translations import translations
from assistant.search import texts

WITHOUT_MEANING = "measurements"
"""They only repeat their indicator's title."""


def searchable() -> QuerySet[Record]:
    return Record.objects.exclude(list=WITHOUT_MEANING).order_by()


def telling_columns(list_: List) -> list[Column]:
    """Texts and categories. A status, a rank, a date or a person is no subject matter."""
    if list_.name == "requirements":
        return [list_.columns[key] for key in ("description", "guidance") if key in list_.columns]
    with_a_role = {"reference", *list_.roles.values()}
    columns = (c for c in list_.shown if c.key not in with_a_role and not c.is_ranked and not c.is_flag)
    return [c for c in columns if c.type in (PROSE, TEXT) or (c.type in (CHOICE, CHOICES) and c.heading)]


@dataclass(frozen=True)
class Source:
    of: List
    columns: list[Column]
    pk: UUID
    reference: str
    title: str
    cells: Mapping[str, str]
    is_phi: bool
    stored_hash: str | None

    @property
    def number(self) -> str:
        return self.cells.get("number", "") if self.of.name == "requirements" else ""

    @cached_property
    def wordings(self) -> tuple[texts.Wording, ...]:
        cells = self.cells
        filled = [c for c in self.columns if not is_placeholder(cells.get(c.key, "-"))]
        prose = [c for c in filled if c.key == "description"] or [c for c in filled if c.type is PROSE][:1]
        own = texts.Wording(
            cells.get(self.of.roles.get("title", "")) or self.title,
            "".join(cells[c.key] for c in prose),
            ". ".join(cells[c.key] for c in filled if c not in prose),
        )
        return own, *(texts.Wording(**each) for _, each in sorted(translations(cells).items()))

    @cached_property
    def passages(self) -> Counter[str]:
        return texts.passages(self.wordings)

    @property
    def fields(self) -> tuple[str, ...]:
        return self.number, *(text for wording in self.wordings for text in vars(wording).values())

    def content_hash(self, fingerprint: str) -> str:
        return hashlib.sha256(json.dumps([fingerprint, *self.fields]).encode()).hexdigest()


def sources(records: QuerySet[Record]) -> Iterator[Source]:
    lists, columns_of = ordinary.current(), cache(telling_columns)
    rows = records.values_list(
        "list", "pk", "reference", "title", "cells", "is_phi", "embedding__content_hash"
    )
    for name, *row in rows.iterator():
        if name in lists:  # A list that was made this very moment asks for another pass.
            yield Source(lists[name], columns_of(lists[name]), *row)
