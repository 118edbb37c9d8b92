"""What one row changes in its record."""

from typing import Any

from django.utils.translation import gettext as _

from assistant.exchange.cells import TYPED
from assistant.exchange.directory import Directory, Entry
from assistant.exchange.lines import Line, title_of
from assistant.exchange.naming import title_from
from assistant.register.editing import Owners, home_scope
from assistant.register.extras import as_typed
from assistant.register.kinds import Column, Type


class Changes:
    def __init__(self, directory: Directory):
        self.directory = directory
        self.owners = Owners()
        self.home = home_scope(directory.person)

    def apply(self, line: Line) -> bool:
        """Changes the record in memory, and says whether it differs from what it was."""
        record, kind, given = line.record, line.source.kind, line.given()
        values: dict[str, Any] = {}
        typed: dict[str, str] = {}
        extra = dict(record.extra)
        for name, text in given.items():
            if name not in kind.columns:
                extra[name] = str(text)
            elif name not in ("reference", "title"):
                values |= self._values(line, kind.columns[name], text, typed)
        values["title"] = self._title(line, values)
        if record._state.adding:
            self._place_at_home(line, values)
        elif not line.source.table.is_strict:
            self._leave_derived(line, values)

        changed = {name: value for name, value in values.items() if getattr(record, name) != value}
        for name, value in changed.items():
            setattr(record, name, value)
        if typed or record.extra:
            self._keep_as_typed(line, extra, typed, given, changed)
        extra = {name: text for name, text in extra.items() if text}
        is_changed = bool(changed) or extra != record.extra
        if is_changed and not record._state.adding:
            self._tally(line, changed, extra)
        record.extra = extra
        return is_changed

    def parent(self, record: Any, values: dict[str, Any] | None = None) -> Entry | None:
        if not record.kind.parent:
            return None
        link = record.kind.columns[record.kind.parent]
        parent = (values or {}).get(link.field.attname, getattr(record, link.field.attname))
        return parent and self.directory[link.target].by_id.get(parent)

    def _values(self, line: Line, column: Column, text: str, typed: dict[str, str]) -> dict[str, Any]:
        if not text and _protects(line.record, column):
            line.remark(_("Left as it is, since emptying it could widen access, row {rows}."), column.name)
            return {}
        if column.type is Type.LINK:
            return self._link(line, column, text, typed)
        if column.type is Type.PERSON:
            return self.owners.fields(line.record, str(text))
        if column.type not in TYPED:
            return {column.name: str(text)}
        reading, remarks = line.source.cells.read(column, text), line.source.remarks
        if reading.error:
            line.refuse(column.name, reading.error)
            return {}
        if not reading.is_known:
            remarks.kept[column][str(text)].append(line.number)
        elif reading.is_interpreted and text not in remarks.interpreted[column]:
            shown = column.value_label(reading.value) if column.values else str(reading.value)
            remarks.interpreted[column][text] = shown.removesuffix(".0")
        is_reworded = reading.is_interpreted and column.type is Type.NUMBER
        if is_reworded or not (reading.is_known or column.type is Type.CHOICE):
            typed[column.name] = str(text)
        return {column.name: reading.value}

    def _link(self, line: Line, column: Column, text: str, typed: dict[str, str]) -> dict[str, Any]:
        field, listing = column.field.attname, self.directory[column.target]
        if not text:
            stored = getattr(line.record, field)
            # Whoever cannot see a link did not mean to remove it.
            return {} if stored and stored not in listing.by_id else {field: None}
        if column.name == "scope" and column.kind is column.target:
            if text != line.reference:
                line.refuse("scope", _("A scope is in itself. To put it in another, use the column parent."))
            return {}
        if entry := listing.find(text):
            return {field: entry.pk}
        if column.target.name == "scopes":
            message = _(
                "No one scope matches it. Create the scope first, or keep the column as an extra one."
            )
            line.refuse(column.name, message)
        elif line.source.table.is_strict:
            line.refuse(
                column.name, _("No record in {kinds} has this reference.").format(kinds=column.target.plural)
            )
        else:
            line.source.remarks.kept[column][str(text)].append(line.number)
            typed[column.name] = str(text)
        return {}

    def _title(self, line: Line, values: dict[str, Any]) -> str:
        record = line.record
        if title := line.text("title"):
            return str(title)
        if line.source.table.is_strict and (record._state.adding or "title" in line.source.positions):
            line.refuse("title", _("It is needed."))
        if record._state.adding:
            line.remark(_("No title, so one was derived from the other cells, row {rows}."))
            return title_of(line) or str(line.reference)
        was_derived = record.title == title_from(record.description) and not line.source.table.is_strict
        return (was_derived and title_from(values.get("description", ""))) or record.title

    def _place_at_home(self, line: Line, values: dict[str, Any]) -> None:
        parent = self.parent(line.record, values)
        field = "parent_id" if line.source.kind.name == "scopes" else "scope_id"
        if parent and values.get("scope_id") not in (None, parent.scope):
            line.remark(_("The scope of the record's parent counts, and not this one, row {rows}."), "scope")
        if self.home and not parent and not values.get(field):
            values[field] = self.home.pk
            line.remark(_("No scope, so placed in yours, row {rows}."))

    def _leave_derived(self, line: Line, values: dict[str, Any]) -> None:
        """An exported list shows the values in force. Reading them back must not freeze them."""
        record = line.record
        if "level" in values and record.level is None:
            likelihood, impact = (
                values.get(name, getattr(record, name)) for name in ("likelihood", "impact")
            )
            if None not in (likelihood, impact) and values["level"] == likelihood * impact:
                del values["level"]
        if parent := self.parent(record, values):
            if values.get("scope_id") == parent.scope:
                values.pop("scope_id", None)
            if values.get("sensitivity") == parent.sensitivity == "phi":
                del values["sensitivity"]

    def _keep_as_typed(
        self, line: Line, extra: dict[str, str], typed: dict[str, str], given: dict[str, str], changed: Any
    ) -> None:
        record, kind = line.record, line.source.kind
        for name, column in kind.columns.items():
            key = as_typed(name)
            stored = record.extra.get(key, "")
            if name in typed:
                extra[key] = typed[name]
            elif not stored:
                continue
            elif name == kind.parent and not getattr(record, column.field.attname):
                extra[key] = extra[key] or stored  # It is what hides a record that has lost its parent.
            elif extra[key] == stored and (
                column.field.attname in changed or (name in given and key not in given)
            ):
                extra[key] = ""

    def _tally(self, line: Line, changed: dict[str, Any], extra: dict[str, str]) -> None:
        remarks, before = line.source.remarks, line.record.extra
        columns = {
            name.removesuffix("_id"): value for name, value in changed.items() if name != "owner_account_id"
        }
        extras = {name: extra.get(name) for name in before | extra if before.get(name) != extra.get(name)}
        for name, value in (columns | extras).items():
            (remarks.emptied if value in (None, "") else remarks.changed)[name] += 1


def _protects(record: Any, column: Column) -> bool:
    """Whether the stored value may be what keeps the record from some people."""
    if column.name == "sensitivity":
        return record.sensitivity == "phi"
    return column.name in ("scope", column.kind.parent) and getattr(record, column.field.attname) is not None
