"""The form of any record, derived from its list's columns."""

import re
import uuid
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from assistant.exchange.tables import tidy
from assistant.query.names import Names
from assistant.register import numbers
from assistant.register.access import may_read
from assistant.register.column_types import NUMBER
from assistant.register.display import Cell, rows
from assistant.register.editing import ancestors, home_scope, writable
from assistant.register.kinds import SHEET
from assistant.register.lists import Column
from assistant.register.models import Link, Record
from assistant.register.models.people import scope_parents
from assistant.register.storage import Stored
from assistant.register.writing import Writer
from assistant.web.record_fields import field_for, text_of

NEW_ID = "new-id"
_NUMBERED = re.compile(r"(.*?)([0-9]{1,9})")


class RecordForm(forms.Form):
    """Validate and save it under `lock_register`. Only the fields that were changed in it are written."""

    def __init__(self, writer: Writer, record: Record, data: Any = None):
        super().__init__(data and data.copy(), label_suffix="")
        self.writer, self.person, self.record = writer, writer.person, record
        self.list, self.is_new = writer.catalog[record.list], record.is_new
        writer.directory.trusts_references = True
        names = Names(self.person)
        for cell in self._cells():
            column = cell.column
            self.fields[column.key] = field_for(names, column, self._text(cell), column.key in record.values)
        self.fields["reference"].required = not self.is_new
        if title := self.fields.get("title") if self.list.kind else None:
            title.required = True
        if self.is_new:
            self.fields["reference"].help_text = _("Leave it empty for the next free one.")
            # The same form sent twice makes the same record.
            self.fields[NEW_ID] = forms.UUIDField(
                widget=forms.HiddenInput, initial=uuid.uuid4, required=False
            )

    def _cells(self) -> list[Cell]:
        """A link to a hidden record has no field, and so it stays."""
        record, list_ = self.record, self.list
        columns = [
            c for c in list_.columns.values() if c.key != SHEET and (list_.name, c.key) != ("scopes", "scope")
        ]
        cells = rows(
            self.person, [record], [c for c in columns if not c.is_link or may_read(self.person, c.linked)]
        )[0].cells
        return [
            c
            for c in cells
            if not c.column.is_link or c.linked or c.unmatched or c.column.key not in record.cells
        ]

    def _text(self, cell: Cell) -> str:
        column, record = cell.column, self.record
        if self.is_new and column.target == "scopes" and column.declared and not self.list.parent:
            return home.reference if (home := home_scope(self.person)) else ""
        if column.key == "scope":
            own = self.writer.directory.targets(column).by_id.get(record.own_scope_id)
            return own.reference if own else ""
        text = text_of(record, cell)
        return self.writer.owners.text(record, text) if column is self.list.role("owner") else text

    def _edits(self) -> dict[str, str]:
        """A field that the browser did not send, or sent as it got it, is no edit."""
        edits = {}
        for key in (key for key in self.list.columns if key in self.cleaned_data and key in self.data):
            field, text = self[key], tidy(self.cleaned_data[key])
            now = tidy(field.initial or "")
            seen = tidy(self.data.get(field.html_initial_name, now))
            if self.is_new or text not in (seen, now):
                edits[key] = text
                if not self.is_new and seen != now:
                    self.data[field.html_initial_name] = now  # type: ignore[index]
                    message = _(
                        "Someone changed this to “{value}” while you were editing. Save again to replace it."
                    )
                    self.add_error(key, message.format(value=now))
        return edits

    def clean(self) -> Any:
        if self.errors:
            return None
        record, edits = self.record, self._edits()
        for key, text in edits.items():
            self._check_cell(self.list.columns[key], text)
        others = Record.objects.filter(list=self.list.name).exclude(pk=record.pk)
        if edits.get("reference") and others.filter(reference=edits["reference"]).exists():
            self.add_error("reference", _("This reference cannot be used. Choose another."))
        if not self.errors:
            self._apply(self._with_protection(edits))
            self._check_place(edits)
            self._check_number()
        return self.cleaned_data

    def _check_cell(self, column: Column, text: str) -> None:
        if text and column.type.is_ordered and self._parse(column, text) is None:
            self.add_error(column.key, _expected(column))
        elif text and column.is_link:
            is_single = column.target == "scopes" and bool(column.declared)
            unmatched = self.writer.directory.targets(column).resolve(text, is_single)[1]
            if any(part not in self.fields[column.key].initial for part in unmatched):
                self.add_error(
                    column.key,
                    _("No record in {kinds} has this reference.").format(kinds=column.linked.plural),
                )

    def _parse(self, column: Column, text: str) -> Any:
        return self.writer.parse(column, text, _convention(column, text))

    def _with_protection(self, edits: dict[str, str]) -> dict[str, str]:
        """A record that leaves its parent takes with it the scope and sensitivity that it had from it."""
        parent, record = self.list.parent, self.record
        if self.is_new or not parent or edits.get(parent.key) != "":
            return edits
        scope = self.writer.directory.of(self.writer.catalog["scopes"]).by_id.get(record.scope_id)
        kept = {"scope": edits.get("scope") or scope.reference} if scope else {}
        return edits | kept | ({"sensitivity": "phi"} if record.is_phi else {})

    def _apply(self, edits: dict[str, str]) -> None:
        record, writer = self.record, self.writer
        if self.is_new:
            record.pk = self.cleaned_data[NEW_ID] or record.pk
            edits = {key: text for key, text in edits.items() if text} | {
                "reference": edits.get("reference") or self._free_reference()
            }
        before = dict(record.cells)
        record.reference = edits.get("reference", record.reference)
        writer.set_cells(
            record, edits, {key: _convention(self.list.columns[key], text) for key, text in edits.items()}
        )
        for key in (
            ()
            if self.is_new
            else (key for key in before | record.cells if before.get(key) != record.cells.get(key))
        ):
            record.imported.setdefault(key, before.get(key, ""))
        for key in (key for key in edits if self.list.columns[key].is_link):
            writer.link(record, self.list.columns[key])
        writer.derive(record)

    def _check_place(self, edits: dict[str, str]) -> None:
        record, reach = self.record, self.person.reach
        message = _("You can write only within your own scopes.")
        if self.list.name != "scopes":
            if reach is not None and record.scope_id not in reach:
                key = self.list.parent.key if self.list.parent and self.writer.parents(record) else "scope"
                self.add_error(key if key in self.fields else None, message)
        elif "parent" in edits:
            parent = next(iter(self.writer.linked(record, self.list.columns["parent"])), None)
            if record.pk in ancestors(record.pk, {**scope_parents(), record.pk: parent}):
                self.add_error("parent", _("A scope cannot be inside itself."))
            elif reach is not None and not parent:
                self.add_error("parent", message)
        elif self.is_new and reach is not None:
            self.add_error(None, message)

    def _check_number(self) -> None:
        if self.list.name != "requirements" or not (number := self.record.cells.get("number")):
            return
        frameworks = self.writer.linked(self.record, self.list.columns["framework"])
        siblings = Link.objects.filter(target__in=frameworks, source__list="requirements").exclude(
            source=self.record.pk
        )
        if holder := siblings.alias(number=Stored("source__cells", "number")).filter(number=number).first():
            message = _("{reference} has this number in the same framework.")
            self.add_error("number", message.format(reference=holder.source.reference))

    def _free_reference(self) -> str:
        """In the list's own style. It is counted from what this person sees, so it tells little of the rest."""
        own = writable(self.person, self.list).filter(reference__regex=r"(^|[^0-9A-Fa-f])[0-9]{1,8}$")
        last = own.filter(reference__startswith=f"{self.list.prefix}-").last() or (
            own.last() if self.list.is_imported else None
        )
        prefix, digits = (
            found.groups()
            if last and (found := _NUMBERED.fullmatch(last.reference))
            else (f"{self.list.prefix}-", "0")
        )
        number = max(int(digits), self.list.last_number) + 1
        while Record.objects.filter(
            list=self.list.name, reference=f"{prefix}{number:0{len(digits)}}"
        ).exists():
            number += 1
        return f"{prefix}{number:0{len(digits) if digits.startswith('0') else 1}}"

    def save(self) -> Record:
        self.writer.save()
        return self.record


def _convention(column: Column, text: str) -> str:
    """The form gives numbers with a decimal point, whatever the file did."""
    return numbers.POINT if column.type is NUMBER and "," not in text else ""


def _expected(column: Column) -> str:
    if column.type is not NUMBER:
        return _("Expected a date, such as 2027-03-31.")
    if column.bounds:
        return _("Expected a number from {low} to {high}.").format(
            low=column.bounds[0], high=column.bounds[1]
        )
    return _("Expected a number.")
