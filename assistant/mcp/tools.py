"""The tools: the register's own, the assistant, and its feedback."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar
from uuid import UUID

from django.utils.translation import override
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from assistant.digests.answers import Saved, start
from assistant.digests.models import SavedQuestion
from assistant.engine.answer import Answer
from assistant.engine.ask import MAX_QUESTION_LENGTH, question_problem
from assistant.feedback.exports import Export, export
from assistant.feedback.filters import Criteria
from assistant.jobs.models import Job
from assistant.jobs.questions import (
    ASK,
    answer_of,
    answer_question,
    plan_to_follow,
    reader_of,
    submit_question,
)
from assistant.jobs.tool_calls import answer_call, call_tool, result_of, submit_call
from assistant.mcp.clearance import Refusal, Reply, withheld_kinds, withholding_notices
from assistant.planner.plan import Question
from assistant.query.errors import NotUnderstood
from assistant.query.results import Result
from assistant.query.run import QUERY
from assistant.query.serial import from_json
from assistant.query.topics import has_topic
from assistant.register.models import Person
from assistant.register.roles import READ_FEEDBACK
from assistant.search.search import can_search
from assistant.tools.catalog import REGISTER_TOOLS, SEMANTIC_TOOL
from config import env

Model = TypeVar("Model", bound=BaseModel)
Arguments = dict[str, Any]


@dataclass(frozen=True)
class Queued:
    job: Job
    work: Callable[[str], None]
    """What a worker does with the job's id."""
    reply: Callable[[Job], Reply]


@dataclass(frozen=True)
class Offer:
    description: str
    input_schema: dict[str, Any]
    output: type[BaseModel]
    start: Callable[[Person, Arguments], Reply | Queued]
    is_wide: bool = False
    """It takes the whole list language, which is long to spell out."""


