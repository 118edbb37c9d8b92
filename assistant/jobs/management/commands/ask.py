from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.core.management import CommandError

from assistant import command
from assistant.engine.answer import Answer
from assistant.engine.ask import ask
from assistant.planner.plan import Question, Step
from assistant.policy.effective import assistant_refusal
from assistant.register.words import LANGUAGES

_FOLLOWS_ON = "+ "


class Command(command.Command):
    help = "Answer a question, in this process."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "question", help="or - for one on each line of standard input; after +, it follows on"
        )
        command.add_as_user(parser)
        parser.add_argument("--json", action="store_true", dest="as_json")
        parser.add_argument("--language", choices=LANGUAGES, help="of the answer (default: the question's)")

    def handle(self, question: str, username: str, as_json: bool, language: str | None, **_: Any) -> None:
        command.active_person(username)
        was_unavailable = False
        previous: list[Step] = []
        for line in command.input_lines(question):
            previous = previous if line.startswith(_FOLLOWS_ON) else []
            asked = Question(text=line.removeprefix(_FOLLOWS_ON), language=language, previous=previous)
            answer = ask(command.active_person(username), asked)
            previous = answer.queries if answer.outcome == "answered" else previous
            self.stdout.write(
                answer.model_dump_json() if as_json else command.printable("\n".join(_lines(answer)))
            )
            self.stdout.flush()
            was_unavailable |= answer.outcome == "unavailable"
        if was_unavailable:
            raise CommandError(assistant_refusal() or "To find out why, run: askgrc doctor")


def _lines(answer: Answer) -> Iterator[str]:
    yield answer.summary
    yield from (f"({notice})" for notice in answer.notices)
    for result in answer.results:
        if "by" not in (result.query or {}):
            yield from (f"  {card.reference:<10} {card.title}  [{card.subtitle}]" for card in result.records)
            continue
        for group in result.groups:
            figures = [str(group.count), *(figure.text for figure in group.figures)]
            parts = [f"{each.label} {each.count}" for each in group.groups]
            yield f"  {group.label}: {', '.join(figures + parts)}"
    yield from (f"  ? {option.label}" for option in answer.options)
    yield from (f"  ? {suggestion}" for suggestion in answer.suggestions)
