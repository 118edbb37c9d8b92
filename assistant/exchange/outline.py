"""How a sheet was read, for the preview and the report."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from assistant.exchange import accounts
from assistant.exchange.choices import FINISHED, OPEN
from assistant.exchange.layout import Layout
from assistant.exchange.lines import Doubt
from assistant.exchange.tables import Table, column_texts, quoted, some
from assistant.register.column_types import CHOICE
from assistant.register.lists import Column, List
from assistant.register.text import term_key

_SAMPLES, _SAMPLE_LENGTH = 3, 60
_VALUES_OFFERED = 25
_DOUBTS_OFFERED = 100
_ROWS_SAMPLED = 5000


def outline(
    name: str, layout: Layout, table: Table | None, list_: List | None, doubts: list[Doubt]
) -> dict[str, Any]:
    sheet = layout.sheet
    sample = layout.rows[:_ROWS_SAMPLED]
    columns = [
        _column(layout.header[at], key, list_, column_texts(sample, at))
        for at, key in enumerate(table.header if table else ())
    ]
    return {
        "name": name,
        "file": sheet.file,
        "sheet": sheet.name,
        "kind": table and table.kind,
        "list": list_.plural if list_ else table and table.kind,
        "is_own": bool(list_ and not list_.kind),
        "rows": len(layout.rows),
        "columns": columns,
        "renamings": [asdict(renaming) for renaming in table.renamings] if table else [],
        "doubts": [asdict(doubt) for doubt in doubts[:_DOUBTS_OFFERED]],
    }


def _column(heading: str, key: str, list_: List | None, cells: list[str]) -> dict[str, Any]:
    texts = dict.fromkeys(map(str, cells))
    samples = [text[:_SAMPLE_LENGTH] for text in islice(texts, _SAMPLES)]
    described: dict[str, Any] = {"heading": heading, "column": None, "samples": samples, "values": {}}
    if not list_ or not (column := list_.columns.get(key)):
        return described | {"column": key if key in accounts.COLUMNS else None}
    unusual = ((text, meaning) for text in texts if (meaning := _meaning(column, text)) is not None)
    return described | {
        "column": key if column.declared else None,
        "key": key,
        "type": column.type.name,
        "target": column.linked.plural if column.is_link else "",
        "roles": [role for role, filled_by in list_.roles.items() if filled_by == key],
        "values": dict(islice(unusual, _VALUES_OFFERED)),
    }


def _meaning(column: Column, text: str) -> str | None:
    """None if the text is a built-in value's own name, or needs no meaning."""
    is_status = column is column.of.role("status") and column.of.can_finish
    value = column.values.get(column.key_of(text)) if column.type is CHOICE else None
    if not value or value.key in column.built_in_values or not (is_status or column.built_in_values):
        return None
    if is_status and value.is_finished is not None:
        like = column.values.get(value.meaning)
        if not like or like.is_finished != value.is_finished:
            return FINISHED if value.is_finished else OPEN
    return value.meaning


def notes_on(table: Table, list_: List, described: dict[str, Any]) -> list[str]:
    notes = []
    for found in described["columns"]:
        if column := list_.columns.get(found.get("key", "")):
            notes += [table.note(note, column.key) for note in _notes_on_values(column, found["values"])]
    for doubt in (doubt for doubt in described["doubts"] if not doubt["is_settled"]):
        message = _("Kept as a new record, though it may be {reference} {title}.")
        told = message.format(reference=doubt["reference"], title=quoted(doubt["other_title"]))
        notes.append(str(table.problem(told, doubt["row"])))
    return notes


def _notes_on_values(column: Column, meanings: dict[str, str]) -> Iterator[str]:
    states = {OPEN: pgettext("status", "open"), FINISHED: pgettext("status", "finished")}
    labels = {text: states.get(m) or column.built_in_label(m) for text, m in meanings.items() if m}
    pairs = [
        f"{quoted(text)} → {label}" for text, label in labels.items() if term_key(text) != term_key(label)
    ]
    if pairs:
        yield _("Read as follows: {pairs}.").format(pairs=some(pairs, _VALUES_OFFERED))
    unsettled = [quoted(text) for text, meaning in meanings.items() if not meaning]
    if unsettled and column is column.of.role("status") and column.of.can_finish:
        message = _(
            "Say whether these are open or finished, in the preview or the list's settings: {values}."
        )
        yield message.format(values=some(unsettled, _VALUES_OFFERED))
