"""The Import page: upload, preview, import. The worker reads the file; this process never does."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models.functions import Length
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
from assistant.exchange.naming import days_in_names
from assistant.jobs.imports import IMPORT, submit_import
from assistant.jobs.models import Job
from assistant.jobs.queue import TooMany
from assistant.planner.builtin.suggestions import questions_about
from assistant.register import catalog
from assistant.register.roles import EDIT_RECORDS
from assistant.web.guards import SignedInRequest, needs
from assistant.web.import_preview import Preview
from assistant.web.waiting import for_a_bulk_worker

_UPLOADS_A_PERSON = 30
_STAGES = {
    importer.READING: gettext_lazy("Reading the file…"),
    importer.CHECKING: gettext_lazy("Checking the rows…"),
    importer.WRITING: gettext_lazy("Writing to the register…"),
}


@needs(EDIT_RECORDS)
def upload(request: SignedInRequest) -> HttpResponse:
    files = request.FILES.getlist("file")
    if sum(file.size or 0 for file in files) > MAX_BYTES:
        messages.error(request, size_refusal())
    elif len({file.name for file in files}) < len(files) or len(files) > _UPLOADS_A_PERSON:
        messages.error(
            request,
            _("Choose {count} files at most, each with a name of its own.").format(count=_UPLOADS_A_PERSON),
        )
    elif files:
        stored = [
            Upload.objects.create(person=request.user, name=f.name or "", content=f.read()) for f in files
        ]
        _forget_older_uploads(request)
        if job := _submit(request, stored, Choices(as_of=days_in_names([each.name for each in stored]))):
            return redirect("import-job", job.pk)
        Upload.objects.filter(pk__in=[each.pk for each in stored]).delete()
    context = {"warning": importer.demo_warning(), "max_bytes": MAX_BYTES, "too_large": size_refusal()}
    return render(request, "imports/upload.html", context)


def _forget_older_uploads(request: SignedInRequest) -> None:
    uploads, size = Upload.objects.filter(person=request.user), 0
    for at, (pk, length) in enumerate(
        list(uploads.order_by("-created").values_list("pk", Length("content")))
    ):
        if (size := size + length) > 5 * MAX_BYTES or at >= _UPLOADS_A_PERSON:
            uploads.filter(pk=pk).only("pk").delete()


@needs(EDIT_RECORDS)
def import_job(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(Job.of(request.user, IMPORT), pk=job_id)
    context: dict[str, Any] = {"job": job, "name": job.request["name"], "warning": importer.demo_warning()}
    if job.state != Job.State.DONE:
        return render(request, "imports/waiting.html", context | _progress(job))
    context["report"] = report = job.result or {}
    context["notes"] = [note.removeprefix(context["name"]).lstrip(":, ") for note in report["notes"]]
    if not job.request["dry_run"] and not report["errors"] and not report.get("is_outdated"):
        names = [sheet["kind"] for sheet in report["sheets"]] or ["frameworks", "requirements"]
        context["lists"] = [list_ for list_ in catalog.current().values() if list_.name in names]
        context["questions"] = [
            text for each in context["lists"] for text in list(questions_about([each]))[:3]
        ]
        return render(request, "imports/done.html", context)
    preview = Preview(request.user, report, Choices.model_validate(job.request["choices"]))
    if request.method == "POST":
        return _act(request, job, preview, None if report["errors"] else report["digest"])
    return render(request, "imports/preview.html", context | {"preview": preview})


def _act(request: SignedInRequest, job: Job, preview: Preview, digest: str | None) -> HttpResponse:
    uploads = Upload.objects.filter(person=request.user, pk__in=job.request["uploads"])
    action = request.POST.get("action")
    if action == "cancel":
        uploads.delete()
        job.delete()
        return redirect("import")
    if len(stored := list(uploads.defer("content").order_by("created"))) < len(job.request["uploads"]):
        messages.error(request, _("The file is no longer kept. Upload it again."))
        return redirect("import")
    choices = preview.revised(request.POST)
    # What is imported is always what was previewed.
    is_previewed = digest is not None and choices == preview.choices
    if action == "import" and not is_previewed:
        messages.info(request, _("Your changes are applied. Check the preview, then import."))
    following = _submit(request, stored, choices, digest if action == "import" and is_previewed else None)
    return redirect("import-job", (following or job).pk)


def _submit(
    request: SignedInRequest, stored: list[Upload], choices: Choices, previewed: str | None = None
) -> Job | None:
    try:
        return submit_import(request.user, stored, choices, previewed)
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
        return {"stage": for_a_bulk_worker()}
    reached = job.result or {"stage": importer.READING}
    return reached | {"stage": _STAGES[reached["stage"]]}
