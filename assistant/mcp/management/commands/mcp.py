import asyncio
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.core.management import CommandError

from assistant import command
from assistant.policy.effective import current_policy, why_off


class Command(command.Command):
    help = "Serve MCP over standard input and output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        command.add_as_user(parser)
        command.add_port(parser)
        parser.add_argument("--full-schemas", action="store_true", help="list every argument and reply field")

    def handle(self, username: str, port: int, full_schemas: bool, **_: Any) -> None:
        person = command.active_person(username)
        if reason := why_off(current_policy()):
            raise CommandError(reason)
        from assistant.mcp.transports import serve_stdio  # slow, and `askgrc --help` loads every command

        with suppress(KeyboardInterrupt):
            asyncio.run(serve_stdio(person.pk, f"http://127.0.0.1:{port}", full_schemas))
