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
from assistant.planner.builtin.items import Noun
from assistant.planner.builtin.lexicon import detect_language
from assistant.planner.builtin.planner import BuiltInPlanner
from assistant.planner.builtin.suggestions import near_questions
from assistant.planner.model.planner import plan_kept_here, plan_with_model
from assistant.planner.plan import Plan, Question, TwoReadings, nearest_records, tree_of
from assistant.policy.effective import assistant_refusal
from assistant.query.errors import Ambiguous, NotUnderstood, Unsettled
from assistant.query.results import Result
from assistant.query.topics import nothing_close, topics_of
from assistant.register import addresses
from assistant.register.models import Person
from assistant.register.roles import EDIT_RECORDS
from assistant.search.search import can_search, embedding_each_topic_once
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
    with override(language), embedding_each_topic_once():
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
    planner = BuiltInPlanner(person, question, can_search())
    settings = env.current().assistant
    has_model, is_sent = settings.provider != "builtin", False
    try:
        plan = plan_kept_here(planner) if has_model else planner.plan()
        is_sent = plan is None
        answer = execute(person, question, plan or plan_with_model(planner), language)
    except NotUnderstood as error:
        answer = _declined(error, planner, language)
    answer.planner = "model" if is_sent else "builtin"
    if has_model and (is_sent or settings.always_plan):
        return summarised(person, question.text, answer, on_cards)
    return answer


def execute(person: Person, question: Question, plan: Plan, language: str) -> Answer:
    """The cards and the local sentence for a plan. No chat model is called."""
    earlier_ids = UUID.findall(json.dumps([step.arguments for step in question.previous]))
    execution = Execution(
        person, offered_tools(), " ".join([question.text, *earlier_ids]), may_retry=not question.edited
    )
    try:
        execution.run(plan.steps)
        _check_topics_were_found(plan, execution.results, takes_the_nearest=bool(question.edited))
        plan.check(execution.results)
    except NotUnderstood as error:
        plan.discard()
        answer = _declined(error, BuiltInPlanner(person, question), language)
    else:
        answer = _concluded(plan, execution, language)
        answer.options = plan.options
    answer.plan, answer.refused_tools = execution.steps, execution.refused_tools
    return answer


def _check_topics_were_found(plan: Plan, results: list[Result], takes_the_nearest: bool) -> None:
    """That nothing is near a wording does not show that no record covers its subject."""
    if not results or not all(result.is_doubtful for result in results):
        return
    topic = next(about.topic for result in results for about in topics_of(tree_of(result)))
    if not any(result.total for result in results):
        raise nothing_close(topic)
    if not takes_the_nearest:
        option = nearest_records(plan.steps)
        raise TwoReadings(_("I found nothing that is clearly about “{topic}”.").format(topic=topic), [option])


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


def _declined(error: NotUnderstood, planner: BuiltInPlanner, language: str) -> Answer:
    answer = Answer(
        outcome="not_understood", language=language, summary=error.message, not_understood=error.words
    )
    text = planner.question.text
    if isinstance(error, TwoReadings):
        answer.options = error.options
    elif isinstance(error, Ambiguous) and error.words[0] in text:
        answer.suggestions = [text.replace(error.words[0], option, 1) for option in error.options]
    else:
        answer.suggestions = near_questions(planner)
    if planner.person.has_perm(EDIT_RECORDS) and not planner.is_too_long:
        answer.settings_url = _where_to_teach(error, planner)
    return answer


def _where_to_teach(error: NotUnderstood, planner: BuiltInPlanner) -> str | None:
    if isinstance(error, Unsettled):
        return addresses.of_settings(error.list_name)
    if len(error.words) != 1 or error.words != planner.parse.unknown_words:
        return None
    named = (span.value.list for span in planner.parse.spans.names if isinstance(span.value, Noun))
    list_name = next((each.name for each in named if each in planner.parse.context.filled), "")
    return addresses.to_teach(error.words[0], list_name)
