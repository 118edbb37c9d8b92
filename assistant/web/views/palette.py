"""The palette's partials. All answer 200, with their state inside."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.core import signing
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import override
from django.views.decorators.http import require_GET, require_POST

from assistant.engine.answer import ACCESS_CHANGED, Answer, unavailable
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
from assistant.planner.plan import PageRecord, Question, Step, parent_steps, tree_of
from assistant.policy.effective import assistant_refusal
from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.selection import Selection
from assistant.query.topics import has_topic
from assistant.register import catalog
from assistant.register.access import visible
from assistant.register.models import Person
from assistant.register.words import active_language
from assistant.tools.catalog import COMPLIANCE_SUMMARY
from assistant.tools.search import search_everywhere
from assistant.web.answers import sections
from assistant.web.chips import changed, has_part
from assistant.web.guards import SignedInRequest

_LONG_POLL_SECONDS = 20  # under the idle limit of common proxies


@require_GET
def search(request: SignedInRequest) -> HttpResponse:
    text, may_ask = request.GET.get("q", ""), not assistant_refusal()
    context = {
        "is_typed": bool(text.strip()),
        "may_ask": may_ask,
        "cards": search_everywhere(request.user, text),
        "completions": completions(request.user, text) if may_ask else [],
    }
    return render(request, "palette/search.html", context)


@require_POST
def ask(request: SignedInRequest) -> HttpResponse:
    text = request.POST.get("q", "").strip()
    if problem := question_problem(text):
        return _refusal(request, problem)
    language, record = detect_language(text, default=active_language()), _record(request)
    question = Question(text=text, language=language, previous=_previous(request, record), record=record)
    return _submit(request, question)


def _previous(request: SignedInRequest, record: PageRecord | None) -> list[Step]:
    """What was asked on one record's page is not followed on another's, where "its" has changed hands."""
    earlier_id = request.POST.get("previous")
    try:
        job = Job.of(request.user, ASK).filter(pk=earlier_id).first() if earlier_id else None
    except ValidationError:
        return []
    if not job:
        return []
    earlier = question_of(job).record
    return [] if record and earlier and earlier != record else plan_to_follow(job)


def _record(request: SignedInRequest) -> PageRecord | None:
    with suppress(ValidationError):
        if kind := catalog.current().get(request.POST.get("kind", "")):
            record = visible(request.user, kind).filter(pk=request.POST.get("record") or None).first()
            return PageRecord(kind=kind.name, reference=record.reference) if record else None
    return None


@require_POST
def edit(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    """Runs one of the answer's other readings, or changes or removes one chip of one result."""
    job = get_object_or_404(Job.of(request.user, ASK), pk=job_id)
    if not (answer := answer_of(job)):
        raise Http404
    options = {str(at): option.steps for at, option in enumerate(answer.options)}
    question = question_of(job)
    try:
        with override(answer.language):
            plan = options.get(request.POST.get("option", "")) or _edited(request, answer)
    except Denied:
        raise Http404 from None
    except NotUnderstood as error:
        return _state(request, job, problem=error.message)
    return _submit(request, question.model_copy(update={"edited": plan, "previous": answer.queries}))


def _edited(request: SignedInRequest, answer: Answer) -> list[Step]:
    """Raises NotUnderstood here, while the answer can still be kept, and not in the worker."""
    person, place = request.user, request.POST.get("place", "")
    result = {str(at): each for at, each in enumerate(answer.results)}.get(request.POST.get("step", ""))
    query = tree_of(result) if result else None
    if not result or not query or not has_part(query, place):
        raise Http404
    wanted = changed(Selection(person, query, is_lenient=True, is_dry=True), place, request.POST)
    wanted = Selection(person, wanted, is_dry=has_topic(wanted)).asked
    parents = parent_steps(answer.plan)
    asked = (each for number, each in enumerate(answer.results, 1) if number not in parents)
    queries = ((each, wanted if each is result else tree_of(each)) for each in asked)
    return [_step(person, each.tool, query) for each, query in queries if query]


def _step(person: Person, tool: str, query: tree.Query) -> Step:
    if tool != COMPLIANCE_SUMMARY:
        return Step.of(query)
    frameworks = Selection(person, query).records if query.where else []
    return Step(tool=tool, arguments={"reference": [each.reference for each in frameworks]})


@require_POST
def again(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    """Once the job is purged, only the page that shows its answer still has the question."""
    if job := Job.of(request.user, ASK).filter(pk=job_id).first():
        question = question_to_repeat(job)
        return _submit(request, question) if question else _state(request, job)
    try:
        signed = _signer(request.user).unsign_object(request.POST.get("question", ""))
    except signing.BadSignature:
        raise Http404 from None
    return _submit(request, Question.model_validate(signed))


def _signer(person: Person) -> signing.Signer:
    return signing.Signer(salt=f"question of {person.pk}")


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
    if not answer or answer.code != ACCESS_CHANGED:
        context["signed_question"] = _signer(request.user).sign_object(question.model_dump(), compress=True)
    with override(question.language):
        context["sections"] = sections(request.user, answer) if answer and not has_cards else []
        return render(request, "palette/answer.html", context)


def _refusal(request: SignedInRequest, message: str, code: str = "refused") -> HttpResponse:
    return render(request, "palette/refusal.html", {"message": message, "code": code})
