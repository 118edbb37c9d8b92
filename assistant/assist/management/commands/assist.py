import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from assistant import command
from assistant.assist.attachment import Attachment, attach
from assistant.assist.errors import CannotAssist
from assistant.assist.gating import refusal
from assistant.assist.own_provider import ask_own_provider
from assistant.assist.prompt import compose
from assistant.assist.resolution import resolve
from assistant.assist.server import Server
from assistant.assist.workstation import read_workstation
from assistant.engine.code_help import MAX_CHARACTERS
from config import env
from config.schema import Assist


class Command(command.Command):
    help = "Ask the code assistant, as far as the server's AI policy allows."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("question", nargs="?")
        what.add_argument("--show-policy", action="store_true", help="print the policy in force, as JSON")
        parser.add_argument("--file", type=Path, metavar="PATH", help="the code that the question is about")
        parser.add_argument("--stdin", action="store_true", help="read that file's unsaved text from stdin")
        parser.add_argument("--server", metavar="URL", help="in place of ASKGRC_ASSIST_SERVER")
        parser.add_argument("--context-limit", type=int, metavar="N", help="the most characters of the file")
        parser.add_argument("--anonymous", action="store_true", help="send no token")
        parser.add_argument("--json", action="store_true", help="print one JSON object, for an error too")

    def handle(self, *args: Any, **options: Any) -> None:
        self.notices: list[str] = []
        try:
            outcome = self._outcome(options)
        except (CannotAssist, env.ConfigurationError) as error:
            outcome = {"error": str(error)}

        if options["json"]:
            self.stdout.write(json.dumps({"notices": self.notices} | outcome))
        else:
            for notice in self.notices:
                self.tell(command.printable(notice))
            if "reply" in outcome:
                self.stdout.write(command.printable(outcome["reply"]))
            elif "error" in outcome:
                self.tell(command.printable(outcome["error"]))
            else:
                self.stdout.write(json.dumps(outcome, indent=2))
        if "error" in outcome:
            sys.exit(1)

    def _outcome(self, options: dict[str, Any]) -> dict[str, Any]:
        workstation = read_workstation(options["server"])
        settings = workstation.settings
        token = "" if options["anonymous"] else settings.token.get_secret_value()
        server = Server(settings.server, token)
        resolved = resolve(server, workstation)
        self.notices += workstation.notices + resolved.notices
        if options["show_policy"]:
            return resolved.as_json() | {"server": server.address}
        if why_not := refusal(resolved.policy):
            raise CannotAssist(why_not)

        prompt = compose(options["question"], self._attachment(settings, options))
        if resolved.policy.mode == "byo":
            reply = ask_own_provider(settings, prompt)
        else:
            reply = server.chat(prompt, settings.timeout)
        return reply.model_dump() | {"mode": resolved.policy.mode}

    def _attachment(self, settings: Assist, options: dict[str, Any]) -> Attachment | None:
        if not options["file"]:
            if options["stdin"]:
                raise CannotAssist("--stdin needs --file, whose name says whether the text is code.")
            return None
        limit = settings.context_limit if options["context_limit"] is None else options["context_limit"]
        if not 0 <= limit <= MAX_CHARACTERS:
            raise CannotAssist(f"The context limit must be between 0 and {MAX_CHARACTERS:,} characters.")
        attachment = attach(options["file"], limit, sys.stdin.buffer if options["stdin"] else None)
        self.notices += attachment.notices
        return attachment
