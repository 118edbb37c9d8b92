"""Saved questions: saving an answer, and reading, pinning, changing and deleting a question."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from assistant.digests import answers, saving
from assistant.digests.models import SavedQuestion, Schedule
from assistant.engine.answer import Answer
from assistant.jobs.models import Job
from assistant.jobs.questions import ASK, answer_of
from assistant.jobs.queue import TooMany
from assistant.jobs.replies import reply_when_ready
from assistant.web import drafts
from assistant.web.answers import sections
from assistant.web.guards import SignedInRequest
from assistant.web.saved_forms import QuestionForm


@require_safe
def saved_questions(request: SignedInRequest) -> HttpResponse:
    person = request.user
    questions = SavedQuestion.open_to(person)
    pinned = set(questions.filter(pinned_by=person))
    schedules = list(Schedule.objects.filter(person=person))
    rows = [
        (question, question in pinned, [each for each in schedules if each.question_id == question.pk])
        for question in questions
    ]
    return render(request, "digests/questions.html", {"rows": rows})


def save_answer(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    try:
        if not (job := Job.of(request.user, ASK).filter(pk=job_id).first()):
            raise saving.NotSaveable(_("That answer is no longer kept. Ask again, then save it."))
        question = saving.draft(request.user, job)
    except saving.NotSaveable as error:
        messages.error(request, str(error))
        return redirect("saved-questions")
    return _edit(request, question, is_pinned=True)


def edit_question(request: SignedInRequest, question_id: UUID) -> HttpResponse:
    question = get_object_or_404(SavedQuestion, pk=question_id, author=request.user)
    if request.POST.get("action") == "delete":
        question.delete()
        messages.success(request, _("“{name}” is deleted.").format(name=question.name))
        return redirect("saved-questions")
    return _edit(request, question, question.is_pinned_by(request.user))


def _edit(request: SignedInRequest, question: SavedQuestion, is_pinned: bool) -> HttpResponse:
    form = QuestionForm(drafts.form_data(request), question, is_pinned)
    if request.method == "POST" and form.is_valid():
        return redirect(form.save())
    context = {
        "form": form,
        "author": drafts.signature(request),
        "readings": answers.readings(question, request.user),
        "is_stored": SavedQuestion.objects.filter(pk=question.pk).exists(),
    }
    return render(request, "digests/edit.html", context)


@require_safe
def saved_question(request: SignedInRequest, question_id: UUID) -> HttpResponse:
    person = request.user
    question = get_object_or_404(SavedQuestion.open_to(person), pk=question_id)
    context = {
        "question": question,
        "is_pinned": question.is_pinned_by(request.user),
        "schedules": [
            saving.schedule_of(question, person, kind) for kind in saving.kinds_for(question, person)
        ],
    }
    return with_answer(
        request, question, False, lambda shown: render(request, "digests/question.html", context | shown)
    )


@require_POST
def pin(request: SignedInRequest, question_id: UUID) -> HttpResponse:
    question = get_object_or_404(SavedQuestion.open_to(request.user), pk=question_id)
    question.pin(request.user, request.POST.get("action") == "pin")
    return redirect(question)


def with_answer(
    request: SignedInRequest,
    question: SavedQuestion,
    only_their_own: bool,
    page: Callable[[dict[str, object]], HttpResponse],
) -> HttpResponse:
    """The page, given what `digests/answer.html` needs."""

    def showing(answer: Answer | None) -> HttpResponse:
        return page({"answer": answer, "parts": sections(request.user, answer) if answer else []})

    try:
        started = answers.start(question, request.user, only_their_own)
    except TooMany as error:
        return showing(answers.declined(str(error)))
    if isinstance(started, Job):
        return reply_when_ready(request, started, lambda job: showing(answer_of(job)))
    return showing(started)
