"""Questions to offer, made from the register's own names. Each is tried first, so each works."""

from collections.abc import Iterator, Sequence
from itertools import islice

from django.utils.text import capfirst

from assistant.planner.builtin import words
from assistant.planner.builtin.items import Noun
from assistant.planner.builtin.planner import BuiltInPlanner
from assistant.planner.plan import Question
from assistant.query.describe import lower_first
from assistant.query.errors import NotUnderstood
from assistant.query.states import applies
from assistant.register.column_types import CHOICE
from assistant.register.lists import List
from assistant.register.words import active_language

_OFFERED = 3


def near_questions(planner: BuiltInPlanner) -> list[str]:
    if planner.is_too_long:
        return []
    parse = planner.parse
    named = sorted(
        (span for span in parse.spans.names if isinstance(span.value, Noun)),
        key=lambda span: (span.start, span.cost),
    )
    filled = parse.context.filled
    usual = sorted(filled, key=lambda list_: (list_.name not in ("risks", "requirements"), bool(list_.kind)))
    lists = dict.fromkeys([*(span.value.list for span in named if span.value.list in filled), *usual])

    def works(text: str) -> bool:
        try:
            return bool(BuiltInPlanner(planner.person, Question(text=text)).plan())
        except NotUnderstood:
            return False

    candidates = (
        text for text in questions_about(list(lists)[:2]) if text.lower() != planner.question.text.lower()
    )
    return list(islice(filter(works, candidates), _OFFERED))


def questions_about(lists: Sequence[List]) -> Iterator[str]:
    """Only those that the list has the columns for."""
    for list_ in lists:
        columns = [c for c in list_.card if c.type is CHOICE] or [
            c for c in list_.shown if c.type is CHOICE and c.heading
        ]
        holds = {
            "overdue": applies(list_, "overdue") and _is_used(list_, "due"),
            "open": applies(list_, "open") and _is_used(list_, "status"),
            "top": bool(list_.role("rank")) and list_.name != "measurements",
            "by": bool(columns),
            "count": True,
        }
        patterns = words.load(active_language())["suggestions"]
        column = lower_first(columns[0].label) if columns else ""
        for name in (name for name in patterns if holds[name]):
            yield capfirst(patterns[name].format(list=lower_first(list_.plural), column=column))


def _is_used(list_: List, role: str) -> bool:
    column = list_.role(role)
    return bool(column and (column.heading or not list_.is_imported))
