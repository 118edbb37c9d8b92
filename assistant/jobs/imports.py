"""An upload's preview, or its import, as a job."""

import logging
from dataclasses import asdict, replace
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from assistant.broker import BULK
from assistant.exchange.choices import Choices
from assistant.exchange.importer import File, Import, Outdated
from assistant.exchange.models import Upload
from assistant.exchange.report import Report
from assistant.exchange.tables import Problem
from assistant.jobs.models import Job
from assistant.jobs.queue import submit
from assistant.register.models import Person

log = logging.getLogger(__name__)

IMPORT = "import"
_SECONDS = 30 * 60
_ERRORS_KEPT = 1000


class _GivenUp(Exception):
    """The person has been told that the job failed, so it must write nothing."""


def submit_import(person: Person, uploads: list[Upload], choices: Choices, previewed: str | None) -> Job:
    """A preview, unless `previewed` is the digest of one. Raises TooMany or AssistantUnreachable."""
    request = {
        "uploads": [str(upload.pk) for upload in uploads],
        "name": ", ".join(upload.name for upload in uploads),
        "choices": choices.model_dump(),
        "dry_run": previewed is None,
        "previewed": previewed,
        "language": translation.get_language(),
    }
    return submit(person, IMPORT, request, queue=BULK, seconds=_SECONDS)


def run_import(job_id: str) -> None:
    if not (job := Job.claim(job_id)):
        return
    with translation.override(job.request["language"]):
        try:
            report = _run(job)
        except _GivenUp:
            return
        except Outdated as outdated:
            job.publish(_result(outdated.report) | {"is_outdated": True})
            return
        except Exception:
            log.exception("Job %s failed", job.pk)
            report = Report(
                errors=[Problem(_("The import failed unexpectedly. The server's log has the cause."))]
            )
        job.publish(_result(report))


def _run(job: Job) -> Report:
    uploads = Upload.objects.filter(pk__in=job.request.get("uploads", []), person=job.person)
    files = [File(upload.name, bytes(upload.content)) for upload in uploads.order_by("created")]
    if not files or len(files) < len(job.request["uploads"]):
        return Report(errors=[Problem(_("The file is no longer kept. Upload it again."))])

    def show_progress(stage: str, done: int, total: int) -> None:
        job.publish({"stage": stage, "done": done, "total": total}, is_final=False)

    def finish(report: Report) -> None:
        # In the import's transaction: the job is done if, and only if, the records are written.
        job.publish(_result(report))
        if not Job.objects.filter(pk=job.pk, state=Job.State.DONE).exists():
            raise _GivenUp
        uploads.only("pk").delete()

    choices = Choices.model_validate(job.request["choices"])
    work = Import(
        job.person, choices, job.request["dry_run"], show_progress, finish, job.request["previewed"]
    )
    return work.of_files(files)


def _result(report: Report) -> dict[str, Any]:
    shown = replace(report, errors=report.errors[:_ERRORS_KEPT], kept=[])
    asks = sorted({error.asks for error in report.errors})
    return asdict(shown) | {"error_count": len(report.errors), "asks": asks}
