import json
from argparse import ArgumentParser
from typing import Any

from assistant import command
from assistant.engine.catalog import offered_tools
from assistant.engine.execution import run_tool
from assistant.errors import Unavailable
from assistant.register.models import Person
from assistant.tools.errors import NotUnderstood
from assistant.tools.results import Result


class Command(command.Command):
    help = "Run a tool, with no planner."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "call", help='{"tool": …, "arguments": {…}}, or - for one on each line of standard input'
        )
        command.add_as_user(parser)

    def handle(self, call: str, username: str, **_: Any) -> None:
        command.active_person(username)
        for line in filter(None, command.input_lines(call)):
            self.stdout.write(_run(command.active_person(username), line).model_dump_json())
            self.stdout.flush()


def _run(person: Person, line: str) -> Result:
    try:
        call = json.loads(line)
        name, arguments = str(call["tool"]), call.get("arguments")
        json.dumps(call, ensure_ascii=False).encode()
    except (ValueError, TypeError, KeyError, RecursionError):
        return Result(
            tool="", error="not_understood", notices=['Expected JSON: {"tool": …, "arguments": {…}}.']
        )
    if not (tool := offered_tools().get(name)):
        return Result(tool=name, error="not_understood", notices=[f"There is no tool named “{name}” here."])
    try:
        return run_tool(tool, person, {} if arguments is None else arguments)
    except NotUnderstood as error:
        return Result(tool=name, error="not_understood", notices=[error.message])
    except Unavailable as error:
        return Result(tool=name, error="failed", notices=[error.detail])
