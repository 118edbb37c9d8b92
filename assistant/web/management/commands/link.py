from argparse import ArgumentParser
from typing import Any

from assistant import command
from assistant.accounts import access, rules
from assistant.web.sign_in import sign_in_link


class Command(command.Command):
    help = "Print a sign-in link, which works once and for a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")
        parser.add_argument(
            "--rescue", action="store_true", help="sign in without single sign-on, even where it is required"
        )
        parser.add_argument(
            "--reset-second-factor",
            action="store_true",
            help="first remove the user's authenticator app, passkeys and recovery codes",
        )
        command.add_port(parser)

    def handle(self, username: str, port: int, rescue: bool, reset_second_factor: bool, **_: Any) -> None:
        person = command.active_person(username)
        if reset_second_factor:
            access.reset_second_factor(person)
        self.stdout.write(sign_in_link(person, port, rescue))
        if not rescue and rules.must_use_provider(person):
            self.tell("It leads to single sign-on. If that is out of order, add --rescue.")
        if access.second_factors(person).exists():
            self.tell("It asks for the second factor. If that is lost, add --reset-second-factor.")
