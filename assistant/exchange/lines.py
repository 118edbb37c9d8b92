"""Which record each row of a table is about."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from assistant.exchange.cells import Cells
from assistant.exchange.directory import Directory
from assistant.exchange.limits import MAX_KEY_LENGTH
from assistant.exchange.naming import reference_from, title_from
from assistant.exchange.report import Remarks, Report
from assistant.exchange.tables import Table, Uncomputed
from assistant.register.kinds import KINDS
from assistant.register.models import Requirement


class Source:
    """A table while it is being imported."""

    def __init__(self, table: Table, report: Report):
        self.table, self.report = table, report
        self.kind = KINDS[table.kind]
        self.positions = {name: position for position, name in enumerate(table.header)}
        self.remarks = Remarks(table)
        self.cells = Cells(table)
        report.errors += self.cells.problems
        report.notes += self.cells.notes


@dataclass(slots=True)
class Line:
    source: Source
    number: int
    texts: Sequence[str]
    reference: str = ""
    record: Any = None

    def text(self, column: str) -> str:
        position = self.source.positions.get(column, len(self.texts))
        return self.texts[position] if position < len(self.texts) else ""

    def given(self) -> dict[str, str]:
        """A short CSV row says nothing of its last columns, while a workbook's leaves them empty."""
        header = self.source.table.header
        missing = {} if self.source.table.delimiter else dict.fromkeys(header, "")
        return missing | dict(zip(header, self.texts, strict=False))

    def refuse(self, column: str, message: str) -> None:
        problem = self.source.table.problem(message, self.number, column, self.text(column))
        self.source.report.errors.append(problem)

    def check_cells(self) -> None:
        """For a row that goes no further, so that one report has all of a file's errors."""
        for column in self.source.cells.readings:
            if error := self.source.cells.read(column, self.text(column.name)).error:
                self.refuse(column.name, error)

    def remark(self, message: str, column: str = "") -> None:
        self.source.remarks.add(message, self.number, column)

    def place(self, seen_from: "Line") -> str:
        """Its row, and its sheet if that is another."""
        table = self.source.table
        other = "" if self.source is seen_from.source else f" ({table.sheet or table.file})"
        return f"{self.number}{other}"


class Identifier:
    """Gives the rows of one kind their references, and refuses those that share one."""

    def __init__(self, directory: Directory):
        self.directory = directory
        self._uses: Counter[str] = Counter()
        self._first: dict[str, Line] = {}
        self._derived = _("No reference, so one was derived from the title, row {rows}.")

    def lines(self, source: Source) -> Iterator[Line]:
        for number, texts in source.table.rows:
            line, errors = Line(source, number, texts), len(source.report.errors)
            if not self._is_readable(line):
                continue
            if self._identify(line):
                yield line
            elif len(source.report.errors) > errors:
                line.check_cells()

    def _identify(self, line: Line) -> bool:
        line.reference = line.text("reference") or self._derive(line)
        if not line.reference:
            return False
        if (first := self._first.setdefault(line.reference, line)) is not line:
            column = "reference" if line.text("reference") else "number"
            rows = {"first": first.place(line), "second": line.number}
            line.refuse(column, _("Row {first} and row {second} both have it.").format(**rows))
        return first is line

    def _is_readable(self, line: Line) -> bool:
        errors = len(line.source.report.errors)
        if Uncomputed in map(type, line.texts):
            for name in (name for name, text in line.given().items() if isinstance(text, Uncomputed)):
                line.refuse(
                    name, _("This formula has no saved result. Open the workbook, and save it again.")
                )
        for name in ("reference", "number"):
            if name in line.source.kind.columns and len(line.text(name)) > MAX_KEY_LENGTH:
                line.refuse(name, _("It may have {limit} characters.").format(limit=MAX_KEY_LENGTH))
        return errors == len(line.source.report.errors)

    def _derive(self, line: Line) -> str:
        kind = line.source.kind
        if line.source.table.is_strict:
            line.refuse("reference", _("It is needed."))
            return ""
        if kind.name == "requirements" and (reference := self._of_requirement(line)):
            return reference
        if not (title := title_of(line)):
            if is_blank(line):
                line.remark(_("Skipped as empty, row {rows}."))
            else:
                line.refuse("title", _("A row needs a reference, a title or a description."))
            return ""
        context = ("scope", kind.parent, "number", "date")
        identity = [title, *(line.text(name) for name in context if name in kind.columns)]
        reference = reference_from(kind, identity)
        if self._limits and not self.directory[kind].with_reference(reference):
            # Else a clash would tell this person the title of a record that is hidden from them.
            reference = reference_from(kind, identity + self._limits)
        line.remark(self._derived)
        self._uses[reference] += 1
        if self._uses[reference] == 1:
            return reference
        line.remark(_("Same title as an earlier row, and told apart only by their order, row {rows}."))
        return f"{reference}-{self._uses[reference]}"

    def _of_requirement(self, line: Line) -> str:
        framework = self.directory[KINDS["frameworks"]].find(line.text("framework"))
        if not framework or not (number := line.text("number")):
            return ""
        return self._numbered.get((framework.pk, number), f"{framework.reference}:{number}")

    @cached_property
    def _numbered(self) -> dict[tuple[Any, str], str]:
        stored = Requirement.objects.values_list("framework_id", "number", "reference")
        return {(framework, number): reference for framework, number, reference in stored}

    @cached_property
    def _limits(self) -> list[str]:
        person = self.directory.person
        return [] if person.reach is None else sorted(str(scope.pk) for scope in person.scopes.all())


def title_of(line: Line) -> str:
    if title := line.text("title") or title_from(line.text("description")):
        return str(title)
    parts = {"measurements": ("indicator", "date"), "requirements": ("number",)}.get(
        line.source.kind.name, ()
    )
    return ", ".join(filter(None, map(line.text, parts)))


def is_blank(line: Line) -> bool:
    """A template's unused row: at most a reference, and formulas that have nothing to work on."""
    texts = (
        text for name, text in zip(line.source.table.header, line.texts, strict=False) if name != "reference"
    )
    return all(text in ("", "0", "0%", "-", "--", "#N/A", "#DIV/0!", "#VALUE!") for text in texts)
