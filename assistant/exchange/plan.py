"""All that an import would write, checked against the register without changing it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from uuid import UUID, uuid4

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from assistant.exchange.changes import Changes
from assistant.exchange.copies import Copies
from assistant.exchange.identity import Matcher
from assistant.exchange.lines import Doubt, Line, line_of
from assistant.exchange.link_finding import link_up
from assistant.exchange.references import give_references
from assistant.exchange.report import Remarks
from assistant.exchange.tables import Table, TextPool
from assistant.register.access import visible
from assistant.register.editing import MAX_KEY_LENGTH, ancestors
from assistant.register.lists import List
from assistant.register.models import Link, Record
from assistant.register.models.people import scope_parents
from assistant.register.storage import Stored
from assistant.register.writing import title_of

_ROWS_A_STEP = 2000
_UNUSED_CELLS = ("", "0", "0%", "-", "--", "#N/A", "#DIV/0!", "#VALUE!")


class Plan:
    def __init__(self, copies: Copies, tables: Sequence[Table], on_rows: Callable[[int, int], None]):
        writer, report = copies.writer, copies.report
        self.writer, self.report, self.copies, self.on_rows = writer, report, copies, on_rows
        self.reach = None if writer.person.reach is None else set(writer.person.reach)
        self.doubts: dict[int, list[Doubt]] = {}
        """By the id of a table."""
        self._done, self._total = 0, sum(len(table.rows) for table in tables)
        self._tables = Counter(table.kind for table in tables)
        self._claimed: set[UUID] = set()
        self._first: dict[tuple[str, str], Line] = {}
        lists = _targets_first([writer.catalog[table.kind] for table in tables])
        matched = [
            self._match(list_, table) for list_ in lists for table in tables if table.kind == list_.name
        ]
        for list_, table, lines, remarks in matched:
            self._change(list_, table, lines, remarks)
        self._check_what_was_told([line for _list, _table, lines, _remarks in matched for line in lines])
        is_an_export = all(table.is_an_export for table in tables)
        # Other people's records are linked only by someone who sees them all.
        if self.reach is None and not report.errors and not is_an_export:
            link_up(writer, lists)
        copies.settle(self._claimed)

    def _check_what_was_told(self, lines: list[Line]) -> None:
        """A flag holds for every sheet, so it is enough that one of them has the row and the record."""
        told = [line for line in lines if line.table.same.get(line.number)]
        found = {line.number for line in told if line.match}
        for line in (line for line in told if line.number not in found):
            message = _("No record that this row could be has this reference.")
            self.report.errors.append(
                line.table.problem(message, line.number, "", line.table.same[line.number])
            )

    def _match(self, list_: List, table: Table) -> tuple[List, Table, list[Line], Remarks]:
        """All rows get their records first, since they may link to one another in any order."""
        remarks, writer = Remarks(table), self.writer
        lines = list(self._lines(list_, table))
        stored = visible(writer.person, list_).defer("search_text").order_by("sort_key")
        if table.is_strict and len(lines) < _ROWS_A_STEP:
            stored = stored.filter(reference__in=[line.reference for line in lines])
        matcher = Matcher(list_, table, lines, self._unclaimed(stored))
        matcher.match()
        doubts = self.doubts.setdefault(id(table), [])
        table = self.copies.under_its_first_name(list_, table, matcher)
        leaving = self.copies.compare(list_, table, matcher, self._tables[list_.name] == 1)
        lines = [line for line in lines if line.match or self._is_a_new_record(list_, line, remarks)]
        # Ids in order fill their index page by page, which keeps a large write linear.
        ids = iter(sorted((uuid4() for line in lines if not line.match), key=attrgetter("int")))
        returning = self.copies.returning(list_, table, lines)
        for line in lines:
            line.record = line.match or Record(id=returning.get(line.number) or next(ids), list=list_.name)
            line.record.search_text = ""
        self.copies.note_if_first(list_, table, lines)
        self._claimed.update(line.record.pk for line in lines)
        doubts += [
            Doubt(
                line.number,
                title_of(list_, line.cells),
                line.doubt.reference,
                line.doubt.title,
                bool(line.match),
            )
            for line in lines
            if line.doubt and (line.match or line.doubt.pk not in self._claimed)
        ]
        give_references(writer, list_, lines, remarks, leaving)
        writer.read_links(line.record for line in lines)
        writer.directory.plan(list_, [_as_it_will_be(list_, line) for line in lines])
        return list_, table, lines, remarks

    def _unclaimed(self, stored: QuerySet[Record]) -> Iterator[Record]:
        pool = TextPool()
        for record in stored.iterator(_ROWS_A_STEP):
            if record.pk not in self._claimed:
                record.cells, record.values = pool.shared(record.cells), pool.shared(record.values)
                yield record

    def _lines(self, list_: List, table: Table) -> Iterator[Line]:
        # A short CSV row says nothing of its last columns, while a workbook's leaves them empty.
        missing = {} if table.delimiter else dict.fromkeys(table.header, "")
        for number, texts in table.rows:
            line = line_of(table, list_, number, missing | dict(zip(table.header, texts, strict=False)))
            if problem := self._problem_with_reference(list_, line):
                self.report.errors.append(table.problem(problem, number, "reference", line.reference))
            else:
                yield line

    def _problem_with_reference(self, list_: List, line: Line) -> str:
        if len(line.reference) > MAX_KEY_LENGTH:
            return _("It may have {limit} characters.").format(limit=MAX_KEY_LENGTH)
        if not line.table.is_strict:
            return ""
        if not line.reference:
            return _("It is needed.")
        first = self._first.setdefault((list_.name, line.reference), line)
        if first is not line:
            return _("Row {first} and row {second} both have it.").format(
                first=first.number, second=line.number
            )
        return ""

    def _is_a_new_record(self, list_: List, line: Line, remarks: Remarks) -> bool:
        """A template's unused row has at most a reference, and formulas that have nothing to work on."""
        table = line.table
        if table.is_checked and list_.kind and not line.cells.get("title"):
            self.report.errors.append(table.problem(_("It is needed."), line.number, "title"))
            return False
        others = [text for key, text in line.cells.items() if key != "reference"]
        is_unused = all(text in _UNUSED_CELLS or text.startswith("=") for text in others) and not line.title
        if is_unused and len(table.header) > 1 and not table.is_strict and (list_.kind or "" in others):
            remarks.add(_("Skipped as empty, row {rows}."), line.number)
            return False
        return True

    def _change(self, list_: List, table: Table, lines: list[Line], remarks: Remarks) -> None:
        changes, changed = Changes(self.writer, list_, table, self.report, remarks), []
        self.writer.directory.trusts_references = table.is_strict
        for line in lines:
            self._done += 1
            if self._done % _ROWS_A_STEP == 0:
                self.on_rows(self._done, self._total)
            record, errors = line.record, len(self.report.errors)
            scope_before = record.scope_id
            is_changed = changes.apply(line)
            self.report.count(record.is_new, is_changed)
            if is_changed:
                changed.append(line)
            elif record.pk in self.writer.records:
                self.writer.derive(record)
            is_unrefused = errors == len(self.report.errors)
            if is_changed and is_unrefused and not self._is_within_reach(record, scope_before):
                changes.refuse(line, "scope", _("You can write only within your own scopes."))
        self.writer.directory.plan(list_, [line.record for line in changed])
        if list_.name == "scopes":
            self._check_scopes(list_, changed, changes)
        if list_.name == "requirements":
            self._check_numbers(list_, changed, changes)
        remarks.tell(self.report)

    def _is_within_reach(self, record: Record, scope_before: UUID | None) -> bool:
        if self.reach is None or record.list == "scopes":
            return True
        return record.scope_id in self.reach and (record.is_new or scope_before in self.reach)

    def _check_scopes(self, scopes: List, lines: list[Line], changes: Changes) -> None:
        before, link = scope_parents(), scopes.columns["parent"]
        planned = (record for record in self.writer.records.values() if record.list == "scopes")
        parents = before | {r.pk: next(iter(self.writer.linked(r, link)), None) for r in planned}
        for line in lines:
            scope = line.record.pk
            above = ancestors(scope, parents)
            if scope in above:
                changes.refuse(line, "parent", _("A scope cannot be inside itself."))
            elif self.reach is not None:
                is_in_place = not line.record.is_new and before.get(scope) == parents[scope]
                if not is_in_place and not above & self.reach:
                    changes.refuse(line, "parent", _("You can write only within your own scopes."))
                self.reach.add(scope)

    def _check_numbers(self, requirements: List, lines: list[Line], changes: Changes) -> None:
        link, holders = requirements.columns["framework"], defaultdict(list)
        stored = Link.objects.filter(source__list="requirements", column="framework")
        number = Stored("source__cells", "number")
        for pk, framework, *held in stored.values_list("source", "target", number, "source__reference"):
            if pk not in self.writer.records:
                holders[framework, held[0]].append(held[1])
        for line in (line for line in lines if "number" in line.record.cells):
            for framework in self.writer.linked(line.record, link):
                others = holders[framework, line.record.cells["number"]]
                if others:
                    message = _("{reference} has this number in the same framework.")
                    changes.refuse(line, "number", message.format(reference=others[0]))
                others.append(line.record.reference)


def _as_it_will_be(list_: List, line: Line) -> Record:
    """Enough of it for a link to find it."""
    record = line.record
    if not record.is_new:
        return record
    scope = record.pk if list_.name == "scopes" else None
    title = line.cells.get(list_.roles.get("title", ""), "")
    return Record(id=record.pk, reference=record.reference, title=title, cells=line.cells, scope_id=scope)


def _targets_first(lists: list[List]) -> list[List]:
    """A record takes its scope from its parent, so scopes come first, and children last."""
    return sorted(dict.fromkeys(lists), key=lambda list_: (list_.name != "scopes", bool(list_.parent)))
