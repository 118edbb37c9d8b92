"""Files into the register: all of them, or nothing. A preview takes the same path, short of the write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from assistant.exchange import manifest
from assistant.exchange.accounts import Accounts
from assistant.exchange.choices import Choices
from assistant.exchange.frameworks.tables import framework_tables, is_framework_file
from assistant.exchange.limits import MAX_BYTES, Allowance, check_bytes
from assistant.exchange.mapping import Mapper
from assistant.exchange.outline import notes_on, outline
from assistant.exchange.plan import Plan
from assistant.exchange.reading import read_sheets
from assistant.exchange.report import Report
from assistant.exchange.tables import PEOPLE, Problem, Sheet, Table, UnreadableFile
from assistant.register.column_types import PROSE
from assistant.register.editing import NEVER_WRITTEN, lock_register, machine_user, writers_turn
from assistant.register.lists import List
from assistant.register.models import Person, Revision
from assistant.register.roles import EDIT_RECORDS, MANAGE_LISTS
from assistant.register.writing import Writer
from config import home

READING, CHECKING, WRITING = "reading", "checking", "writing"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


class Outdated(Exception):
    """The import would not write what its preview showed. `report` is a new preview."""

    def __init__(self, report: Report):
        self.report = report


@dataclass
class Import:
    person: Person | None = None
    choices: Choices | None = None
    dry_run: bool = False
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None
    on_written: Callable[[Report], None] = lambda report: None
    """It runs in the transaction, after the write."""
    previewed: str | None = None
    """The digest of the preview that the person saw."""

    def of_path(self, path: Path) -> Report:
        try:
            files = _files(path)
        except UnreadableFile as error:
            return Report(errors=[error.problem])
        except OSError as error:
            return Report(errors=[Problem(f"{error.strerror}.", str(error.filename or path))])
        return self.of_files(files, is_folder=path.is_dir())

    def of_files(self, files: Sequence[File], is_folder: bool = False) -> Report:
        """Raises Outdated."""
        person = self.person or machine_user()
        if not person.has_perm(EDIT_RECORDS):
            return Report(errors=[Problem(_("Your role may not import."))])
        try:
            source = _Source(files, is_folder, self.choices or Choices(), partial(self.on_progress, READING))
            report = self._run(source, person)
        except UnreadableFile as error:
            return Report(errors=[error.problem])
        if not report.errors:
            return report
        if source.frameworks and person.reach is not None:
            # The rest would tell of the requirements of a framework that is hidden.
            return Report(errors=report.errors[:1])
        errors = sorted(report.errors, key=lambda problem: (problem.file, problem.sheet, problem.row or 0))
        return replace(report, created=0, updated=0, unchanged=0, changes=[], errors=errors)

    def _run(self, source: "_Source", person: Person) -> Report:
        """Checks before the transaction, so that progress shows and others wait only for the write."""
        revision = Revision.current() or NEVER_WRITTEN
        mapper = source.mapped(person)
        has_people = any(table.kind == PEOPLE for table in mapper.tables)
        if not has_people:
            self._plan(mapper)
            if self.dry_run or mapper.report.errors:
                return mapper.report
        if not self.dry_run:
            self.on_progress(WRITING, 0, 0)
        with writers_turn():
            latest = Revision.current() or NEVER_WRITTEN
            if latest != revision and not has_people:
                revision, mapper = latest, source.mapped(person)
                self._plan(mapper)
            with transaction.atomic():
                if lock_register() != revision or has_people:
                    mapper = source.mapped(person)
                    self._plan(mapper)
                report = mapper.report
                if self.dry_run or report.errors:
                    transaction.set_rollback(True)
                    return report
                if self.previewed not in (None, report.digest):
                    raise Outdated(report)
                if report.created + report.updated and source.sheets:
                    _stop_being_synthetic(report)
                mapper.writer.save()
                self.on_written(report)
        return report

    def _plan(self, mapper: Mapper) -> None:
        writer, report = mapper.writer, mapper.report
        people = [table for table in mapper.tables if table.kind == PEOPLE]
        accounts = Accounts(people, writer.person, report)
        writer.read_owners()
        tables = [table for table in mapper.tables if table.kind != PEOPLE]
        plan = Plan(writer, tables, report, partial(self.on_progress, CHECKING))
        accounts.limit(writer.directory.of(writer.catalog["scopes"]))
        for name, layout, table in mapper.outlines:
            list_ = writer.catalog.get(table.kind) if table else None
            report.sheets.append(outline(name, layout, table, list_, plan.doubts.get(id(table), [])))
            if table and list_:
                report.notes += notes_on(table, list_, report.sheets[-1])


class _Source:
    """The files, read once. They are mapped anew if the register changes before they are written."""

    def __init__(
        self, files: Sequence[File], is_folder: bool, choices: Choices, on_rows: Callable[[int, int], None]
    ):
        self.is_folder, self.choices = is_folder, choices
        self.manifest = next((file for file in files if is_folder and file.name == manifest.FILE), None)
        is_told = choices.every_sheet.kind not in ("", "frameworks", "requirements")
        self.frameworks = [f for f in files if is_framework_file(f.name) and not is_folder and not is_told]
        allowance = Allowance()
        self.sheets: dict[str, list[Sheet]] = {
            file.name: read_sheets(file.name, file.content, allowance, on_rows)
            for file in files
            if file is not self.manifest and file not in self.frameworks
        }

    def mapped(self, person: Person) -> Mapper:
        mapper = Mapper(Writer(person), self.choices, Report())
        catalog = mapper.writer.catalog
        if self.manifest:
            manifest.adopt(catalog, self.manifest.content, person.has_perm(MANAGE_LISTS))
            mapper.has_manifest = True
        for file in self.frameworks:
            for table in framework_tables(file.name, file.content):
                mapper.tables.append(_with_keys(table, catalog[table.kind]))
                mapper.report.notes += table.notes
        exchanged = {PEOPLE, *(name for name, list_ in catalog.items() if list_.kind or self.manifest)}
        for name, sheets in self.sheets.items():
            stem = PurePath(name).stem.lower()
            mapper.add(sheets, len(self.sheets) > 1, stem if self.is_folder and stem in exchanged else None)
        mapper.check_choices()
        return mapper


def _with_keys(table: Table, list_: List) -> Table:
    """A framework's translations are columns of their own."""
    columns = [
        list_.columns.get(heading)
        or next(list_.column_headed(heading), None)
        or list_.add_column(heading, PROSE)
        for heading in table.header
    ]
    return replace(table, header=[column.key for column in columns])


