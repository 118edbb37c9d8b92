"""What the commands that start a server share."""

import gc
from argparse import ArgumentParser
from typing import Any

from django.core import checks
from django.core.management import CommandError

from assistant import command
from assistant.policy.effective import current_policy, posture_problem
from config import env, logs
from worker.supervisor import is_supervised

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
        become_a_server()
        return super().execute(*args, **options)

    def check(self, *args: Any, **options: Any) -> None:
        if is_supervised():
            checks.run_checks()  # The supervisor has shown what they say.
        else:
            super().check(*args, **options)
        settle_memory()  # The checks have loaded every module.


def settle_memory() -> None:
    """Otherwise each full collection goes through all that is loaded, and stalls every thread meanwhile."""
    gc.freeze()


def become_a_server() -> None:
    logs.capture_everything()
    env.outlive_mistakes()


def add_address(parser: ArgumentParser, default_port: int = 8000) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: loopback only")
    command.add_port(parser, default_port)
