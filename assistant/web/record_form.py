"""The form of any record, derived from its list's columns."""

import re
import uuid
from collections.abc import Mapping

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from assistant.exchange.tables import tidy
from assistant.query.names import Names
from assistant.register import numbers
from assistant.register.access import may_read
from assistant.register.column_types import NUMBER, YES_NO, parts_of
from assistant.register.display import Cell, rows
from assistant.register.editing import ancestors, home_scope, next_reference
from assistant.register.kinds import SHEET, ColumnRole
from assistant.register.lists import Column
from assistant.register.models import Link, Record
from assistant.register.models.people import scope_parents
from assistant.register.storage import Stored
from assistant.register.writing import Writer
from assistant.web.record_fields import field_for, text_of

_FORM_ID = "form-id"


class RecordForm(forms.Form):
    """Validate and save it in `changing_register`. Only the fields that were changed in it are written."""

    def __init__(self, writer: Writer, record: Record, data: QueryDict | None = None):
        self.sent = QueryDict(mutable=True) if data is None else data.copy()
        super().__init__(None if data is None else self.sent, label_suffix="")
        self.writer, self.person, self.record = writer, writer.person, record
        self.list, self.is_new = writer.catalog[record.list], record.is_new
        writer.directory.trusts_references = True
        names = Names(self.person)
        for cell in self._cells():
            key = cell.column.key
            self.fields[key] = field_for(names, cell.column, self._text(cell), key in record.values)
        self.fields["reference"].required = not self.is_new
        if self.list.kind:
            self.fields["title"].required = True
        if self.is_new:
            self.fields["reference"].help_text = _("Leave it empty for the next free one.")
            self.fields[_FORM_ID] = forms.CharField(
                widget=forms.HiddenInput, initial=uuid.uuid4, required=False
            )

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if not self._is_spare(field)]

    def spare_fields(self) -> list[forms.BoundField]:
        """askgrc's own columns, on a list whose sheets do without them."""
        return [field for field in self.visible_fields() if self._is_spare(field)]

    def _is_spare(self, field: forms.BoundField) -> bool:
        column = self.list.columns[field.name]
        is_needed = column.protects or column.key in ("reference", "title", "sensitivity")
        is_in_use = column.heading or field.value() or field.errors
        return self.list.is_imported and not (is_needed or is_in_use)

    def _cells(self) -> list[Cell]:
        """A link to a hidden record has no field, and so it stays."""
        left_out = {SHEET, "scope"} if self.list.name == "scopes" else {SHEET}
        columns = [column for column in self.list.columns.values() if column.key not in left_out]
        readable = [
            column for column in columns if not column.is_link or may_read(self.person, column.linked)
        ]
        [row] = rows(self.person, [self.record], readable)
        return [cell for cell in row.cells if not self._is_hidden_link(cell)]

    def _is_hidden_link(self, cell: Cell) -> bool:
        if not cell.column.is_link or cell.linked or cell.unmatched:
            return False
        return bool(self.writer.linked(self.record, cell.column))

    def _text(self, cell: Cell) -> str:
        column, record = cell.column, self.record
        if self.is_new and column.names_one_scope and not self.list.parent:
            home = home_scope(self.person)
            return home.reference if home else ""
        if column.key == "scope":
            return self._scope_reference(record.own_scope_id)
        text = text_of(record, cell)
        return self.writer.owners.text(record, text) if column is self.list.role(ColumnRole.OWNER) else text

    def _scope_reference(self, scope: uuid.UUID | None) -> str:
        entry = scope and self.writer.directory.of(self.writer.catalog["scopes"]).by_id.get(scope)
        return entry.reference if entry else ""

    def clean(self) -> None:
        edits = self._edits()
        for key, text in edits.items():
            if text:
                self._check_cell(self.list.columns[key], text)
        others = Record.objects.filter(list=self.list.name).exclude(pk=self.record.pk)
        if "reference" in edits and others.filter(reference=edits["reference"]).exists():
            self.add_error("reference", _("This reference cannot be used. Choose another."))
        if self.is_new and not self.errors and not edits.keys() - {"scope", "sensitivity"}:
            self.add_error(None, _("Fill in at least one field."))
        edits |= self._protection_to_keep(edits)
        if not self.errors:
            self._apply(edits)
            self._check_place(edits)
            self._check_number()

    def _edits(self) -> dict[str, str]:
        """A field that the browser did not send, or sent as it got it, is no edit."""
        sent = [key for key in self.list.columns if key in self.cleaned_data and key in self.sent]
        texts = {key: tidy(self.cleaned_data[key]) for key in sent}
        if self.is_new:
            return {key: text for key, text in texts.items() if text}
        edits = {}
        for key, text in texts.items():
            now = tidy(self.fields[key].initial)
            seen = tidy(self.sent.get(self.add_initial_prefix(key), now))
            if text not in (seen, now):
                edits[key] = text
                if seen != now:
                    self._tell_of_conflict(key, now)
        return edits

    def _tell_of_conflict(self, key: str, now: str) -> None:
        self.sent[self.add_initial_prefix(key)] = now
        label = dict(getattr(self.fields[key].widget, "choices", ())).get(now, now)
        message = _("Someone changed this to “{value}” while you were editing. Save again to replace it.")
        self.add_error(key, message.format(value=label))

    def _check_cell(self, column: Column, text: str) -> None:
        if column.type.is_ordered and self.writer.parse(column, _as_cell(column, text)) is None:
            self.add_error(column.key, _expected(column))
        elif column.is_link:
            unmatched = self.writer.directory.targets(column).resolve(text, column.names_one_scope)[1]
            before = self.fields[column.key].initial
            waiting = {before, *parts_of(before), *before.split("; ")}
            if not waiting.issuperset(unmatched):
                message = _("No record in {kinds} has this reference.")
                self.add_error(column.key, message.format(kinds=column.linked.plural))

    def _protection_to_keep(self, edits: Mapping[str, str]) -> dict[str, str]:
        """A record that leaves its parent takes with it the scope and sensitivity that it had from it."""
        parent, record = self.list.parent, self.record
        if not parent or parent.key not in edits:
            return {}
        if self.writer.directory.targets(parent).resolve(edits[parent.key])[0] or self.is_new:
            return {}
        scope = edits.get("scope") or self._scope_reference(record.scope_id)
        if record.is_unplaced and not scope:
            self.add_error("scope", _("Choose a scope. With no parent and no scope, everyone would see it."))
        kept = {"scope": scope, "sensitivity": "phi" if record.is_phi else ""}
        return {key: text for key, text in kept.items() if text}

    def _apply(self, edits: Mapping[str, str]) -> None:
        record, writer, columns = self.record, self.writer, self.list.columns
        cells = {key: _as_cell(columns[key], text) for key, text in edits.items()}
        if self.is_new:
            cells["reference"] = cells.get("reference") or next_reference(self.person, self.list)
        elif "reference" in cells:
            self.list.retire(record.reference)
        before = dict(record.cells)
        record.reference = cells.get("reference", record.reference)
        writer.set_cells(record, cells)
        for key in before | record.cells:
            if not self.is_new and before.get(key) != record.cells.get(key):
                record.imported.setdefault(key, before.get(key, ""))
        for key in cells:
            if columns[key].is_link:
                writer.link(record, columns[key])
        writer.derive(record)

    def _check_place(self, edits: Mapping[str, str]) -> None:
        record, reach = self.record, self.person.reach
        outside = _("You can write only within your own scopes.")
        if self.list.name != "scopes":
            if reach is not None and record.scope_id not in reach:
                key = self.list.parent.key if self.list.parent and self.writer.parents(record) else "scope"
                self.add_error(key if key in self.fields else None, outside)
        elif self.is_new or "parent" in edits:
            parent = next(iter(self.writer.linked(record, self.list.columns["parent"])), None)
            if record.pk in ancestors(record.pk, {**scope_parents(), record.pk: parent}):
                self.add_error("parent", _("A scope cannot be inside itself."))
            elif reach is not None and not parent:
                self.add_error("parent", outside)

    def _check_number(self) -> None:
        number = self.record.cells.get("number")
        if self.list.name != "requirements" or not number:
            return
        frameworks = self.writer.linked(self.record, self.list.columns["framework"])
        links = Link.objects.filter(target__in=frameworks, source__list="requirements", column="framework")
        siblings = links.exclude(source=self.record.pk).alias(number=Stored("source__cells", "number"))
        if holder := siblings.filter(number=number).first():
            message = _("{reference} has this number in the same framework.")
            self.add_error("number", message.format(reference=holder.source.reference))

    def save(self) -> Record:
        self.writer.save()
        return self.record


def id_of_new(data: QueryDict) -> uuid.UUID:
    """The same form, sent twice with the same contents, makes the same record."""
    if not data.get(_FORM_ID):
        return uuid.uuid4()
    contents = sorted(pair for pair in data.items() if pair[0] != "csrfmiddlewaretoken")
    return uuid.uuid5(uuid.NAMESPACE_URL, repr(contents))


def _as_cell(column: Column, text: str) -> str:
    """The text to keep, so that it reads the same whenever it is read again."""
    if column.type is YES_NO and text:
        return column.values[text].text if text in column.values else column.built_in_label(text)
    is_in_doubt = column.type is NUMBER and len(set(numbers.readings(text).values())) > 1
    if is_in_doubt and column.convention != numbers.POINT:
        # A form's point is a decimal one, whatever the file's was.
        return re.sub(r"\.\d{3}", r"\g<0>0", text)
    return text


def _expected(column: Column) -> str:
    if column.type is not NUMBER:
        return _("Expected a date, such as 2027-03-31.")
    if column.bounds:
        low, high = column.bounds
        return _("Expected a number from {low} to {high}.").format(low=low, high=high)
    return _("Expected a number.")
