from argparse import ArgumentParser
from typing import Any

from assistant import command
from assistant.web.sign_in import sign_in_link


class Command(command.Command):
    help = "Print a sign-in link, which works once and for a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")
        command.add_port(parser)

    def handle(self, username: str, port: int, **_: Any) -> None:
        self.stdout.write(sign_in_link(command.active_person(username), port))
