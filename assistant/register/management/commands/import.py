import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from assistant.command import Command as BaseCommand
from assistant.register.exchange.importer import Report, import_tables
from assistant.register.exchange.reading import PEOPLE, read
from assistant.register.exchange.tables import UnreadableFile
from assistant.register.kinds import KINDS


class Command(BaseCommand):
    help = "Import a file, or a folder in the exchange format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--kind", choices=[*KINDS, PEOPLE], help="what the file holds")
        parser.add_argument("--dry-run", action="store_true", help="report, and write nothing")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, path: Path, kind: str | None, dry_run: bool, as_json: bool, **_: Any) -> None:
        try:
            report = import_tables(read(path, kind), dry_run)
        except UnreadableFile as error:
            report = Report(errors=[error.problem])
        if as_json:
            self.stdout.write(json.dumps(asdict(report), ensure_ascii=False))
        if report.errors:
            raise CommandError("\n".join(["Nothing was imported.", *map(str, report.errors)]))
        if not as_json:
            for note in report.notes:
                self.tell(note)
            self.stdout.write(
                f"{report.created} created, {report.updated} updated, {report.unchanged} unchanged"
            )
