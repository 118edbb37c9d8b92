from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from pydantic import ValidationError

from assistant import command
from assistant.feedback.exports import Export
from assistant.feedback.replay import Replay, findings, replay
from assistant.policy.effective import assistant_refusal


class Command(command.Command):
    help = "Ask the questions of a feedback export again, and show which answers changed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="EXPORT.json")
        parser.add_argument(
            "--json", action="store_true", dest="as_json", help="both answers, a line a question"
        )

    def handle(self, path: Path, as_json: bool, **_: Any) -> None:
        export = _read(path)
        if refusal := assistant_refusal():
            raise CommandError(refusal)
        counts: Counter[str] = Counter()
        for each in map(replay, export.feedback):
            self.stdout.write(
                each.model_dump_json() if as_json else command.printable("\n".join(_lines(each)))
            )
            self.stdout.flush()
            counts.update([each.status, f"{each.status} {each.before.rating}"])
        self.tell(
            f"{counts['same']} same, {counts['changed']} changed ({counts['changed up']} rated up, "
            f"{counts['changed down']} rated down), {counts['skipped']} skipped, {counts['failed']} failed"
        )
        if counts["failed"]:
            raise CommandError("Some questions got no answer. To find out why, run: askgrc doctor")


def _read(path: Path) -> Export:
    try:
        return Export.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise CommandError(f"{path} is not UTF-8 text.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise CommandError(f"{path} is not a feedback export ({place}: {problem['msg']}).") from None


def _lines(each: Replay) -> Iterator[str]:
    before = each.before
    yield f"{each.status:<8} rated {before.rating:<5} {before.user}: {' '.join(before.question.split())}"
    if each.reason:
        yield f"  {each.reason}"
    if each.status == "changed" and each.after:
        for label, answer in (("before", before), ("now", each.after)):
            yield f"  {label + ':':<8}{answer.summary}"
            yield from (f"          {finding}" for finding in findings(answer))
