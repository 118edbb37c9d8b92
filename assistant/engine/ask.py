"""Plan, execute, summarise."""

import json
import logging
from collections.abc import Callable

from django.utils.translation import gettext as _
from django.utils.translation import override

from assistant.engine.answer import Answer, unavailable
from assistant.engine.catalog import offered_tools
from assistant.engine.execution import Execution
from assistant.engine.grounding import UUID
from assistant.engine.sentence import local_sentence
from assistant.engine.summary import summarised
from assistant.errors import AssistantDisabled, Unavailable
from assistant.planner.builtin.planner import Reading
from assistant.planner.builtin.suggestions import near_questions
from assistant.planner.builtin.vocabulary import detect_language
from assistant.planner.model.planner import plan_with_model
from assistant.planner.plan import Plan, Question
from assistant.policy.effective import assistant_refusal
from assistant.query.errors import Ambiguous, NotUnderstood
from assistant.query.results import Result
from assistant.register.models import Person
from assistant.tools.catalog import SEMANTIC_SEARCH
from config import env

log = logging.getLogger(__name__)

MAX_QUESTION_LENGTH = 2000


def question_problem(text: str) -> str | None:
    if not text.strip():
        return _("Type a question.")
    if len(text) > MAX_QUESTION_LENGTH:
        return _("A question can have {count} characters at most.").format(count=MAX_QUESTION_LENGTH)
    if "\0" in text or text != text.encode(errors="replace").decode():
        return _("The question holds characters that are not text.")
    return None


def ask(
    person: Person, question: Question, on_cards: Callable[[Answer], None] = lambda answer: None
) -> Answer:
    """`on_cards` is given the answer as soon as the tools have run, if a model's sentence is to follow."""
    language = question.language or detect_language(question.text[:MAX_QUESTION_LENGTH])
    with override(language):
        if problem := question_problem(question.text):
            return Answer(outcome="not_understood", language=language, summary=problem)
        try:
            return _answer(person, question, language, on_cards)
        except Unavailable as error:
            if not isinstance(error, AssistantDisabled):
                log.warning("No answer (%s): %s", error.code, error.detail)
            return unavailable(error.code, language)


def _answer(person: Person, question: Question, language: str, on_cards: Callable[[Answer], None]) -> Answer:
    if refusal := assistant_refusal():
        raise AssistantDisabled(refusal)
    if question.edited:
        return execute(person, question, Plan(question.edited), language)
    reading = Reading(person, question, offered_tools())
    has_model = env.current().assistant.provider != "builtin"
    try:
        plan = plan_with_model(reading) if has_model else reading.plan()
    except NotUnderstood as error:
        return _declined(error, reading, language)
    answer = execute(person, question, plan, language)
    return summarised(person, question.text, answer, on_cards) if has_model else answer


def execute(person: Person, question: Question, plan: Plan, language: str) -> Answer:
    """The cards and the local sentence for a plan. No chat model is called."""
    earlier_ids = UUID.findall(json.dumps([step.arguments for step in question.previous]))
    execution = Execution(
        person, offered_tools(), " ".join([question.text, *earlier_ids]), may_retry=not question.edited
    )
    try:
        execution.run(plan.steps)
        _check_topics_were_found(execution.results)
        plan.check(execution.results)
    except NotUnderstood as error:
        plan.discard()
        answer = _declined(error, Reading(person, question, execution.tools), language)
    else:
        answer = _concluded(plan, execution, language)
    answer.plan, answer.refused_tools = execution.steps, execution.refused_tools
    return answer


def _check_topics_were_found(results: list[Result]) -> None:
    """That nothing is near a wording does not show that no requirement covers its subject."""
    for result in results:
        if result.tool == SEMANTIC_SEARCH and not result.error and not result.total:
            message = _("I found no requirement close to “{topic}”. Other words may find one.")
            raise NotUnderstood(message.format(topic=result.arguments["query"]), [result.arguments["query"]])


def _concluded(plan: Plan, execution: Execution, language: str) -> Answer:
    results = execution.results
    if any(result.error == "failed" for result in results):
        failure = unavailable("tool_failed", language)
        failure.results = [result for result in results if result.error == "failed"]
        return failure
    notices = list(dict.fromkeys([*plan.notices, *execution.notices]))
    if execution.refused_tools:
        notices.append(_("Some results were hidden because of your permissions."))
    if summary := local_sentence(plan.steps, results):
        return Answer(
            outcome="answered", language=language, summary=summary, notices=notices, results=results
        )
    summary = _("Your role does not let you read these records.")
    refusals = [result for result in results if result.error]
    return Answer(
        outcome="denied", language=language, summary=summary, notices=notices[-1:], results=refusals
    )


def _declined(error: NotUnderstood, reading: Reading, language: str) -> Answer:
    question = reading.question
    if isinstance(error, Ambiguous) and error.words[0] in question.text:
        suggestions = [question.text.replace(error.words[0], option, 1) for option in error.options]
    else:
        suggestions = near_questions(reading)
    return Answer(
        outcome="not_understood",
        language=language,
        summary=error.message,
        not_understood=error.words,
        suggestions=suggestions,
    )
