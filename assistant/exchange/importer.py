"""Files into the register: all of them, or nothing. A preview takes the same path, short of the write."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from assistant.exchange.accounts import Accounts
from assistant.exchange.choices import Choices
from assistant.exchange.frameworks.tables import framework_tables, is_framework_file
from assistant.exchange.limits import MAX_BYTES, Allowance, check_bytes
from assistant.exchange.mapping import Mapper
from assistant.exchange.plan import Plan
from assistant.exchange.reading import read_sheets
from assistant.exchange.report import Report
from assistant.exchange.tables import PEOPLE, Problem, Table, UnreadableFile
from assistant.register.editing import NEVER_WRITTEN, lock_register, machine_user
from assistant.register.kinds import KINDS
from assistant.register.models import Person, Revision
from assistant.register.roles import EDIT_RECORDS
from config import home

READING, CHECKING, WRITING = "reading", "checking", "writing"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


class Import:
    """`on_written` runs in the transaction, after the write."""

    def __init__(
        self,
        person: Person | None = None,
        choices: Choices | None = None,
        dry_run: bool = False,
        on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
        on_written: Callable[[Report], None] = lambda report: None,
    ):
        self.person = person or machine_user()
        self.dry_run, self.on_progress, self.on_written = dry_run, on_progress, on_written
        self.mapper = Mapper(self.person, choices or Choices(), Report())

    def of_path(self, path: Path) -> Report:
        try:
            files = _files(path)
        except UnreadableFile as error:
            return Report(errors=[error.problem])
        except OSError as error:
            return Report(errors=[Problem(f"{error.strerror}.", str(error.filename or path))])
        return self.of_files(files, is_folder=path.is_dir())

    def of_files(self, files: Sequence[File], is_folder: bool = False) -> Report:
        if not self.person.has_perm(EDIT_RECORDS):
            return Report(errors=[Problem(_("Your role may not import."))])
        is_framework = not is_folder and is_framework_file(files[0].name) and not self._is_told_a_kind()
        revision = Revision.current() or NEVER_WRITTEN
        try:
            tables = (
                framework_tables(files[0].name, files[0].content)
                if is_framework
                else self._read(files, is_folder)
            )
        except UnreadableFile as error:
            return Report(errors=[error.problem])
        self.mapper.report.notes += [note for table in tables for note in table.notes]
        report = self._run(tables, revision, is_public=is_framework)
        if not report.errors:
            return report
        if is_framework and self.person.reach is not None:
            # The rest would tell of the requirements of a framework that is hidden.
            return Report(errors=report.errors[:1])
        errors = sorted(report.errors, key=lambda problem: (problem.file, problem.sheet, problem.row or 0))
        return replace(report, created=0, updated=0, unchanged=0, errors=errors)

    def _is_told_a_kind(self) -> bool:
        return self.mapper.choices.every_sheet.kind not in ("", "frameworks", "requirements")

    def _read(self, files: Sequence[File], is_folder: bool) -> list[Table]:
        allowance = Allowance()
        for file in files:
            kind = PurePath(file.name).stem.lower() if is_folder else None
            if is_folder and kind not in (*KINDS, PEOPLE):
                message = _("A folder's files are named for their kind: {kinds}. Import this one alone.")
                raise UnreadableFile(file.name, message.format(kinds=", ".join([*KINDS, PEOPLE])))
            self.mapper.add(
                read_sheets(file.name, file.content, allowance, partial(self.on_progress, READING)), kind
            )
        self.mapper.check_choices()
        return self.mapper.tables

    def _run(self, tables: list[Table], revision: object, is_public: bool) -> Report:
        """Checks before the transaction, so that progress shows and others wait only for the write."""
        people = [table for table in tables if table.kind == PEOPLE]
        plan = None if people else self._plan(tables, deepcopy(self.mapper.report))
        if plan and (self.dry_run or plan.report.errors):
            return plan.report
        if not self.dry_run:
            self.on_progress(WRITING, 0, 0)
        with transaction.atomic():
            if lock_register() != revision or not plan:
                report = self.mapper.report
                accounts = Accounts(people, self.person, report)
                plan = self._plan(tables, report)
                accounts.limit(plan.directory[KINDS["scopes"]])
            if self.dry_run or plan.report.errors:
                transaction.set_rollback(True)
            else:
                if plan.report.created + plan.report.updated and not is_public:
                    _stop_being_synthetic(plan.report)
                plan.write()
                self.mapper.remember()
                self.on_written(plan.report)
        return plan.report

    def _plan(self, tables: list[Table], report: Report) -> Plan:
        return Plan(tables, self.person, report, partial(self.on_progress, CHECKING))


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
    check_bytes(path.name, sum(file.stat().st_size for file in paths))
    files = []
    for file in paths:
        with file.open("rb") as stream:
            files.append(File(file.name, stream.read(MAX_BYTES + 1)))
        check_bytes(file.name, len(files[-1].content))  # A pipe has no size.
    return files
