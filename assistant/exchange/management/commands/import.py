import json
import shlex
from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from assistant import command
from assistant.exchange.choices import NEW_LIST, SKIP, Choices, SheetChoices
from assistant.exchange.importer import Import
from assistant.exchange.report import Report
from assistant.exchange.tables import PEOPLE, Problem, quoted
from assistant.register import catalog, dates, numbers
from assistant.register.editing import machine_user
from assistant.register.models import Person
from assistant.register.restoring import NotRestored
from assistant.register.undoing import undo

_FLAGS = {
    "dates": f"Add --dates {dates.DAY_FIRST} or --dates {dates.MONTH_FIRST}.",
    "decimal": f"Add --decimal {numbers.POINT} or --decimal {numbers.COMMA}.",
}


def _pair(text: str) -> tuple[str, str]:
    left, equals, right = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"'{text}' has no =")
    return left.strip(), right.strip()


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ArgumentTypeError(f"'{text}' is not a day, such as 2027-03-31") from None


class Command(command.Command):
    help = "Import a spreadsheet, a framework file, or a folder in the exchange format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("path", type=Path, nargs="?")
        what.add_argument("--undo", type=int, metavar="ID", help="undo the import that has this number")
        parser.add_argument("--kind", default="", help="the kind, or the existing list, that the file holds")
        parser.add_argument(
            "--list", default="", dest="title", metavar="NAME", help="make it an own list so named"
        )
        parser.add_argument(
            "--as-of", type=_day, metavar="DAY", help="the file is the whole sheet as it stood on this day"
        )
        parser.add_argument(
            "--missing",
            choices=["keep", "remove"],
            help="for the records that an earlier version of the file had",
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="show the mapping and counts; write nothing"
        )
        parser.add_argument("--json", action="store_true", dest="as_json", help="print the report as JSON")
        for flag, form, purpose in (
            ("--map", "HEADING=COLUMN", "match a heading; with no column, make it one of its own"),
            ("--type", "HEADING=TYPE", "give a column of its own this type"),
            ("--same", "ROW=REFERENCE", "say which record a row is about; with none, it is a new one"),
            (
                "--value",
                "COLUMN:TEXT=VALUE",
                "say what a text means, or that it is open or finished; with no value, keep it as typed",
            ),
            ("--sheet", "NAME=KIND", f"say what a workbook's sheet holds, or {SKIP} it"),
        ):
            parser.add_argument(flag, type=_pair, action="append", default=[], metavar=form, help=purpose)
        orders, marks = [dates.DAY_FIRST, dates.MONTH_FIRST], [numbers.POINT, numbers.COMMA]
        parser.add_argument("--dates", choices=orders, default="", help="how to read 01/02/2027")
        parser.add_argument("--decimal", choices=marks, default="", help="how to read 1,234")
        parser.add_argument("--as", dest="username", metavar="USER", help="import with this user's rights")

    def handle(self, path: Path, dry_run: bool, as_json: bool, username: str | None, **options: Any) -> None:
        person = command.active_person(username) if username else None
        if options["undo"] is not None:
            self._undo(person or machine_user(), options["undo"], dry_run, as_json)
            return
        report = Import(person, _choices(path, options), dry_run).of_path(path)
        if as_json:
            self.stdout.write(json.dumps(asdict(report), ensure_ascii=False))
        else:
            mapping = _mapping(report) if dry_run or not path.is_dir() else []
            for line in [*mapping, *(_changes(report) if dry_run else []), *report.notes]:
                self.tell(command.printable(line))
        if report.errors:
            errors = [f"{error} {_advice(error, report)}".strip() for error in report.errors]
            raise CommandError(command.printable("\n".join(["Nothing was imported.", *errors])))
        if not as_json:
            if dry_run:
                self.tell("This is a dry run: nothing was written.")
            self._tell_what_next(report)
            removed = f", {report.removed} removed" if report.removed else ""
            self.stdout.write(
                f"{report.created} created, {report.updated} updated, {report.unchanged} unchanged{removed}"
            )

    def _tell_what_next(self, report: Report) -> None:
        if report.missing and not report.removed:
            self.tell("To remove the records that the file no longer has, add --missing remove.")
        for number in report.imports:
            self.tell(f"To undo this import: askgrc import --undo {number}")

    def _undo(self, person: Person, number: int, dry_run: bool, as_json: bool) -> None:
        try:
            undone = undo(person, number, dry_run)
        except NotRestored as error:
            raise CommandError(f"Nothing was undone. {error}") from None
        if as_json:
            self.stdout.write(json.dumps(asdict(undone), ensure_ascii=False))
            return
        for line in [*undone.left, *(["This is a dry run: nothing was written."] if dry_run else [])]:
            self.tell(command.printable(line))
        self.stdout.write(f"{undone.records} put back as they were")


