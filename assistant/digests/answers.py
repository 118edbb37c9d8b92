"""Running a saved question. It takes no planner and no model."""

from collections.abc import Sequence
from typing import Self
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import BaseModel

from assistant.digests.dates import Queries
from assistant.digests.models import SavedQuestion
from assistant.digests.reading import OUT_OF_REACH, Unanswerable, queries_for
from assistant.engine.answer import Answer, unavailable
from assistant.engine.sentence import local_sentence
from assistant.errors import Unavailable
from assistant.jobs.models import Job
from assistant.jobs.questions import submit_question
from assistant.planner.plan import Question, Step
from assistant.query.errors import NotUnderstood
from assistant.query.results import Result
from assistant.query.run import run
from assistant.query.selection import Selection
from assistant.query.topics import has_topic
from assistant.register import catalog
from assistant.register.formats import format_number
from assistant.register.models import Person
from assistant.register.words import active_language
from config import env


class Saved(BaseModel):
    """A saved question as a program lists it. How it reads comes with its answer, if that may be shown."""

    id: UUID
    name: str
    author: str
    shared_with: list[str]
    is_pinned: bool
    url: str

    @classmethod
    def of(cls, question: SavedQuestion, reader: Person) -> Self:
        return cls(
            id=question.pk,
            name=question.name,
            author=question.author.username,
            shared_with=question.shared_with,
            is_pinned=question.is_pinned_by(reader),
            url=question.get_absolute_url(),
        )


def start(question: SavedQuestion, reader: Person, only_their_own: bool = False) -> Answer | Job:
    """For a surface. A topic is embedded, which only a worker does. Raises TooMany."""
    try:
        queries = queries_for(question, reader, only_their_own)
    except Unanswerable as error:
        return declined(str(error), OUT_OF_REACH)
    if any(map(has_topic, queries)):
        asked = Question(text=question.name, language=active_language(), edited=_steps(queries))
        try:
            return submit_question(reader, asked)
        except Unavailable as error:
            return unavailable(error.code, active_language())
    return _answer(reader, queries)


def at_a_glance(question: SavedQuestion, reader: Person) -> Answer | None:
    """None if it would take a worker."""
    try:
        queries = queries_for(question, reader)
    except Unanswerable as error:
        return declined(str(error), OUT_OF_REACH)
    return None if any(map(has_topic, queries)) else _answer(reader, queries)


def readings(question: SavedQuestion, reader: Person) -> list[Selection]:
    """To describe it. None if it cannot be run."""
    try:
        return [Selection(reader, query, is_dry=True) for query in queries_for(question, reader)]
    except Unanswerable:
        return []


def answer_from(selections: Sequence[Selection], most_cards: int) -> Answer:
    """Raises NotUnderstood."""
    results = [run(selection, most_cards) for selection in selections]
    plan = _steps(tuple(selection.asked for selection in selections))
    return Answer(
        outcome="answered",
        language=active_language(),
        summary=local_sentence(plan, results),
        notices=list(dict.fromkeys(notice for result in results for notice in result.notices)),
        results=results,
        plan=plan,
    )


def headline(results: Sequence[Result]) -> str:
    """The answer in a few characters, with nothing of any record's text."""
    return " · ".join(map(_headline, results))


def figure_of(result: Result) -> str:
    """The one that was asked for, if it was one and not records."""
    query = result.query or {}
    is_asked_for = "test" in query or ("measures" in query and ("order" not in query or _is_of_one(result)))
    return result.figures[0].text if is_asked_for and result.figures else ""


def _is_of_one(result: Result) -> bool:
    query = result.query or {}
    return query.get("limit") == 1 and "by" not in query


def big_figure(result: Result) -> str:
    """For a tile. A ranking has none: "who has the most?" does not ask how many records there are."""
    return figure_of(result) or ("" if "limit" in (result.query or {}) else format_number(result.total))


def _headline(result: Result) -> str:
    records = catalog.current()[result.kind or ""].counted(result.total)
    ranks_groups = {"by", "limit"} <= (result.query or {}).keys()
    return figure_of(result) or (
        _("ranked over {records}").format(records=records) if ranks_groups else records
    )


def _answer(reader: Person, queries: Queries) -> Answer:
    try:
        selections = [Selection(reader, query) for query in queries]
        return answer_from(selections, env.current().assistant.max_records_per_tool)
    except NotUnderstood as error:
        return declined(error.message)


def declined(message: str, code: str | None = None) -> Answer:
    return Answer(outcome="not_understood", code=code, language=active_language(), summary=message)


def _steps(queries: Queries) -> list[Step]:
    return [Step.of(query) for query in queries]
