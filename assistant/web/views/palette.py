"""The palette's partials. All answer 200, with their state inside."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import override
from django.views.decorators.http import require_GET, require_POST

from assistant.engine.answer import Answer, unavailable
from assistant.engine.ask import question_problem
from assistant.errors import Unavailable
from assistant.jobs.models import Job
from assistant.jobs.questions import (
    ASK,
    answer_of,
    plan_to_follow,
    question_of,
    question_to_repeat,
    submit_question,
)
from assistant.jobs.queue import TooMany
from assistant.jobs.replies import reply_when_ready
from assistant.planner.builtin.completion import completions
from assistant.planner.builtin.lexicon import detect_language
from assistant.planner.plan import PageRecord, Question, Step, tree_of
from assistant.query.editing import part_at, with_part
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.run import QUERY
from assistant.query.selection import Selection
from assistant.query.serial import from_json, to_json
from assistant.register import catalog
from assistant.register.access import visible
from assistant.register.words import active_language
from assistant.tools.search import search_everywhere
from assistant.web.answers import sections
from assistant.web.chips import changed_part
from assistant.web.guards import SignedInRequest

_LONG_POLL_SECONDS = 20  # under the idle limit of common proxies


@require_GET
def search(request: SignedInRequest) -> HttpResponse:
    text = request.GET.get("q", "")
    context = {"cards": search_everywhere(request.user, text), "completions": completions(request.user, text)}
    return render(request, "palette/search.html", context)


@require_POST
def ask(request: SignedInRequest) -> HttpResponse:
    text = request.POST.get("q", "").strip()
    if problem := question_problem(text):
        return _refusal(request, problem)
    language = detect_language(text, default=active_language())
    return _submit(
        request, Question(text=text, language=language, previous=_previous(request), record=_record(request))
    )


def _previous(request: SignedInRequest) -> list[Step]:
    with suppress(ValidationError):
        previous = request.POST.get("previous")
        if previous and (job := Job.of(request.user, ASK).filter(pk=previous).first()):
            return plan_to_follow(job)
    return []


def _record(request: SignedInRequest) -> PageRecord | None:
    with suppress(ValidationError):
        if kind := catalog.current().get(request.POST.get("kind", "")):
            record = visible(request.user, kind).filter(pk=request.POST.get("record") or None).first()
            return record and PageRecord(kind=kind.name, reference=record.reference)
    return None


@require_POST
def edit(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    """Runs one of the answer's other readings, or changes or removes one chip of one result."""
    job = get_object_or_404(Job.of(request.user, ASK), pk=job_id)
    if not (answer := answer_of(job)):
        raise Http404
    options = {str(at): option.steps for at, option in enumerate(answer.options)}
    try:
        plan = options.get(request.POST.get("option", "")) or _edited(request, answer)
    except Denied:
        raise Http404 from None
    except NotUnderstood as error:
        return _state(request, job, problem=error.message)
    return _submit(request, question_of(job).model_copy(update={"edited": plan, "previous": answer.queries}))


def _edited(request: SignedInRequest, answer: Answer) -> list[Step]:
    results, place = {str(at): each for at, each in enumerate(answer.results)}, request.POST.get("place", "")
    result = results.get(request.POST.get("step", ""))
    if not result or not (query := tree_of(result)) or part_at(query, place) is None:
        raise Http404
    selection = Selection(request.user, query, is_lenient=True, is_dry=True)
    changed = from_json(
        to_json(with_part(selection.asked, place, changed_part(selection, place, request.POST)))
    )
    step = Step(tool=QUERY, arguments=to_json(Selection(request.user, changed, is_dry=True).asked))
    return [step if each.arguments == to_json(query) else each for each in answer.queries]


@require_POST
def again(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(Job.of(request.user, ASK), pk=job_id)
    question = question_to_repeat(job)
    return _submit(request, question) if question else _state(request, job)


def _submit(request: SignedInRequest, question: Question) -> HttpResponse:
    try:
        return _state(request, submit_question(request.user, question))
    except TooMany as error:
        return _refusal(request, str(error))
    except Unavailable as error:
        return _refusal(request, unavailable(error.code, active_language()).summary, error.code)


@require_GET
def poll(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    """A long poll: the reply waits until the job has left the stage that the browser has `seen`."""
    job = get_object_or_404(Job.of(request.user, ASK), pk=job_id)
    seen = request.GET.get("seen")

    def news(job: Job) -> HttpResponse:
        return HttpResponse(status=204) if seen == _stage(job) else _state(request, job, seen == "cards")

    if job.is_over or seen != _stage(job):
        return news(job)
    return reply_when_ready(request, job, news, first_result=not job.result, seconds=_LONG_POLL_SECONDS)


def _stage(job: Job) -> str:
    return "over" if job.is_over else "cards" if job.result else "waiting"


def _state(request: SignedInRequest, job: Job, has_cards: bool = False, problem: str = "") -> HttpResponse:
    """A browser that has the cards keeps them as they are, with their focus and any open menu."""
    answer, question = answer_of(job), question_of(job)
    context: dict[str, Any] = {
        "job": job,
        "stage": _stage(job),
        "question": question,
        "answer": answer,
        "problem": problem,
    }
    with override(question.language):
        context["sections"] = sections(request.user, answer) if answer and not has_cards else []
        return render(request, "palette/answer.html", context)


def _refusal(request: SignedInRequest, message: str, code: str = "refused") -> HttpResponse:
    return render(request, "palette/refusal.html", {"message": message, "code": code})
