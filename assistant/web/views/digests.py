"""Schedules, the digests that they gave, and the link that stops them."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from assistant.digests import delivery, saving
from assistant.digests.models import Digest, Kind, Recipient, SavedQuestion, Schedule
from assistant.digests.news import looked_up
from assistant.policy.sending import mail_server
from assistant.query.tree import MOST_SHOWN
from assistant.register.models import Person
from assistant.web.guards import SignedInRequest
from assistant.web.saved_forms import ScheduleForm
from assistant.web.views.saved import with_answer
from config import env

_PAGE_SIZE = 30


def schedule(request: SignedInRequest, question_id: UUID, kind: str) -> HttpResponse:
    person, action = request.user, request.POST.get("action")
    question = get_object_or_404(SavedQuestion.open_to(person), pk=question_id)
    if kind not in saving.kinds_for(question, person):
        raise Http404
    own = saving.schedule_of(question, person, kind)
    if action == "delete":
        if own.pk:
            own.delete()
        return redirect(question)
    form = ScheduleForm(request.POST if request.method == "POST" else None, own)
    if form.is_valid():
        saving.put_in_force(own, request.build_absolute_uri("/"))
        if action == "send":
            delivery.send_now(own)
            messages.success(request, _("It is on its way. The Digests page tells of any failure."))
        return redirect(question)
    context = {
        "form": form,
        "schedule": own,
        "webhook_hosts": env.current().sending.webhook_hosts,
        **(_not_reached(own) if own.pk and kind == Kind.REMINDERS else {}),
        **_about_mail(person),
    }
    return render(request, "digests/schedule.html", context)


def _not_reached(schedule: Schedule) -> dict[str, Any]:
    recipients = Recipient.objects.filter(schedule=schedule).order_by("person__name")
    names = recipients.values_list("person__name", flat=True)
    unmailed = recipients.filter(digests__state=Digest.State.SHOWN).values("person")
    without_address = [each.name for each in Person.objects.filter(pk__in=unmailed) if not each.email]
    return {
        "have_stopped": names.filter(is_stopped=True),
        "have_no_address": mail_server() and without_address,
    }


@require_safe
def digests(request: SignedInRequest) -> HttpResponse:
    person = request.user
    context = {
        "page": Paginator(Digest.received_by(person), _PAGE_SIZE).get_page(request.GET.get("page")),
        "troubles": Digest.in_trouble_for(person)[:_PAGE_SIZE],
        "missed": Recipient.missed_by(person)[:_PAGE_SIZE],
        "stopped": Recipient.stopped_by(person),
        **_about_mail(person),
    }
    return render(request, "digests/digests.html", context)


@require_safe
def digest(request: SignedInRequest, digest_id: UUID) -> HttpResponse:
    person = request.user
    own = get_object_or_404(Digest.received_by(person), pk=digest_id)
    schedule = own.recipient.schedule
    changes = [
        (_("New since the last digest"), looked_up(person, own.new)),
        (_("Gone since the last digest"), looked_up(person, own.gone)),
    ]
    context = {
        "digest": own,
        "question": schedule.question,
        "changes": [(heading, records[:MOST_SHOWN], len(records)) for heading, records in changes if records],
    }

    def page(shown: dict[str, object]) -> HttpResponse:
        return render(request, "digests/digest.html", context | shown)

    return with_answer(request, schedule.question, schedule.kind == Kind.REMINDERS, page)


@csrf_exempt
@login_not_required
def stop(request: HttpRequest, token: UUID) -> HttpResponse:
    """The token is the only proof, as for a mail program's own button (RFC 8058). A GET changes nothing."""
    recipient = Recipient.objects.filter(stop_token=token)
    if request.method == "POST":
        recipient.update(is_stopped=request.POST.get("action") != "resume")
    return render(request, "digests/stop.html", {"recipient": recipient.only("is_stopped").first()})


def _about_mail(person: Person) -> dict[str, Any]:
    return {"has_mail_server": bool(mail_server()), "address": person.email}
