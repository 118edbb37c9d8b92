"""How a sheet was read, for the preview and the report."""

from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from assistant.exchange import accounts
from assistant.exchange.choices import FINISHED, OPEN
from assistant.exchange.identity import Line
from assistant.exchange.layout import Layout
from assistant.exchange.tables import Table, column_texts, quoted, some
from assistant.register.column_types import CHOICE
from assistant.register.lists import Column, List

_SAMPLES, _SAMPLE_LENGTH = 3, 60
_VALUES_OFFERED = 25
_DOUBTS_OFFERED = 100


def outline(
    name: str, layout: Layout, table: Table | None, list_: List | None, doubts: list[Line]
) -> dict[str, Any]:
    sheet = layout.sheet
    columns = [
        _column(heading, key, list_, column_texts(layout.rows[:5000], position))
        for position, (heading, key) in enumerate(
            zip(layout.header, table.header if table else (), strict=False)
        )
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
        "doubts": [_doubt(line) for line in doubts[:_DOUBTS_OFFERED]],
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


def _doubt(line: Line) -> dict[str, Any]:
    assert line.doubt
    return {
        "row": line.number,
        "title": line.record.title,
        "reference": line.doubt.reference,
        "other_title": line.doubt.title,
    }


def notes_on(table: Table, list_: List, described: dict[str, Any]) -> list[str]:
    notes = []
    for column in described["columns"]:
        meant = [f"{quoted(text)} → {meaning}" for text, meaning in column["values"].items() if meaning]
        if meant:
            notes.append(
                table.note(
                    _("Read as follows: {pairs}.").format(pairs=some(meant, _VALUES_OFFERED)), column["key"]
                )
            )
        unsettled = [quoted(text) for text, meaning in column["values"].items() if not meaning]
        if unsettled and "status" in column["roles"] and list_.can_finish:
            message = _("Say whether these are open or finished, here or in the list's settings: {values}.")
            notes.append(table.note(message.format(values=some(unsettled, _VALUES_OFFERED)), column["key"]))
    for doubt in described["doubts"]:
        message = _("Kept as a new record, though it may be {reference} {title}.")
        problem = table.problem(
            message.format(reference=doubt["reference"], title=quoted(doubt["other_title"])), doubt["row"]
        )
        notes.append(str(problem))
    return notes
