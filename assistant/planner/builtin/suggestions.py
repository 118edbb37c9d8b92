"""Near questions to offer when one is declined. Each is tried first, so each works."""

from collections.abc import Iterator
from itertools import islice

from django.utils.text import capfirst

from assistant.planner.builtin import grammar
from assistant.planner.builtin.planner import Reading
from assistant.planner.builtin.roles import Role
from assistant.planner.plan import Question
from assistant.query.errors import NotUnderstood
from assistant.register import words
from assistant.register.access import may_read, readable_lists
from assistant.register.kinds import KINDS

_OFFERED = 3


def near_questions(reading: Reading) -> list[str]:
    person, question, tools = reading.person, reading.question, reading.tools

    def works(text: str) -> bool:
        try:
            plan = Reading(person, Question(text=text, record=question.record), tools).plan()
        except NotUnderstood:
            return False
        return all(step.tool in tools and may_read(person, tools[step.tool].kind) for step in plan.steps)

    candidates = dict.fromkeys(map(capfirst, _candidates(reading)))
    return list(
        islice(filter(works, (text for text in candidates if text != capfirst(question.text))), _OFFERED)
    )


def _candidates(reading: Reading) -> Iterator[str]:
    readable = readable_lists(reading.person)
    kinds = [kind for kind in (KINDS["risks"], KINDS["requirements"]) if kind in readable]
    if (sentence := reading.closest) and sentence.subject.kind in readable:
        kinds.insert(0, sentence.subject.kind)
        # The question up to where it stopped making sense.
        understood = (
            sentence.phrases[: sentence.phrases.index(sentence.leftover[0])] if sentence.leftover else []
        )
        while understood and understood[-1].is_soft:
            understood.pop()
        if understood and not understood[0].has(Role.WHICH):
            yield reading.lattice.text[: understood[-1].tokens[-1].end]
    for kind in kinds:
        plural = words.kind_entry(kind, reading.language)["many"]
        yield from (pattern.format(kinds=plural) for pattern in grammar.load(reading.language)["suggestions"])
