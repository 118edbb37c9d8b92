"""The statement of applicability."""

from collections import defaultdict

from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.names import Names
from assistant.query.run import run
from assistant.query.selection import Selection
from assistant.register.access import catalog_of, may_read
from assistant.register.display import Cell, Row
from assistant.register.formats import format_day
from assistant.register.lists import Column
from assistant.register.meanings import is_placeholder
from assistant.register.models import Person
from assistant.register.text import natural_key
from assistant.reports.blocks import Entry, Front, Table
from assistant.reports.compliance import rate_definition, rate_in_words
from assistant.reports.exhibits import entry, titled
from assistant.reports.orders import SoaOrder
from assistant.reports.reader import Reader, one_record, scopes_of
from assistant.tools.applicability import answer_in, flag_of, headed
from assistant.tools.compliance import compliance_rate

Counts = list[tuple[str, int | str]]
NO_FRAMEWORK = tree.Empty("framework")


class Statement:
    """Raises Denied or NotUnderstood."""

    def __init__(self, person: Person, order: SoaOrder):
        self.person, self.reader = person, Reader(person)
        self.list, name = self.reader.lists["requirements"], order.framework
        is_only_typed = name in typed_frameworks(person)
        self.framework = one_record(person, "frameworks", name) if name and not is_only_typed else None
        self.title = self.framework.shown_title if self.framework else name
        self.where = (
            tree.Among("framework", (self.framework.reference if self.framework else name,))
            if name
            else NO_FRAMEWORK
        )
        self.selection = self.reader.unchecked(self.list, self.where)
        if not self.selection.tally.count:
            if self.framework:
                raise NotUnderstood(_("This framework has no requirement that you can see."))
            raise NotUnderstood(_("Name a framework: you see no requirement that is in none."))
        self.flag = flag_of(self.list)
        self.reasons, self.proofs = headed(self.list, "justification"), headed(self.list, "evidence")
        self.status, self.owner = self.list.columns["status"], self.list.role("owner")
        self.rows = sorted(
            self.reader.rows(self.selection, self.list.shown), key=lambda row: natural_key(_number(row))
        )

    def front(self) -> Front:
        framework = self.framework
        facts = [
            *(
                [(_("Version"), framework.cells["version"])]
                if framework and "version" in framework.cells
                else []
            ),
            (_("Scope"), scopes_of(self.person)),
            (_("Figures as of"), format_day(timezone.localdate(), "long")),
            (_("Prepared by"), self.person.name),
            *self.reader.warnings(),
        ]
        return Front(
            str(SoaOrder.title),
            self.title,
            self.person.name,
            facts,
        )

    def counts(self) -> dict[str, Counts]:
        """By heading."""
        verdicts = [self._applies(row).text for row in self.rows]
        labels = {_("Yes"): _("Applicable"), _("No"): _("Excluded"), _("To confirm"): _("To confirm")}
        whole: Counts = [(_("In all"), self.selection.tally.count)]
        whole += [(label, verdicts.count(text)) for text, label in labels.items() if text in verdicts]
        whole += [
            (_("With a justification"), sum(bool(_joined(row, self.reasons)) for row in self.rows)),
            (_("With evidence"), sum(bool(_joined(row, self.proofs)) for row in self.rows)),
        ]
        found = {_("Requirements"): whole}
        if any(self.status.key in row.record.values for row in self.rows):
            by, rate = (tree.Field(self.status.key),), (compliance_rate(self.list),)
            result = run(Selection(self.person, tree.Query(self.list.name, self.where, by, rate)), 0)
            statuses: Counts = [(group.label, group.count) for group in result.groups]
            found[self.status.label] = [*statuses, (_("Compliance rate"), rate_in_words(result.figures[0]))]
        return found

    def notes(self) -> list[str]:
        if not self.flag:
            return [_("A requirement applies unless its status is not applicable."), rate_definition()]
        note = _("Whether a requirement applies is read from “{column}”, or else from its status.")
        doubt = _("It is to confirm if that cell is unclear, or is yes beside a status of not applicable.")
        return [f"{note.format(column=self.flag.label)} {doubt}", rate_definition()]

    def table(self) -> Table:
        plans = self._plans()
        has_references = not all(row.record.reference.endswith(_number(row)) for row in self.rows)
        header = [
            self.list.columns["number"].built_in_names()[0],
            _("Requirement"),
            _("Applies"),
            _("Justification"),
            _("Status"),
            _("Owner"),
        ]
        rows = [
            [
                Entry(_number(row)),
                Entry(row.record.shown_title),
                self._applies(row),
                Entry(_joined(row, self.reasons)),
                entry(_cell(row, self.status)),
                Entry(_cell(row, self.owner).text if self.owner else ""),
                Entry(_joined(row, self.proofs)),
                *([] if plans is None else [Entry("\n".join(plans[row.record.reference]))]),
                *([Entry(row.record.reference)] if has_references else []),
            ]
            for row in self.rows
        ]
        header += [_("Evidence"), *([] if plans is None else [_("Action plans")])]
        header += [_("Ref.")] if has_references else []
        return Table(_("Requirements"), header, rows)

    def _applies(self, row: Row) -> Entry:
        value = self.status.values.get(row.record.values.get(self.status.key))
        is_excluded = bool(value and value.meaning == "not_applicable")
        said = _cell(row, self.flag).text if self.flag else ""
        answer = answer_in(said) if said else "no" if is_excluded else "yes"
        if answer is None or (answer == "yes" and is_excluded):
            return Entry(_("To confirm"), "warn")
        return Entry(_("Yes") if answer == "yes" else _("No"))

    def _plans(self) -> dict[str, list[str]] | None:
        """By requirement, through any link between the two lists. None for someone who reads no plans."""
        plans = self.reader.lists["action_plans"]
        if not may_read(self.person, plans):
            return None
        links = [link for link in self.list.incoming if link.of is plans]
        told = [column for column in map(plans.role, ("status", "due")) if column]
        selection = self.reader.unchecked(plans)
        named_by = defaultdict(list)
        for row in self.rows:
            for plan in (p for cell in row.cells if cell.column.target == plans.name for p in cell.linked):
                named_by[plan.reference].append(row.record.reference)
        found = defaultdict(list)
        for row in self.reader.rows(selection, [*told, *links]):
            details = ", ".join(entry(cell).text for cell in row.cells[: len(told)] if cell.text)
            text = f"{row.record.reference} {row.record.shown_title}" + (f" ({details})" if details else "")
            named = [each.reference for cell in row.cells[len(told) :] for each in cell.linked]
            for reference in dict.fromkeys([*named, *named_by[row.record.reference]]):
                found[reference].append(text)
        return found


def typed_frameworks(person: Person) -> list[str]:
    """Those that a sheet of requirements names, and that have no record."""
    column, names = catalog_of(person)["requirements"].columns["framework"], Names(person)
    typed = [value.text for value in names.values(column) if names.is_held(column, value)]
    return [
        text
        for text in typed
        if may_read(person, column.of) and not names.records(column.linked, text).exists()
    ]


def _number(row: Row) -> str:
    return row.record.cells.get("number") or row.record.reference


def _cell(row: Row, column: Column) -> Cell:
    return next(cell for cell in row.cells if cell.column is column)


def _joined(row: Row, columns: list[Column]) -> str:
    cells = [cell for cell in row.cells if cell.column in columns and not is_placeholder(cell.text)]
    is_plain = len(cells) == 1 and not (cells[0].column.type.is_ordered or cells[0].column.is_flag)
    return "\n".join(cell.text if is_plain else titled(cell.column.label, cell.text) for cell in cells)
