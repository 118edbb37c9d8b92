"""All that an import would write, checked against the register without changing it."""

from collections.abc import Callable, Iterable, Sequence
from graphlib import TopologicalSorter
from operator import attrgetter
from typing import Any
from uuid import uuid4

from django.utils.translation import gettext as _

from assistant.exchange.changes import Changes
from assistant.exchange.directory import Directory
from assistant.exchange.lines import Identifier, Line, Source, is_blank, title_of
from assistant.exchange.report import Report
from assistant.exchange.tables import Table
from assistant.register.editing import ancestors, scope_parents
from assistant.register.kinds import KINDS, Kind, Type
from assistant.register.models import Person, Record, Requirement, Revision

_BATCH = 1000
_ROWS_A_STEP = 2000


class Plan:
    def __init__(
        self, tables: Sequence[Table], person: Person, report: Report, on_rows: Callable[[int, int], None]
    ):
        self.report, self.on_rows = report, on_rows
        self.reach = None if person.reach is None else set(person.reach)
        self.directory = Directory(person)
        self.changes = Changes(self.directory)
        self.writes: dict[Kind, list[Line]] = {}
        self._done, self._total = 0, sum(len(table.rows) for table in tables)
        for kind in _targets_first():
            if sources := [Source(table, report) for table in tables if table.kind == kind.name]:
                self._plan(kind, sources)

    def write(self) -> None:
        for kind, lines in self.writes.items():
            new = [line.record for line in lines if line.record._state.adding]
            stored = [line.record for line in lines if not line.record._state.adding]
            if kind.model is Requirement:
                # Two requirements may swap numbers, and the database checks row by row.
                for start in range(0, len(stored), _BATCH):
                    ids = [record.pk for record in stored[start : start + _BATCH]]
                    Requirement.objects.filter(pk__in=ids).update(number="")
            fields = [*kind.columns, "owner_account", "extra", *Record.DERIVED]
            kind.model.objects.bulk_create(
                stored, _BATCH, update_conflicts=True, unique_fields=["id"], update_fields=fields
            )
            kind.model.objects.bulk_create(new, _BATCH)
        if kinds := [kind for kind, lines in self.writes.items() if lines]:
            Revision.advance(*kinds)

    def _plan(self, kind: Kind, sources: list[Source]) -> None:
        identifier, listing = Identifier(self.directory), self.directory[kind]
        lines = self._with_records(kind, [line for source in sources for line in identifier.lines(source)])
        if kind.name == "scopes":  # They link to one another, in any order.
            for line in lines:
                listing.plan(
                    kind.model(
                        pk=line.record.pk, reference=line.reference, title=title_of(line) or line.record.title
                    ),
                    line.record.pk,
                )
            listing.refresh()
        parents_before = scope_parents() if kind.name == "scopes" else {}

        self.writes[kind] = [line for line in lines if self._change(line)]
        if kind.name == "scopes":
            self._check_scopes(self.writes[kind], parents_before)
        if kind.name == "requirements":
            self._check_numbers(self.writes[kind])
        listing.refresh()
        for source in sources:
            source.remarks.tell(self.report)

    def _with_records(self, kind: Kind, lines: list[Line]) -> list[Line]:
        stored: dict[str, Any] = {}
        for start in range(0, len(lines), _BATCH):
            references = [str(line.reference) for line in lines[start : start + _BATCH]]
            stored |= {r.reference: r for r in kind.model.objects.filter(reference__in=references).order_by()}
        # Ids in order fill their index page by page, which keeps a large write linear.
        ids = iter(sorted((uuid4() for _line in range(len(lines) - len(stored))), key=attrgetter("int")))
        for line in lines:
            if record := stored.get(line.reference):
                if self.reach is None or record.pk in self.directory[kind].by_id:
                    line.record = record
                else:
                    line.refuse("reference", _("This reference cannot be used from your scopes."))
            elif not line.source.table.is_strict and len(line.source.positions) > 1 and is_blank(line):
                line.remark(_("Skipped as empty, row {rows}."))
            else:
                line.record = kind.model(id=next(ids), reference=str(line.reference))
        return [line for line in lines if line.record]

    def _change(self, line: Line) -> bool:
        self._done += 1
        if self._done % _ROWS_A_STEP == 0:
            self.on_rows(self._done, self._total)
        record, listing = line.record, self.directory[line.source.kind]
        is_new, errors = record._state.adding, len(self.report.errors)
        is_changed = self.changes.apply(line) or is_new
        self.report.count(is_new, is_changed)
        if not is_changed:
            return False
        record.derive()
        parent = self.changes.parent(record)
        scope = record.pk if record.kind.name == "scopes" else parent.scope if parent else record.scope_id
        if self.reach is not None and errors == len(self.report.errors):
            scopes = {scope} if is_new else {scope, listing.by_id[record.pk].scope}
            if record.kind.name != "scopes" and not scopes <= self.reach:
                line.refuse("scope", _("You can write only within your own scopes."))
        listing.plan(record, scope)
        return True

    def _check_scopes(self, lines: list[Line], before: dict[Any, Any]) -> None:
        parents = before | {line.record.pk: line.record.parent_id for line in lines}
        for line in lines:
            scope = line.record.pk
            above = ancestors(scope, parents)
            if scope in above:
                line.refuse("parent", _("A scope cannot be inside itself."))
            elif self.reach is not None:
                is_in_place = scope in before and before[scope] == parents[scope]
                if not is_in_place and not above & self.reach:
                    line.refuse("parent", _("You can write only within your own scopes."))
                self.reach.add(scope)

    def _check_numbers(self, lines: list[Line]) -> None:
        lines = [line for line in lines if line.record.framework_id and line.record.number]
        written = {line.record.pk for line in self.writes[KINDS["requirements"]]}
        stored = Requirement.objects.filter(framework__in={line.record.framework_id for line in lines})
        holders = {
            (framework, number): reference
            for pk, framework, number, reference in stored.values_list(
                "pk", "framework", "number", "reference"
            )
            if pk not in written
        }
        for line in lines:
            holder = holders.setdefault((line.record.framework_id, line.record.number), line.reference)
            if holder != line.reference:
                line.refuse(
                    "number", _("{reference} has this number in the same framework.").format(reference=holder)
                )


def _targets_first() -> Iterable[Kind]:
    links = {kind: {link.target for link in kind.columns_of(Type.LINK)} for kind in KINDS.values()}
    return TopologicalSorter(
        {kind: [t for t in KINDS.values() if t in links[kind] - {kind}] for kind in links}
    ).static_order()
