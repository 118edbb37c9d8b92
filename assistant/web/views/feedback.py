"""The control under an answer, and the Administration page."""

from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.http import require_GET, require_POST
from pydantic import ValidationError

from assistant.feedback.exports import download
from assistant.feedback.filters import Filters
from assistant.feedback.items import Feedback
from assistant.feedback.models import MAX_COMMENT_LENGTH, AssistantFeedback, Rating
from assistant.feedback.recording import NotRateable, rate, rate_or_amend
from assistant.register.roles import READ_FEEDBACK
from assistant.web.guards import SignedInRequest, needs

PAGE_SIZE = 25
_STATUSES = {"open": pgettext_lazy("feedback", "Open"), "corrected": _("Corrected"), "all": _("All")}
_PERIODS = {1: _("Last 24 hours"), 7: _("Last 7 days"), 30: _("Last 30 days"), 90: _("Last 90 days")}


class CommentField(forms.CharField):
    def to_python(self, value: str | None) -> str:
        """A browser counts a line break as one character, and may send two."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class RatingForm(forms.Form):
    answer_id = forms.UUIDField()
    rating = forms.ChoiceField(choices=Rating.choices)
    comment = CommentField(max_length=MAX_COMMENT_LENGTH, required=False)


@require_POST
def give(request: SignedInRequest) -> HttpResponse:
    """The palette sends a thumb as soon as it is pressed, and then the whole form, which `amends` it."""
    form = RatingForm(request.POST)
    if "answer_id" in form.errors:
        raise Http404
    if form.is_valid():
        save = rate_or_amend if "amends" in request.POST else rate
        try:
            save(request.user, **form.cleaned_data)
        except NotRateable as refusal:
            form.add_error(None, str(refusal))
    context = {"answer_id": form.cleaned_data["answer_id"], "form": form, "chosen": form.data.get("rating")}
    if "is_thumb" in request.POST:
        return render(request, "feedback/status.html", context | {"is_saved": not form.errors})
    return render(request, "feedback/form.html" if form.errors else "feedback/given.html", context)


@require_GET
@needs(READ_FEEDBACK)
def feedback_list(request: SignedInRequest) -> HttpResponse:
    filters = _filters(request)
    page = Paginator(filters.feedback(request.user), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "items": [(row, Feedback.of(row)) for row in page],
        "filters": filters,
        "ratings": Rating.choices,
        "statuses": _STATUSES,
        "periods": _PERIODS,
    }
    return render(request, "feedback/list.html", context)


@require_GET
@needs(READ_FEEDBACK)
def feedback_export(request: SignedInRequest) -> HttpResponse:
    return download(_filters(request).feedback(request.user))


@require_POST
@needs(READ_FEEDBACK)
def mark(request: SignedInRequest, feedback_id: UUID, is_corrected: bool) -> HttpResponse:
    rows = AssistantFeedback.objects.readable_by(request.user).filter(pk=feedback_id)
    if not rows.exists():
        raise Http404
    if is_corrected:
        rows.resolve(request.user)
    else:
        rows.reopen()
    return redirect(reverse("assistant:feedback-list", query=request.GET))


def _filters(request: SignedInRequest) -> Filters:
    try:
        return Filters.from_query(request.GET)
    except ValidationError:
        raise BadRequest from None
