"""What askgrc's commands share."""

import re
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from assistant.database import prepare_database
from assistant.register.models import Person


class Command(BaseCommand):
    needs_database = True
    requires_system_checks: Any = []

    def execute(self, *args: Any, **options: Any) -> Any:
        if self.needs_database:
            prepare_database()
        return super().execute(*args, **options)

    def tell(self, message: str) -> None:
        """Standard output is for results alone."""
        self.stderr.write(message, style_func=str)


def add_as_user(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--as", dest="username", required=True, metavar="USER", help="act with this user's rights"
    )


def active_person(username: str) -> Person:
    if person := Person.objects.filter(username=username, is_active=True).first():
        return person
    raise CommandError(f"There is no active user named '{username}' in {settings.HOME} (ASKGRC_HOME).")


def input_lines(argument: str) -> Iterator[str]:
    """The argument itself or, for `-`, each line of standard input."""
    if argument == "-":
        yield from (line.decode("utf-8-sig", errors="replace").strip() for line in sys.stdin.buffer)
    else:
        yield argument


def printable(text: str) -> str:
    """Without the control characters through which a record's title could drive a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def add_port(parser: ArgumentParser, default: int = 8000) -> None:
    parser.add_argument(
        "--port", type=int, default=default, choices=range(1, 65536), metavar="N", help=f"default: {default}"
    )
