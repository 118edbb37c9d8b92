"""Files into the register: all of them, or nothing. A preview takes the same path, short of the write."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePath
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from assistant.exchange import archive, manifest
from assistant.exchange.accounts import Accounts, Rehearsal
from assistant.exchange.choices import Choices
from assistant.exchange.copies import Copies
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
from assistant.register.erasure import may_erase
from assistant.register.lists import List
from assistant.register.models import Means, Person, Revision, Version, Write
from assistant.register.roles import EDIT_RECORDS, MANAGE_LISTS
from assistant.register.writing import Writer
from config import home

READING, CHECKING, WRITING = "reading", "checking", "writing"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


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
        past = path / archive.FILE
        return self.of_files(files, path.is_dir(), past if path.is_dir() and past.exists() else None)

    def of_files(self, files: Sequence[File], is_folder: bool = False, past: Path | None = None) -> Report:
        """`past` is the history that a folder carries. Raises Outdated."""
        person = self.person or machine_user()
        if not person.has_perm(EDIT_RECORDS):
            return Report(errors=[Problem(_("Your role may not import."))])
        try:
            sources = self._sources(files, is_folder)
            sources[0].past = past
            report = self._run(sources, person)
        except UnreadableFile as error:
            return Report(errors=[error.problem])
        if not report.errors:
            return report
        if any(source.frameworks for source in sources) and person.reach is not None:
            # The rest would tell of the requirements of a framework that is hidden.
            return Report(errors=report.errors[:1])
        errors = sorted(report.errors, key=lambda problem: (problem.file, problem.sheet, problem.row or 0))
        return replace(report, created=0, updated=0, unchanged=0, removed=0, changes=[], errors=errors)

    def _sources(self, files: Sequence[File], is_folder: bool) -> list["_Source"]:
        """One for each day, the oldest first."""
        choices, allowance = self.choices or Choices(), Allowance()
        by_day = defaultdict(list)
        for file in files:
            by_day[choices.day_of(file.name)].append(file)
        on_rows = partial(self.on_progress, READING)
        sources = [
            _Source(by_day[day], is_folder, choices, day, allowance, on_rows)
            for day in sorted(by_day, key=lambda day: day or date.max)
        ]
        for source in sources:
            source.others = {name for each in sources if each is not source for name in each.sheets}
        return sources

    def _run(self, sources: list["_Source"], person: Person) -> Report:
        """Checks before the transaction, so that progress shows and others wait only for the write."""
        revision, first = Revision.current() or NEVER_WRITTEN, sources[0]
        # Each copy must be written before the next can be checked.
        ahead = None if sources[1:] else self._planned_ahead(first, person)
        if ahead and (self.dry_run or ahead.mapper.report.errors):
            return ahead.mapper.report
        if not self.dry_run:
            self.on_progress(WRITING, 0, 0)
        with writers_turn():
            latest = Revision.current() or NEVER_WRITTEN
            if ahead and latest != revision:
                revision, ahead = latest, self._planned_ahead(first, person)
            with transaction.atomic():
                if lock_register() != revision or not ahead:
                    return self._write(sources, self._planned(first, person, Report()))
                if ahead.people:
                    ahead.people.perform(ahead.mapper.report)
                return self._write(sources, ahead.mapper)

    def _write(self, sources: list["_Source"], mapper: Mapper) -> Report:
        report, person = mapper.report, mapper.writer.person
        for earlier, source in pairwise(sources):
            if not report.errors:
                earlier.save(mapper)
                mapper = self._planned(source, person, report)
        if self.dry_run or report.errors:
            transaction.set_rollback(True)
            return replace(report, imports=[])
        if self.previewed not in (None, report.digest):
            raise Outdated(replace(report, imports=[]))
        if report.created + report.updated and any(source.sheets for source in sources):
            _stop_being_synthetic(report)
        sources[-1].save(mapper)
        self.on_written(report)
        return report

    def _planned_ahead(self, source: "_Source", person: Person) -> "_Ahead | None":
        """None if it can be planned only in the transaction."""
        mapper = source.mapped(person, Report())
        tables = [table for table in mapper.tables if table.kind == PEOPLE]
        people = Rehearsal(tables, mapper.writer) if tables else None
        if people and people.renames:
            return None
        self._plan_records(mapper, source.day)
        if people:
            people.check(mapper.report)
        return _Ahead(mapper, people)

    def _planned(self, source: "_Source", person: Person, report: Report) -> Mapper:
        mapper = source.mapped(person, report)
        accounts = Accounts([table for table in mapper.tables if table.kind == PEOPLE], person, report)
        mapper.writer.read_owners()
        self._plan_records(mapper, source.day)
        accounts.limit(mapper.writer.directory.of(mapper.writer.catalog["scopes"]))
        return mapper

    def _plan_records(self, mapper: Mapper, day: date | None) -> None:
        writer, report = mapper.writer, mapper.report
        tables = [table for table in mapper.tables if table.kind != PEOPLE]
        copies = Copies(writer, report, day, mapper.choices.missing == "remove")
        plan = Plan(copies, tables, partial(self.on_progress, CHECKING))
        for name, layout, table in mapper.outlines:
            list_ = writer.catalog.get(table.kind) if table else None
            report.sheets.append(outline(name, layout, table, list_, plan.doubts.get(id(table), [])))
            if table and list_:
                report.notes += notes_on(table, list_, report.sheets[-1])


class _Ahead(NamedTuple):
    """An import that was checked before its transaction."""

    mapper: Mapper
    people: Rehearsal | None


class _Source:
    """The files, read once. They are mapped anew if the register changes before they are written."""

    def __init__(
        self,
        files: Sequence[File],
        is_folder: bool,
        choices: Choices,
        day: date | None,
        allowance: Allowance,
        on_rows: Callable[[int, int], None],
    ):
        self.is_folder, self.choices, self.day = is_folder, choices, day
        self.label = ", ".join(file.name for file in files if file.name != manifest.FILE)
        self.files = files
        self.past: Path | None = None
        self.others: set[str] = set()
        """The files of other days that come with these."""
        self.manifest = next((file for file in files if is_folder and file.name == manifest.FILE), None)
        is_told = choices.every_sheet.kind not in ("", "frameworks", "requirements")
        self.frameworks = [f for f in files if is_framework_file(f.name) and not is_folder and not is_told]
        self.sheets: dict[str, list[Sheet]] = {
            file.name: read_sheets(file.name, file.content, allowance, on_rows)
            for file in files
            if file is not self.manifest and file not in self.frameworks
        }

    def save(self, mapper: Mapper) -> None:
        write = Write.by(mapper.writer.person, Means.IMPORT, label=self.label, as_of=self.day)
        if self.past and self.manifest:
            self._adopt(self.past, mapper, write)
        mapper.writer.save(write)
        mapper.report.imports += [write.pk] if write.pk else []

    def _adopt(self, past: Path, mapper: Mapper, write: Write) -> None:
        """No one may write into a history that has begun."""
        if may_erase(mapper.writer.person) and not Version.objects.exists():
            digests = {file.name: archive.digest(file.content) for file in self.files}
            archive.Adoption(past, mapper.writer, write).carry_out(digests)
        elif mapper.report.created:
            note = _(
                "The folder's history is left out. An administrator can import it into an empty register."
            )
            mapper.report.notes.append(note)

    def mapped(self, person: Person, report: Report) -> Mapper:
        ours = {
            name: chosen
            for name, chosen in self.choices.sheets.items()
            if name.partition("/")[0] not in self.others
        }
        mapper = Mapper(Writer(person), self.choices.model_copy(update={"sheets": ours}), report)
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
            is_one_of_several = len(self.sheets) + len(self.others) > 1
            mapper.add(sheets, is_one_of_several, stem if self.is_folder and stem in exchanged else None)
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
