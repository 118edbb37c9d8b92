"""The form field of a column, for each type. A field holds the cell's text."""

import json
from collections.abc import Iterable
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from assistant.query.names import Names
from assistant.register import numbers
from assistant.register.access import visible
from assistant.register.column_types import CHOICES, DATE, NUMBER, PERSON, PROSE, YES_NO
from assistant.register.display import Cell
from assistant.register.editing import MAX_KEY_LENGTH
from assistant.register.lists import Column
from assistant.register.models import Record

_LONGEST_MENU = 60
_MOST_SUGGESTED = 200
_BLANK = {"": "–"}


class Suggesting(forms.TextInput):
    """Any text will do, and some are offered."""

    def __init__(self, key: str, texts: Iterable[str]):
        super().__init__({"list": f"values-{key}", "autocomplete": "off"})
        self.suggestions = list(dict.fromkeys(texts))[:_MOST_SUGGESTED]


class Searching(forms.TextInput):
    """References, which are searched for as one types."""

    def __init__(self, names: Names, column: Column):
        self.names, self.column, self.menu_id = names, column, f"links-{column.key}"
        combobox = {"role": "combobox", "aria-expanded": "false", "aria-controls": self.menu_id}
        super().__init__(combobox | {"aria-autocomplete": "list", "autocomplete": "off"})

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        references = [part.strip() for part in (value or "").split(";")][:_MOST_SUGGESTED]
        named = visible(self.names.person, self.column.linked).filter(reference__in=references)
        context = {
            "input": super().render(name, value, attrs, renderer),
            "menu_id": self.menu_id,
            "search_url": reverse("link-options", args=[self.column.target]),
            "titles": json.dumps({record.reference: record.shown_title for record in named.order_by()}),
            "is_single": self.column.names_one_scope,
        }
        return render_to_string("records/link_field.html", context)


def text_of(record: Record, cell: Cell) -> str:
    """What the field starts with. A date or a number that was read is given plainly."""
    column = cell.column
    typed, value = record.cells.get(column.key, ""), record.values.get(column.key)
    if column.declared and column.key in ("reference", "title"):
        return getattr(record, column.key)
    if column.is_link:
        return "; ".join([*(each.reference for each in cell.linked), *cell.unmatched])
    if column.key == "sensitivity":
        return value or "ordinary"
    if value is None or not typed:
        return typed
    if column.type is NUMBER:
        return typed if any(map(str.isalpha, typed)) else numbers.plain(value)
    is_plain = column.type in (DATE, YES_NO) or value in column.built_in_values
    return value if is_plain else typed


def field_for(names: Names, column: Column, text: str, is_read: bool) -> forms.Field:
    field = _field(names, column, text, is_read)
    field.label, field.initial = column.label, text
    field.required, field.show_hidden_initial = False, True
    return field


def _field(names: Names, column: Column, text: str, is_read: bool) -> forms.Field:
    if column.is_link:
        return _link(names, column, text)
    if column.built_in_values or column.type is YES_NO:
        return _menu(names, column, text)
    if column.type is PROSE or "\n" in text:
        return forms.CharField(widget=forms.Textarea({"rows": 4}))
    if column.type is DATE and (is_read or not text):
        return forms.CharField(widget=forms.TextInput({"type": "date"}))
    if column.type is NUMBER:
        is_level = column.declared and column.key == "level"
        hint = _("Leave it empty for likelihood × impact.") if is_level else column.unit
        return forms.CharField(widget=forms.TextInput({"inputmode": "decimal"}), help_text=escape(hint))
    if column.type.has_values:
        return _open_choice(names, column)
    return forms.CharField(max_length=MAX_KEY_LENGTH if column.key in ("reference", "number") else None)


def _menu(names: Names, column: Column, text: str) -> forms.Field:
    if column.key == "sensitivity":
        return forms.ChoiceField(
            choices=[(key, column.built_in_label(key)) for key in column.built_in_values]
        )
    labels = dict(_BLANK)
    # The owner's own words come before askgrc's.
    for value in sorted(names.values(column), key=lambda value: bool(column.heading) and not value.is_used):
        labels[value.key if value.meaning == value.key else value.text] = column.value_label(value.key)
    for key in ("yes", "no") if column.type is YES_NO else ():
        labels.setdefault(key, column.built_in_label(key))
    labels.setdefault(text, text)
    return forms.ChoiceField(choices=list(labels.items()))


def _open_choice(names: Names, column: Column) -> forms.Field:
    texts = [value.text for value in names.values(column)]
    if column.type is PERSON:
        texts += [account.name for account in names.accounts if account.is_active]
    hint = _("One or several, with semicolons between them.") if column.type is CHOICES else ""
    return forms.CharField(widget=Suggesting(column.key, texts), help_text=hint)


def _link(names: Names, column: Column, text: str) -> forms.Field:
    if column.names_one_scope:
        scopes = visible(names.person, column.linked)[: _LONGEST_MENU + 1]
        labels = _BLANK | {scope.reference: f"{scope.reference} · {scope.shown_title}" for scope in scopes}
        is_short = len(labels) <= _LONGEST_MENU and text in labels
        widget = forms.Select(choices=list(labels.items())) if is_short else Searching(names, column)
        return forms.CharField(widget=widget, help_text=_on_scope(column))
    hint = _("Type to search. Put semicolons between several.")
    return forms.CharField(widget=Searching(names, column), help_text=hint)


def _on_scope(column: Column) -> str:
    if column.key != "scope":
        return ""
    if column.of.parent:
        return _("It counts only while the record has no parent to take a scope from.")
    return _("With no scope, everyone who reads this list sees the record.")
