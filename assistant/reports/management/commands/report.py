from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from assistant import command
from assistant.query.errors import NotUnderstood
from assistant.register.words import LANGUAGES
from assistant.reports.orders import OWN_SECTION, order_from
from assistant.reports.sections import SECTIONS, other_lists

_PLACES = (*SECTIONS, OWN_SECTION)


class Command(command.Command):
    help = "Write the management review pack, or a statement of applicability."

    def add_arguments(self, parser: ArgumentParser) -> None:
        documents = parser.add_subparsers(dest="document", required=True)
        pack = documents.add_parser("management-review", help="the inputs of a review, as a Word document")
        soa = documents.add_parser("soa", help="a framework's statement of applicability, as a workbook")
        for each, name in ((pack, "FILE.docx"), (soa, "FILE.xlsx")):
            each.add_argument("file", type=Path, metavar=name)
            command.add_as_user(each)
            each.add_argument("--language", choices=LANGUAGES, default=LANGUAGES[0])
        pack.add_argument("--since", type=day, metavar="DAY", help="default: the day of the last review")
        pack.add_argument("--review", default="", metavar="NAME", help="the review that the pack is for")
        pack.add_argument(
            "--list",
            dest="lists",
            action="append",
            default=[],
            metavar="NAME[=SECTION]",
            help=f"add a list, in a section of its own or in one of: {', '.join(SECTIONS)}",
        )
        soa.add_argument(
            "--framework", default="", metavar="NAME", help="default: the requirements that are in none"
        )

    def handle(self, file: Path, username: str, **options: Any) -> None:
        from assistant.reports.making import make  # `askgrc --help` loads every command.

        order = order_from(options | {"sections": dict(map(_placed, options.get("lists", [])))})
        if file.suffix.lower() != order.suffix:
            raise CommandError(f"The file's name must end in {order.suffix}.")
        person = command.active_person(username)
        try:
            file.write_bytes(make(person, order))
        except NotUnderstood as error:
            raise CommandError(command.printable(error.message)) from None
        except OSError as error:
            raise CommandError(f"{file} cannot be written: {error.strerror}.") from None
        if options.get("lists") == [] and (
            own := [each.name for each in other_lists(person) if not each.kind]
        ):
            self.tell(f"Your own lists are left out. --list adds one: {', '.join(own)}.")
        self.stdout.write(str(file))


def day(text: str) -> date:
    return date.fromisoformat(text)


def _placed(argument: str) -> tuple[str, str]:
    name, equals, section = argument.rpartition("=")
    if not equals:
        return argument, OWN_SECTION
    if section not in _PLACES:
        raise CommandError(f"There is no section named '{section}'. Choose among: {', '.join(_PLACES)}.")
    return name, section
