"""The form field of a column, for each type. A field holds the cell's text."""

from typing import Any

from django import forms
from django.utils.html import escape
from django.utils.translation import gettext as _

from assistant.query.names import Names
from assistant.register import numbers
from assistant.register.access import visible
from assistant.register.column_types import DATE, NUMBER, PROSE, YES_NO
from assistant.register.display import Cell
from assistant.register.editing import MAX_KEY_LENGTH
from assistant.register.lists import Column
from assistant.register.models import Record

_LONGEST_MENU = 300
_MOST_SUGGESTED = 200


class Suggesting(forms.TextInput):
    """Any text will do, and the column's values are offered."""

    def __init__(self, key: str, suggestions: list[str]):
        super().__init__({"list": f"values-{key}", "autocomplete": "off"})
        self.suggestions = suggestions[:_MOST_SUGGESTED]


def text_of(record: Record, cell: Cell) -> str:
    """What the field starts with. A date or number that was read is given plainly, so that any form can take it."""
    column, typed = cell.column, record.cells.get(cell.column.key, "")
    if column.key == "reference" or (column.key == "title" and column.declared):
        return getattr(record, column.key)
    if column.is_link:
        return "; ".join([*(each.reference for each in cell.linked), *cell.unmatched])
    value = record.values.get(column.key)
    if column.key == "sensitivity":
        return value or "ordinary"
    if column.type is DATE and value:
        return value
    if column.type is NUMBER and typed and value is not None and not typed[0].isalpha():
        return numbers.plain(value)
    return value if value in column.built_in_values or (column.type is YES_NO and value) else typed


def field_for(names: Names, column: Column, text: str, is_read: bool) -> forms.Field:
    options: dict[str, Any] = {
        "required": False,
        "label": column.label,
        "initial": text,
        "show_hidden_initial": True,
    }
    if column.is_link:
        return _link(names, column, text, options)
    if column.built_in_values or column.type is YES_NO:
        labels = {
            v.key if v.meaning == v.key else v.text: column.value_label(v.key) for v in names.values(column)
        }
        labels |= {
            key: column.built_in_label(key)
            for key in ("yes", "no")
            if column.type is YES_NO and key not in labels
        }
        blank = {} if column.key == "sensitivity" else {"": "–"}
        return forms.ChoiceField(
            choices=list((blank | labels | ({} if text in blank | labels else {text: text})).items()),
            **options,
        )
    if column.type is DATE and (is_read or not text):
        return forms.CharField(widget=forms.TextInput({"type": "date"}), **options)
    if column.type is NUMBER:
        hint = (
            _("Leave it empty for likelihood × impact.")
            if column.declared and column.key == "level"
            else column.unit
        )
        return forms.CharField(
            widget=forms.TextInput({"inputmode": "decimal"}), help_text=escape(hint), **options
        )
    if column.type is PROSE or "\n" in text:
        return forms.CharField(widget=forms.Textarea({"rows": 4}), **options)
    if column.type.has_values:
        people = (
            [each.name for each in names.accounts if each.is_active] if column.type.name == "person" else []
        )
        suggestions = list(dict.fromkeys([*people, *(value.text for value in names.values(column))]))
        return forms.CharField(widget=Suggesting(column.key, suggestions), **options)
    return forms.CharField(
        max_length=MAX_KEY_LENGTH if column.key in ("reference", "number") else None, **options
    )


def _link(names: Names, column: Column, text: str, options: dict[str, Any]) -> forms.Field:
    targets = list(
        visible(names.person, column.linked).only("list", "reference", "title", "cells")[: _LONGEST_MENU + 1]
    )
    labels = {"": "–"} | {each.reference: f"{each.reference} · {each.shown_title}" for each in targets}
    if column.key == "scope":
        options["help_text"] = _("With no scope, everyone whose role reads this kind sees the record.")
        if column.of.parent:
            options["help_text"] = _("It counts only while the record has no parent to take a scope from.")
    if column.declared and len(targets) <= _LONGEST_MENU and text in labels:
        return forms.CharField(widget=forms.Select(choices=list(labels.items())), **options)
    widget = Suggesting(column.key, [each.reference for each in targets])
    return forms.CharField(
        widget=widget, **{"help_text": _("References, with semicolons between them.")} | options
    )
