"""Undoing an import, as a job."""

import logging
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from assistant.broker import BULK
from assistant.jobs.models import Job
from assistant.jobs.queue import submit
from assistant.register.models import Person
from assistant.register.restoring import NotRestored
from assistant.register.undoing import undo

log = logging.getLogger(__name__)

UNDO = "undo"
_SECONDS = 30 * 60
_LEFT_KEPT = 20


def submit_undo(person: Person, write_id: int) -> Job:
    """Raises TooMany or AssistantUnreachable."""
    request = {"write": write_id, "language": translation.get_language()}
    return submit(person, UNDO, request, queue=BULK, seconds=_SECONDS)


def latest_undo(person: Person, write_id: int) -> Job | None:
    return Job.of(person, UNDO).filter(request__write=write_id).order_by("created").last()


def run_undo(job_id: str) -> None:
    if job := Job.claim(job_id):
        with translation.override(job.request["language"]):
            job.publish(_result(job))


def _result(job: Job) -> dict[str, Any]:
    try:
        undone = undo(job.person, job.request["write"])
    except NotRestored as error:
        return {"error": str(error)}
    except Exception:
        log.exception("Job %s failed", job.pk)
        return {"error": _("The undo failed unexpectedly. The server's log has the cause.")}
    return {
        "records": undone.records,
        "left": undone.left[:_LEFT_KEPT],
        "more": len(undone.left[_LEFT_KEPT:]),
    }
