from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from assistant import command
from worker.diagnosis import Examination, Fault, Skipped


class Command(command.Command):
    help = "Check the settings, database, broker, worker and provider, and say how to mend each."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--wait", type=float, default=5, metavar="SECONDS", help="for a worker (default: 5)"
        )

    def handle(self, wait: float, **_: Any) -> None:
        failed: list[str] = []
        for name, examine, needs in Examination(max(wait, 0.1)).parts():
            try:
                if missing := sorted(needs.intersection(failed)):
                    raise Skipped(f"Mend the {' and the '.join(missing)} first.")
                verdict, text = "ok", examine()
            except Skipped as reason:
                verdict, text = "skip", str(reason)
            except Fault as fault:
                verdict, text = "FAIL", str(fault)
                failed.append(name)
            heading = f"{verdict:<6}{name:<12}"
            self.stdout.write(heading + text.replace("\n", "\n" + " " * len(heading)))
            self.stdout.flush()
        if failed:
            raise CommandError(f"To mend: {', '.join(failed)}.")
