"""The Import page: upload, preview, import. The worker reads the file; this process never does."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_htmx.http import HttpResponseClientRefresh

from assistant.errors import Unavailable
from assistant.exchange import importer
from assistant.exchange.choices import Choices
from assistant.exchange.limits import MAX_BYTES, size_refusal
from assistant.exchange.models import Upload
from assistant.jobs.imports import IMPORT, submit_import
from assistant.jobs.models import BULK, Job, Pulse
from assistant.jobs.queue import TooMany
from assistant.register.kinds import KINDS
from assistant.register.roles import EDIT_RECORDS
from assistant.web.guards import SignedInRequest, needs
from assistant.web.import_preview import Preview
from assistant.web.views.home import QUESTIONS_TO_TRY

_UPLOADS_A_PERSON = 5
_STAGES = {
    importer.READING: gettext_lazy("Reading the file…"),
    importer.CHECKING: gettext_lazy("Checking the rows…"),
    importer.WRITING: gettext_lazy("Writing to the register…"),
}


@needs(EDIT_RECORDS)
def upload(request: SignedInRequest) -> HttpResponse:
    file = request.FILES.get("file")
    if file and (file.size or 0) > MAX_BYTES:
        messages.error(request, size_refusal())
    elif file:
        stored = Upload.objects.create(person=request.user, name=file.name or "", content=file.read())
        older = Upload.objects.filter(person=request.user).order_by("-created")[_UPLOADS_A_PERSON:]
        Upload.objects.filter(pk__in=list(older.values_list("pk", flat=True))).delete()
        if job := _submit(request, stored, Choices(), dry_run=True):
            return redirect("import-job", job.pk)
        stored.delete()
    context = {"warning": importer.demo_warning(), "max_bytes": MAX_BYTES, "too_large": size_refusal()}
    return render(request, "imports/upload.html", context)


@needs(EDIT_RECORDS)
def import_job(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(Job.of(request.user, IMPORT), pk=job_id)
    context: dict[str, Any] = {"job": job, "name": job.request["name"], "warning": importer.demo_warning()}
    if job.state != Job.State.DONE:
        return render(request, "imports/waiting.html", context | _progress(job))
    context["report"] = report = job.result or {}
    context["notes"] = [note.removeprefix(context["name"]).lstrip(":, ") for note in report["notes"]]
    if not job.request["dry_run"] and not report["errors"]:
        names = [sheet["kind"] for sheet in report["sheets"]] or ["frameworks", "requirements"]
        context["kinds"] = [kind for kind in KINDS.values() if kind.name in names]
        context["questions"] = [question for question, kind in QUESTIONS_TO_TRY if kind in names] + [
            _("How many {kinds} do we have?").format(kinds=kind.plural) for kind in context["kinds"]
        ]
        return render(request, "imports/done.html", context)
    preview = Preview(request.user, report, Choices.model_validate(job.request["choices"]))
    if request.method == "POST":
        return _act(request, job, preview, is_sound=not report["errors"])
    return render(request, "imports/preview.html", context | {"preview": preview})


def _act(request: SignedInRequest, job: Job, preview: Preview, is_sound: bool) -> HttpResponse:
    uploads = Upload.objects.filter(person=request.user, pk=job.request["upload"])
    action = request.POST.get("action")
    if action == "cancel":
        uploads.delete()
        job.delete()
        return redirect("import")
    if not (stored := uploads.defer("content").first()):
        messages.error(request, _("The file is no longer kept. Upload it again."))
        return redirect("import")
    choices = preview.revised(request.POST)
    # What is imported is always what was previewed.
    is_previewed = is_sound and choices == preview.choices
    if action == "import" and not is_previewed:
        messages.info(request, _("Your changes are applied. Check the preview, then import."))
    following = _submit(request, stored, choices, dry_run=not (action == "import" and is_previewed))
    return redirect("import-job", (following or job).pk)


def _submit(request: SignedInRequest, stored: Upload, choices: Choices, dry_run: bool) -> Job | None:
    try:
        return submit_import(request.user, stored, choices, dry_run)
    except (TooMany, Unavailable):
        messages.error(request, _("The queue is full or cannot be reached. Try again in a moment."))
        return None


@needs(EDIT_RECORDS)
def progress(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = Job.of(request.user, IMPORT).filter(pk=job_id).first()
    if not job or job.is_over:
        return HttpResponseClientRefresh()
    return render(request, "imports/progress.html", {"job": job} | _progress(job))


def _progress(job: Job) -> dict[str, Any]:
    if job.state == Job.State.QUEUED:
        if Pulse.census()[BULK]:
            return {"stage": _("Waiting for a worker…")}
        return {"stage": _("Waiting, but no worker is running for imports. Tell your administrator.")}
    reached = job.result or {"stage": importer.READING}
    return reached | {"stage": _STAGES[reached["stage"]]}
