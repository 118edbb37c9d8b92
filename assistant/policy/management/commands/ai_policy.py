import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from assistant import command
from assistant.policy.effective import assistant_refusal, current_policy, posture_problem, record_refusal
from config import env


class Command(command.Command):
    help = "Print the effective AI policy, with no server or database."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the JSON object alone, on one line")
        parser.add_argument("--service-config", type=Path, metavar="PATH", help="in place of ./askgrc.toml")

    def handle(self, *args: Any, **options: Any) -> None:
        configuration = env.current(options["service_config"])
        policy = current_policy(configuration)
        self.stdout.write(json.dumps(policy.as_json(), indent=None if options["json"] else 2))
        if not options["json"]:
            notes = [
                posture_problem(policy),
                assistant_refusal(configuration),
                record_refusal(policy, phi=False),
            ]
            for note in dict.fromkeys(filter(None, notes)):
                self.tell(note)
