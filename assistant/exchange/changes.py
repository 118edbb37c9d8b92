"""What one row changes in its record."""

from django.utils.translation import gettext as _

from assistant.exchange.lines import Line
from assistant.exchange.manifest import TYPED_REFERENCE
from assistant.exchange.report import Remarks, Report
from assistant.exchange.tables import Table, quoted
from assistant.register.access import sees_all
from assistant.register.column_types import CHOICE, keys_in
from assistant.register.editing import home_scope
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.register.meanings import is_placeholder
from assistant.register.models import Record
from assistant.register.writing import Writer


class Changes:
    """For the rows of one table."""

    def __init__(self, writer: Writer, list_: List, table: Table, report: Report, remarks: Remarks):
        self.writer, self.list, self.table, self.report, self.remarks = writer, list_, table, report, remarks
        self.home = home_scope(writer.person)
        self.links = [
            column for column in list_.columns.values() if column.is_link and column.key in table.header
        ]

    def refuse(self, line: Line, key: str, message: str) -> None:
        self.report.errors.append(self.table.problem(message, line.number, key, line.cells.get(key, "")))

    def apply(self, line: Line) -> bool:
        """Changes the record in memory, and says whether it differs from what it was."""
        record, given = line.record, dict(line.cells)
        if typed := given.pop(TYPED_REFERENCE, ""):
            given["reference"] = "" if typed == "-" else typed
        if not self._is_safe(line, given):
            return False
        cells = self._of_new(line, given) if record.is_new else self._changed(line, given)
        before, links_before = dict(record.cells), self._links(record)
        if cells:
            self.writer.set_cells(record, cells, self.table.conventions)
        for column in self.list.columns.values() if record.is_new else self.links:
            if column.is_link and (column.key in cells or column.key in record.values):
                self._link(line, column)
        self._remark_on_strays(line, given)
        if not (cells or record.is_new or self._links(record) != links_before):
            return False
        self.writer.derive(record)
        if cells.get("scope") and self.list.parent and record.own_scope_id != record.scope_id:
            message = _("The scope of the record's parent counts, and not this one, row {rows}.")
            self.remarks.add(message, line.number, "scope")
        changed = None if record.is_new else self._differences(record, before, cells)
        self.report.add_change(record.reference, record.title, changed)
        return True

    def _differences(
        self, record: Record, before: dict[str, str], cells: dict[str, str]
    ) -> list[tuple[str, str, str]]:
        """Each cell that changes, with its old and new texts. A level may have followed the others."""
        followed = [key for key in before if before[key] != record.cells.get(key)]
        changed = []
        for key in dict.fromkeys([*cells, *followed]):
            text, column = record.cells.get(key, ""), self.list.columns[key]
            (self.remarks.changed if text else self.remarks.emptied)[key] += 1
            changed.append((self.table.headings.get(key, column.label), self._shown(column, before), text))
        return changed

    def _shown(self, column: Column, cells: dict[str, str]) -> str:
        """A link's text may name a record that the importer must not see."""
        text = cells.get(column.key, "")
        if text and column.is_link and not sees_all(self.writer.person):
            is_all_seen = not self.writer.directory.targets(column).resolve(text)[1]
            return text if is_all_seen else "…"
        return text

    def _links(self, record: Record) -> list[object]:
        return [] if record.is_new else [self.writer.linked(record, column) for column in self.links]

    def _is_safe(self, line: Line, given: dict[str, str]) -> bool:
        column, text = self.list.columns["sensitivity"], given.get("sensitivity")
        if text and not column.learn(text).meaning:
            message = _("Expected {values}. Say what it means, or make it a column of its own.")
            self.refuse(line, "sensitivity", message.format(values=", ".join(column.built_in_values)))
            return False
        if self.list.name == "scopes" and given.pop("scope", "") not in ("", line.reference):
            self.refuse(
                line, "scope", _("A scope is in itself. To put it in another, use the column parent.")
            )
        return True

    def _of_new(self, line: Line, given: dict[str, str]) -> dict[str, str]:
        cells = {key: text for key, text in given.items() if text}
        if self.table.title:
            cells.setdefault(SHEET, self.table.title)
        place = "parent" if self.list.name == "scopes" else "scope"
        parent = self.list.parent
        has_parent = parent and self.writer.directory.targets(parent).resolve(cells.get(parent.key, ""))[0]
        if self.home and not has_parent and place not in cells:
            cells[place] = self.home.reference
            self.remarks.add(_("No scope, so placed in yours, row {rows}."), line.number)
        return cells

    def _changed(self, line: Line, given: dict[str, str]) -> dict[str, str]:
        record, cells = line.record, {}
        for key, text in given.items():
            column = self.list.columns[key]
            if key in record.imported and self._says_the_same(column, text, record.imported[key]):
                continue  # The file has not changed it, so the edit stays.
            is_new_reference = key == "reference" and line.is_renumbered
            if not is_new_reference and self._is_as_it_stands(record, column, text):
                if record.imported.pop(key, None) is not None:
                    self.writer.records[record.pk] = record
            elif not text and self._protects(record, column):
                message = _("Left as it is, since emptying it could widen access, row {rows}.")
                self.remarks.add(message, line.number, key)
            else:
                cells[key] = text
                if record.imported.pop(key, None) is not None:
                    self._tell_of_conflict(line, key)
        return cells

    def _tell_of_conflict(self, line: Line, key: str) -> None:
        was = self._shown(self.list.columns[key], line.record.cells)
        message = _("It was edited in askgrc to {edited}, and has changed in the file too. The file wins.")
        problem = self.table.problem(message.format(edited=quoted(was)), line.number, key, line.cells[key])
        self.remarks.conflicts.append(str(problem))

    def _says_the_same(self, column: Column, text: str, other: str) -> bool:
        if text == other:
            return True
        if not (text and other):
            return False
        if column.type.is_ordered:
            value = self.writer.parse(column, text, self.table.conventions.get(column.key, ""))
            return value is not None and value == self.writer.parse(column, other) and not text[0].isalpha()
        is_built_in = column.type is CHOICE and column.key_of(text) in column.built_in_values
        return is_built_in and column.key_of(text) == column.key_of(other)

    def _is_as_it_stands(self, record: Record, column: Column, text: str) -> bool:
        """An exported list shows the values in force. Reading them back must not freeze them."""
        key, typed = column.key, record.cells.get(column.key, "")
        if column.type.is_ordered and text:
            value = self.writer.parse(column, text, self.table.conventions.get(key, ""))
            if value != record.values.get(key):
                return False
            return self._says_the_same(column, text, typed) or (not typed and value is not None)
        if self._says_the_same(column, text, typed):
            return True
        if key == "reference":
            return text == record.reference or (not text and not self.table.is_strict)
        if key == self.list.roles.get("title"):
            return (not typed and text == record.title) or not text
        if key == "sensitivity" and text:
            is_phi = column.learn(text).meaning == "phi"
            is_inherited = record.is_phi and record.values.get(key) != "phi"
            return is_phi == record.is_phi and not (self.table.is_strict and is_inherited)
        if key == self.list.roles.get("owner") and record.owner_account_id:
            account = self.writer.owners.account(text)
            return account.pk == record.owner_account_id if account else False
        return column.is_link and self._links_the_same(record, column, text)

    def _links_the_same(self, record: Record, column: Column, text: str) -> bool:
        listing = self.writer.directory.targets(column)
        entries, unmatched = listing.resolve(text) if text else ([], [])
        now = [record.own_scope_id] if column.key == "scope" else self.writer.linked(record, column)
        seen = {pk for pk in now if pk in listing.by_id}
        is_the_scope_in_force = column.key == "scope" and entries and entries[0].pk == record.scope_id
        if is_the_scope_in_force and not self.table.is_strict:
            return True
        waiting = set(keys_in(record.values.get(column.key)))
        return waiting == set(map(column.key_of, unmatched)) and seen == {entry.pk for entry in entries}

    def _protects(self, record: Record, column: Column) -> bool:
        """Whether the stored value may be what keeps the record from some people."""
        if column.key == "sensitivity":
            return record.values.get("sensitivity") == "phi"
        return column.key == "scope" or column is self.list.parent

    def _link(self, line: Line, column: Column) -> None:
        unmatched = self.writer.link(line.record, column)
        if unmatched and column.target == "scopes" and column.declared:
            message = _("No one scope matches it. Create the scope first, or make it a column of its own.")
            self.refuse(line, column.key, message)
        elif unmatched and self.table.is_checked:
            message = _("No record in {kinds} has this reference.").format(kinds=column.linked.plural)
            self.refuse(line, column.key, message)
        for part in unmatched:
            self.remarks.kept[column][str(part)].append(line.number)

    def _remark_on_strays(self, line: Line, given: dict[str, str]) -> None:
        record = line.record
        for key in (key for key in given if key not in record.values and key in record.cells):
            column, text = self.list.columns[key], given[key]
            is_worth_telling = text and (column.type.is_ordered or not is_placeholder(text))
            if is_worth_telling and not column.is_link:
                self.remarks.kept[column][str(text)].append(line.number)