class AskArguments(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    question: str = Field(max_length=MAX_QUESTION_LENGTH)
    """In English or French."""
    language: Literal["en", "fr"] | None = None
    """Of the answer. Unset, the question's own."""
    previous: UUID | None = None
    """The id of an earlier answer, for a follow-up such as "only the overdue ones"."""


class FeedbackArguments(Criteria):
    # No search: the number of answers left out would tell what they say.
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(20, ge=1, le=100)
    offset: int = Field(0, ge=0)


class SavedArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: UUID


class NoArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SavedQuestions(BaseModel):
    questions: list[Saved]


def _run(name: str, reader: Person, arguments: Arguments) -> Reply | Queued:
    if name == QUERY and _has_topic(arguments):
        return _search_by_meaning(name, reader, arguments)
    return _result_reply(reader, arguments, call_tool(reader, name, arguments))


def _has_topic(arguments: Arguments) -> bool:
    """A topic is embedded, which only a worker does."""
    try:
        return has_topic(from_json({name: value for name, value in arguments.items() if name != "offset"}))
    except NotUnderstood:
        return False


def _search_by_meaning(name: str, reader: Person, arguments: Arguments) -> Queued:
    if not can_search():
        raise Refusal(
            "assistant_disabled",
            "Search by meaning needs AI_ASSISTANT_SEMANTIC_ENABLED and a built index. "
            "Use list_requirements with `search`.",
        )
    job = submit_call(reader, name, arguments)
    return Queued(job, answer_call, lambda done: _result_reply(reader, arguments, result_of(done)))


def _keep_to_one_page(result: Result, offset: int) -> None:
    """A model is sent no more records at once than the setting says, even for a "top 50"."""
    most = env.current().assistant.max_records_per_tool
    if len(result.records) > most:
        result.records, result.next_offset = result.records[:most], offset + most


def _result_reply(reader: Person, arguments: Arguments, result: Result) -> Reply:
    if result.records:
        _keep_to_one_page(result, int(arguments.get("offset") or 0))
    if result.error == "denied":
        result.notices.append("This user's role does not allow reading these records.")
    else:
        result.notices += withholding_notices(withheld_kinds(reader))
    return Reply(result.model_dump(), bool(result.error), [result])


def _ask(reader: Person, arguments: Arguments) -> Queued:
    asked = _parsed(AskArguments, arguments)
    if problem := question_problem(asked.question):
        raise Refusal("invalid", problem)
    question = Question(text=asked.question, language=asked.language)
    if asked.previous:
        earlier = Job.of(reader, ASK).filter(pk=asked.previous).first()
        # A plan made in sight of `phi` records may name them.
        if not earlier or (reader_of(earlier).sees_phi and not reader.sees_phi):
            raise Refusal(
                "not_found", "`previous` is not an answer that this client was given, or it is too old."
            )
        question.previous = plan_to_follow(earlier)
    return Queued(submit_question(reader, question), answer_question, partial(_job_reply, reader))


def _list_saved(reader: Person, arguments: Arguments) -> Reply:
    _parsed(NoArguments, arguments)
    found = [Saved.of(question, reader) for question in SavedQuestion.open_to(reader)]
    return Reply(SavedQuestions(questions=found).model_dump(mode="json"))


def _run_saved(reader: Person, arguments: Arguments) -> Reply | Queued:
    wanted = _parsed(SavedArguments, arguments)
    if not (question := SavedQuestion.open_to(reader).filter(pk=wanted.id).first()):
        raise Refusal("not_found", "This user has no such saved question.")
    started = start(question, reader)
    if isinstance(started, Job):
        return Queued(started, answer_question, partial(_job_reply, reader))
    return _answer_reply(reader, started)


def _job_reply(reader: Person, job: Job) -> Reply:
    answer = answer_of(job)
    assert answer
    return _answer_reply(reader, answer)


def _answer_reply(reader: Person, answer: Answer) -> Reply:
    for result in answer.results:
        _keep_to_one_page(result, 0)
    if answer.outcome in ("answered", "not_understood") and (withheld := withheld_kinds(reader)):
        with override(answer.language):
            notices = withholding_notices(withheld)
        answer.notices += notices
        # The sentence may be quoted on its own.
        if {kind.name for kind in withheld} & {result.kind for result in answer.results}:
            answer.summary += f" {notices[0]}"
    return Reply(answer.model_dump(), answer.outcome == "unavailable", answer.results)


def _list_feedback(reader: Person, arguments: Arguments) -> Reply:
    if not reader.has_perm(READ_FEEDBACK):
        raise Refusal("denied", f"This needs the permission {READ_FEEDBACK}.")
    wanted = _parsed(FeedbackArguments, arguments)
    found = export(wanted.feedback(reader), with_phi=reader.sees_phi)
    found.feedback = found.feedback[wanted.offset : wanted.offset + wanted.limit]
    results = [result for item in found.feedback for result in item.results]
    return Reply(found.model_dump(mode="json"), results=results)


def _parsed(model: type[Model], arguments: Arguments) -> Model:
    try:
        return model.model_validate({name: value for name, value in arguments.items() if value is not None})
    except ValidationError as error:
        raise Refusal(
            "invalid", " ".join(f"{each['loc'][0]}: {each['msg']}." for each in error.errors())
        ) from None


OFFERS = {
    **{
        name: Offer(tool.description, tool.schema, Result, partial(_run, name), name.startswith("list_"))
        for name, tool in REGISTER_TOOLS.items()
    },
    SEMANTIC_TOOL.name: Offer(
        SEMANTIC_TOOL.description,
        SEMANTIC_TOOL.schema,
        Result,
        partial(_search_by_meaning, SEMANTIC_TOOL.name),
    ),
    "ask_assistant": Offer(
        "Ask about the register in plain words. The answer is right, or says what it did not understand.",
        AskArguments.model_json_schema(),
        Answer,
        _ask,
    ),
    "list_saved_questions": Offer(
        "The questions that this user saved, or that are shared with them.",
        NoArguments.model_json_schema(),
        SavedQuestions,
        _list_saved,
    ),
    "run_saved_question": Offer(
        "A saved question's answer now.", SavedArguments.model_json_schema(), Answer, _run_saved
    ),
    "list_assistant_feedback": Offer(
        "People's ratings of the assistant's answers, newest first, without the corrected ones unless asked.",
        FeedbackArguments.model_json_schema(),
        Export,
        _list_feedback,
    ),
}
