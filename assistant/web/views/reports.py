"""Ordering a document, waiting for it, and fetching it. The worker makes it; this process never does."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from assistant.errors import Unavailable
from assistant.jobs.models import Job
from assistant.jobs.queue import TooMany
from assistant.reports.jobs import REPORT, file_of, submit_report
from assistant.reports.orders import order_from
from assistant.web.guards import SignedInRequest
from assistant.web.report_forms import PackForm, SoaForm
from assistant.web.waiting import for_a_bulk_worker


def choose(request: SignedInRequest) -> HttpResponse:
    posted = request.POST.get("document")
    forms = [
        each(request.user, request.POST if each.document == posted else None) for each in (PackForm, SoaForm)
    ]
    for form in (form for form in forms if form.is_valid()):
        try:
            return redirect("report-job", submit_report(request.user, form.order()).pk)
        except (TooMany, Unavailable):
            messages.error(request, _("The queue is full or cannot be reached. Try again in a moment."))
    return render(request, "reports/choose.html", {"forms": forms})


def report_job(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    if not (job := _job(request, job_id)):
        return render(
            request, "reports/job.html", {"error": _("This document is no longer kept.")}, status=404
        )
    context: dict[str, Any] = {"job": job, "title": order_from(job.request).title}
    if not job.is_over:
        context |= _progress(job)
    elif job.state != Job.State.DONE:
        context["error"] = _("The worker stopped or ran out of time.")
    elif file_of(job, request.user):
        context["file_name"] = _file_name(job)
    else:
        withdrawn = _("This document may hold records that you can no longer see.")
        context["error"] = (job.result or {}).get("error", withdrawn)
    return render(request, "reports/job.html", context)


def progress(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = _job(request, job_id)
    if not job or job.is_over:
        return HttpResponseClientRefresh()
    return render(request, "imports/progress.html", _progress(job))


def download(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = _job(request, job_id)
    content = file_of(job, request.user) if job else None
    if not (job and content):
        return redirect("report-job", job_id)
    headers = {
        "Content-Disposition": content_disposition_header(True, _file_name(job)),
        "Cache-Control": "no-store",
    }
    return HttpResponse(content, order_from(job.request).content_type, headers=headers)


def _job(request: SignedInRequest, job_id: UUID) -> Job | None:
    return Job.of(request.user, REPORT).filter(pk=job_id).first()


def _file_name(job: Job) -> str:
    order = order_from(job.request)
    with translation.override(order.language):
        name = str(order.title).replace("’", " ")
    return slugify(f"{name} {order.subject} {timezone.localdate(job.created)}") + order.suffix


def _progress(job: Job) -> dict[str, Any]:
    if job.state != Job.State.QUEUED:
        return (job.result or {}) | {"stage": _("Writing the document…")}
    return {"stage": for_a_bulk_worker()}
