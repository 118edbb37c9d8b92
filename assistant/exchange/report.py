"""What an import did, or would do."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from assistant.exchange.tables import Problem, Table, quoted, some
from assistant.register.lists import Column

_VALUES_LISTED = 20
_CHANGES_KEPT = 2000


@dataclass
class Report:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    missing: int = 0
    """The records that an earlier version of a sheet had, whether or not they are removed."""
    absent: list[dict[str, Any]] = field(default_factory=list)
    """The first of those."""
    imports: list[int] = field(default_factory=list)
    """The numbers by which history knows it, and it can be undone. One for each day."""
    errors: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    kept: list[dict[str, Any]] = field(default_factory=list)
    """Each text that was kept as typed, with its place and its rows."""
    sheets: list[dict[str, Any]] = field(default_factory=list)
    """How each sheet was read: see `outline`."""
    changes: list[dict[str, Any]] = field(default_factory=list)
    """The first records that are updated, each with its old and new cells."""
    digest: str = ""
    """Of all that is written. An import whose digest is not its preview's writes nothing."""

    def count(self, is_new: bool, is_changed: bool) -> None:
        self.created += is_new
        self.updated += is_changed and not is_new
        self.unchanged += not (is_new or is_changed)

    def add_change(self, reference: str, title: str, cells: list[tuple[str, str, str]] | None) -> None:
        """`cells` are a heading, the old text and the new one. A new record has none."""
        self.digest = hashlib.sha256(repr((self.digest, reference, title, cells)).encode()).hexdigest()
        if cells and len(self.changes) < _CHANGES_KEPT:
            changed = [{"column": column, "old": old, "new": new} for column, old, new in cells]
            self.changes.append({"reference": reference, "title": title, "cells": changed})

    def add_absent(self, reference: str, title: str, is_removed: bool) -> None:
        self.missing += 1
        self.removed += is_removed
        if is_removed:
            self.add_change(reference, title, [])
        if len(self.absent) < _CHANGES_KEPT:
            self.absent.append({"reference": reference, "title": title, "is_removed": is_removed})


class Remarks:
    """What happened to the cells of one table, gathered so that the report says each thing once."""

    def __init__(self, table: Table):
        self.table = table
        self.kept: dict[Column, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self.rows: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.changed: Counter[str] = Counter()
        self.emptied: Counter[str] = Counter()
        self.conflicts: list[str] = []

    def add(self, message: str, row: int, column: str = "") -> None:
        """`message` has a place for {rows}."""
        self.rows[message, column].append(row)

    def tell(self, report: Report) -> None:
        table = self.table
        for (message, name), rows in self.rows.items():
            report.notes.append(table.note(message.format(rows=some(sorted(set(rows)))), name))
        for column, texts in self.kept.items():
            if not (column.is_link or column.type.is_ordered or column.type.has_values) or not texts:
                continue
            listed = some([f"{quoted(text)} ({len(rows)})" for text, rows in texts.items()], _VALUES_LISTED)
            report.notes.append(table.note(_kept_message(column).format(values=listed), column.key))
            place = {"file": table.file, "sheet": table.sheet, "column": table.heading(column.key)}
            report.kept += [place | {"value": text, "rows": rows} for text, rows in texts.items()]
        for message, counts in (
            (_("Changed in existing records: {columns}."), self.changed),
            (_("Emptied in existing records: {columns}."), self.emptied),
        ):
            if counts:
                columns = [f"{table.heading(name)} ({count})" for name, count in counts.items()]
                report.notes.append(table.note(message.format(columns=some(columns, _VALUES_LISTED))))
        report.notes += self.conflicts


def _kept_message(column: Column) -> str:
    if column is column.of.parent:
        return _(
            "No one record matches, so kept as typed: {values}. A record with neither this link nor a scope "
            "is hidden from people who are limited to scopes."
        )
    if column.is_link:
        return _("No one record matches, so kept as typed: {values}. It is linked once one does.")
    return _("Kept as typed, and counted as empty: {values}.")
