"""What the commands that start a server share."""

from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from assistant import command
from assistant.policy.effective import current_policy, posture_problem

_FIRST_STEP = """
To name it, create the first administrator and enable the built-in planner, run:

    askgrc init --environment prod --admin admin
"""


class ServerCommand(command.Command):
    requires_system_checks: Any = "__all__"

    def execute(self, *args: Any, **options: Any) -> Any:
        policy = current_policy()
        if problem := posture_problem(policy):
            raise CommandError(problem + ("" if policy.environment else _FIRST_STEP))
        return super().execute(*args, **options)


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: loopback only")
    command.add_port(parser)
