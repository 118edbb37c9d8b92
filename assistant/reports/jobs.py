"""A document as a job. Its file is kept in the job's row, and goes when that does."""

import logging
from base64 import b64decode, b64encode

from django.utils import translation
from django.utils.translation import gettext as _

from assistant.broker import BULK
from assistant.jobs.models import Job
from assistant.jobs.provenance import Provenance
from assistant.jobs.queue import submit
from assistant.query.errors import NotUnderstood
from assistant.register.models import Person
from assistant.reports.orders import Order, order_from

log = logging.getLogger(__name__)

REPORT = "report"
_SECONDS = 30 * 60


def submit_report(person: Person, order: Order) -> Job:
    """Raises TooMany or AssistantUnreachable."""
    return submit(person, REPORT, order.model_dump(mode="json"), queue=BULK, seconds=_SECONDS)


def run_report(job_id: str) -> None:
    from assistant.reports.making import make  # Only a worker that makes a document needs python-docx.

    if not (job := Job.claim(job_id)):
        return

    def show_progress(done: int, total: int) -> None:
        job.publish({"done": done, "total": total}, is_final=False)

    order = order_from(job.request)
    try:
        provenance = Provenance.now(job.person)
        content = make(job.person, order, show_progress)
        provenance.catch_up(job.person)
        job.publish({"file": b64encode(content).decode(), "provenance": provenance.model_dump(mode="json")})
    except NotUnderstood as error:
        job.publish({"error": error.message})
    except Exception:
        log.exception("Job %s failed", job.pk)
        with translation.override(order.language):
            job.publish({"error": _("The document could not be made. The server's log has the cause.")})


def file_of(job: Job, reader: Person) -> bytes | None:
    """None if there is none, or if the reader may no longer see all that it holds."""
    result = job.result or {}
    if "file" in result and Provenance.model_validate(result["provenance"]).is_open_to(reader):
        return b64decode(result["file"])
    return None
