from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from assistant import command
from assistant.accounts import access
from assistant.api.models import DEFAULT_DAYS, Token
from assistant.register.models import Person

MOST_DAYS = 366


class Command(command.Command):
    help = "Print a bearer token for the API and MCP, or list or revoke a user's tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")
        parser.add_argument(
            "--days", type=int, default=DEFAULT_DAYS, help=f"how long it works (default: {DEFAULT_DAYS})"
        )
        parser.add_argument("--name", default="", help="what it is for, shown by --list")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--list", action="store_true", dest="listing", help="the tokens that still work")
        instead.add_argument(
            "--revoke", metavar="ID", help="one token, or `all`, which also ends the user's OAuth2 grants"
        )

    def handle(
        self, username: str, days: int, name: str, listing: bool, revoke: str | None, **_: Any
    ) -> None:
        if not listing and revoke is None:
            return self._issue(command.active_person(username), days, name)
        person = Person.objects.filter(username=username).first() or command.active_person(username)
        return self._list(person) if revoke is None else self._revoke(person, revoke)

    def _issue(self, person: Person, days: int, name: str) -> None:
        if not 1 <= days <= MOST_DAYS:
            raise CommandError(f"--days goes from 1 to {MOST_DAYS}.")
        token = Token.issue(person, days, name)
        self.stdout.write(token.jwt)
        self.tell(
            f"It works until {token.expires:%Y-%m-%d}. "
            f"To end it sooner: askgrc token {person.username} --revoke {token.id}"
        )

    def _list(self, person: Person) -> None:
        for token in access.tokens(person):
            self.stdout.write(command.printable(f"{token.id}  until {token.expires:%Y-%m-%d}  {token.name}"))

    def _revoke(self, person: Person, which: str) -> None:
        if which == "all":
            access.end_tokens_and_clients(person)
        elif not access.end_token(person, which):
            raise CommandError(f"There is no such token. See: askgrc token {person.username} --list")
        self.tell("Revoked.")
