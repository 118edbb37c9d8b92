from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from assistant import command
from assistant.exchange.export import export_register


class Command(command.Command):
    help = "Write the whole register to a folder, in the exchange format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace the files of an earlier export")

    def handle(self, folder: Path, overwrite: bool, **_: Any) -> None:
        if not overwrite and any(folder.glob("*.csv")):
            raise CommandError(f"{folder} already holds CSV files. Name another folder, or add --overwrite.")
        try:
            self.stdout.write(f"{export_register(folder)} rows written to {folder}")
        except OSError as error:
            raise CommandError(f"{error.filename or folder} cannot be written: {error.strerror}.") from None
