import json
from argparse import ArgumentParser
from typing import Any

from assistant import command
from assistant.jobs.tool_calls import call_tool
from assistant.query.results import Result
from assistant.register.models import Person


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
    return call_tool(person, name, arguments)
