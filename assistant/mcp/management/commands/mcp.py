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

    def handle(self, username: str, **_: Any) -> None:
        person = command.active_person(username)
        if reason := why_off(current_policy()):
            raise CommandError(reason)
        from assistant.mcp.transports import serve_stdio  # slow, and `askgrc --help` loads every command

        with suppress(KeyboardInterrupt):
            asyncio.run(serve_stdio(person.pk))
