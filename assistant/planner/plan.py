"""What a planner is given, and what it gives back."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from django.utils.translation import gettext as _
from pydantic import BaseModel

from assistant.query.errors import NotUnderstood
from assistant.query.results import Result
from assistant.query.run import QUERY
from assistant.query.serial import from_json, to_json
from assistant.query.tree import Query

PLACEHOLDER = re.compile(r"\$([0-9]{1,3})\.id")
"""Stands for the id of the first record of an earlier step, counted from 1."""


class Step(BaseModel):
    tool: str
    arguments: dict[str, Any] = {}

    @classmethod
    def of(cls, query: Query) -> Self:
        return cls(tool=QUERY, arguments=to_json(query))


class Option(BaseModel):
    """Another reading, which one click runs."""

    label: str
    steps: list[Step]


class TwoReadings(NotUnderstood):
    def __init__(self, message: str, options: list[Option], words: Sequence[str] = ()):
        super().__init__(message, words)
        self.options = options


class Unsure(TwoReadings):
    """Its one option may not be what was meant."""


def nearest_records(steps: list[Step]) -> Option:
    """For a topic on which no record clearly is."""
    return Option(label=_("Show the nearest records"), steps=steps)


class PageRecord(BaseModel):
    kind: str
    reference: str


class Question(BaseModel):
    text: str
    language: str | None = None
    """Of the answer. Unset, it is the question's own."""
    previous: list[Step] = []
    """The queries of the answer that this question may follow on from."""
    record: PageRecord | None = None
    """The record on the asker's screen, which "this risk" means."""
    edited: list[Step] = []
    """The plan as the asker changed it by hand. It is run as it is, and no model is called."""


@dataclass
class Plan:
    steps: list[Step]
    notices: list[str] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    discard: Callable[[], None] = field(default=lambda: None, compare=False)
    """Tells the audit that the model's reply gave no answer."""

    def check(self, results: list[Result]) -> None:
        """Raises NotUnderstood if the results answer another question. Only a model's plan needs it."""


def tree_of(result: Result) -> Query | None:
    """The query behind a result. A named tool's `limit` is part of it only in a ranking."""
    if not result.query:
        return None
    is_ranking = "order" in result.query and "limit" in result.arguments and "by" not in result.query
    return from_json(result.query | ({"limit": result.arguments["limit"]} if is_ranking else {}))


def is_id_argument(name: str) -> bool:
    return name == "id" or name.endswith("_id")


def steps_referred_to(arguments: dict[str, Any]) -> set[int]:
    found = set()
    for name, value in arguments.items():
        if isinstance(value, dict):
            found |= steps_referred_to(value)
        elif is_id_argument(name) and isinstance(value, str) and (match := PLACEHOLDER.fullmatch(value)):
            found.add(int(match[1]))
    return found


def parent_steps(steps: list[Step]) -> set[int]:
    """The numbers of the steps that are there only to find a record for a later one."""
    return {number for step in steps for number in steps_referred_to(step.arguments)}
