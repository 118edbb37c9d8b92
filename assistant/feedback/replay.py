"""Asking an exported question again, and comparing the two answers by their records, not their wording."""

from typing import Literal

from django.utils.translation import override
from pydantic import BaseModel

from assistant.engine.answer import Answer
from assistant.engine.ask import ask, execute
from assistant.errors import Unavailable
from assistant.feedback.items import Feedback
from assistant.planner.plan import Plan, Question, parent_steps
from assistant.register.models import Person


class Replay(BaseModel):
    status: Literal["same", "changed", "failed", "skipped"]
    reason: str = ""
    before: Feedback
    after: Answer | None = None


def replay(before: Feedback) -> Replay:
    if not (person := Person.objects.filter(username=before.user, is_active=True).first()):
        return Replay(status="skipped", reason=f"there is no active user named {before.user}", before=before)
    reader = person if before.context.sees_phi else person.without_phi()
    question = Question(text=before.question, language=before.language, **before.context.model_dump())
    after = ask(reader, question)
    if after.outcome == "unavailable":
        return Replay(status="failed", reason=after.code or "", before=before, after=after)
    if findings(after) == findings(before):
        return Replay(status="same", before=before, after=after)
    if _old_plan_agrees(reader, question, before, after):
        reason = "the register has changed: the old plan now gives the same"
    else:
        reason = "the question is read differently"
    return Replay(status="changed", reason=reason, before=before, after=after)


def findings(answer: Answer) -> list[str]:
    """A step that only finds another's parent is left out: two plans may reach the same records."""
    if answer.outcome != "answered":
        return [answer.outcome]
    parents = parent_steps(answer.plan)
    return [
        " ".join(
            [
                f"{result.total} {result.kind}",
                *(card.reference for card in result.records),
                *(f"{group.value}={group.count}" for group in result.groups),
                *(f"{figure.value}" for figure in result.figures),
            ]
        )
        for number, result in enumerate(answer.results, 1)
        if number not in parents
    ]


def _old_plan_agrees(reader: Person, question: Question, before: Feedback, after: Answer) -> bool:
    if before.outcome != "answered":
        return False
    try:
        with override(before.language):
            return findings(execute(reader, question, Plan(before.plan), before.language)) == findings(after)
    except Unavailable:
        return False