def _choices(path: Path, options: dict[str, Any]) -> Choices:
    if (options["kind"] or options["title"]) and path.is_dir():
        raise CommandError(
            "--kind and --list are for one file. In a folder, each file is named for its list."
        )
    if options["kind"] and options["title"]:
        raise CommandError("--list makes an own list, so it does not go with --kind.")
    if options["as_of"] and options["missing"] == "keep":
        raise CommandError(
            "--as-of says that the file is the whole sheet, so it does not go with --missing keep."
        )
    if not all(row.isdecimal() for row, _reference in options["same"]):
        raise CommandError("--same takes the likes of '12=RISK-4'.")
    every_sheet = SheetChoices(
        kind=options["kind"],
        title=options["title"].strip(),
        columns=dict(options["map"]),
        types=dict(options["type"]),
        same={int(row): reference for row, reference in options["same"]},
    )
    for place, value in options["value"]:
        column, _colon, text = place.partition(":")
        if not text:
            raise CommandError(f"--value takes the likes of 'status:Open=identified', not '{place}={value}'.")
        every_sheet.values.setdefault(column, {})[text.strip()] = value
    known = [*catalog.current(), PEOPLE]
    named = {kind for _name, kind in options["sheet"]} - {NEW_LIST, SKIP} | {options["kind"]} - {""}
    if unknown := named - set(known):
        raise CommandError(f"'{unknown.pop()}' is not one of: {', '.join(known)}.")
    sheets = {name: SheetChoices(kind=kind) for name, kind in options["sheet"]}
    return Choices(
        every_sheet=every_sheet,
        sheets=sheets,
        dates=options["dates"],
        decimal=options["decimal"],
        as_of={"": options["as_of"]} if options["as_of"] else {},
        missing=options["missing"] or "keep",
    )


def _advice(error: Problem, report: Report) -> str:
    if error.asks != "heading":
        return _FLAGS.get(error.asks, "")
    sheets = (
        sheet for sheet in report.sheets if (sheet["file"], sheet["sheet"]) == (error.file, error.sheet)
    )
    renaming = next(
        each for sheet in sheets for each in sheet["renamings"] if each["heading"] == error.column
    )
    yes, no = (shlex.quote(f"{error.column}={renaming[answer]}") for answer in ("key", "otherwise"))
    return f"Add --map {yes} if so, or --map {no} if not."


def _mapping(report: Report) -> list[str]:
    lines = []
    for sheet in (sheet for sheet in report.sheets if sheet["kind"]):
        lines.append(f"{sheet['sheet'] or sheet['file']}: {sheet['rows']} rows of {sheet['kind']}")
        for column in (column for column in sheet["columns"] if column["column"] != column["heading"]):
            own = [f"{column.get('type', '')} {column.get('target', '')}".strip(), *column.get("roles", [])]
            lines.append(f"  {column['heading']} → {column['column'] or ', '.join(own)}")
    return lines


def _changes(report: Report) -> list[str]:
    return [
        f"{change['reference']}, {cell['column']}: {quoted(cell['old'])} → {quoted(cell['new'])}"
        for change in report.changes
        for cell in change["cells"]
    ]