def demo_warning() -> str | None:
    if not home.is_demo(settings.HOME):
        return None
    return _(
        "This home is the demo. Once your own records are in it, the AI policy treats all of it as real "
        "data. Give a real register a home of its own (ASKGRC_HOME)."
    )


def _stop_being_synthetic(report: Report) -> None:
    if warning := demo_warning():
        home.save_settings(settings.HOME, {"ai": {"data_class": "phi"}})
        report.notes.append(warning)


def _files(path: Path) -> list[File]:
    paths = [path]
    if path.is_dir():
        # The likes of ~$risks.xlsx and ._risks.csv are what Office and macOS leave beside a file.
        listed = (file for file in sorted(path.iterdir()) if not file.name.startswith(("~$", ".")))
        if not (paths := [file for file in listed if file.suffix.lower() in _TABLE_SUFFIXES]):
            raise UnreadableFile(str(path), _("This folder holds no CSV file."))
        paths += [file for file in [path / manifest.FILE] if file.exists()]
    check_bytes(path.name, sum(file.stat().st_size for file in paths))
    files = []
    for file in paths:
        with file.open("rb") as stream:
            files.append(File(file.name, stream.read(MAX_BYTES + 1)))
        check_bytes(file.name, len(files[-1].content))  # A pipe has no size.
    return files
