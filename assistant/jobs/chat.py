"""The code assistant's prompt as a job. The row stays for the rate limit; its prompt and reply do not."""

import logging
from dataclasses import asdict, dataclass
from typing import Any

from django.utils import timezone

from assistant.engine.code_help import INSTRUCTIONS
from assistant.errors import AssistantDisabled, AssistantUnreachable, Unavailable
from assistant.jobs.models import Job
from assistant.jobs.queue import submit
from assistant.policy import gate
from assistant.policy.effective import current_policy
from assistant.policy.resolver import is_managed
from assistant.providers.endpoints import chat_endpoint
from assistant.register.models import Person
from assistant.register.roles import ASSIST
from config import env

log = logging.getLogger(__name__)

CHAT = "chat"
SCOPE = "code_only"


@dataclass
class NoReply(Exception):
    status: int
    code: str
    detail: str


def check_permission(person: Person) -> None:
    if not (person.is_active and person.has_perm(ASSIST)):
        raise NoReply(403, "permission_denied", f"Your role does not include the {ASSIST} permission.")


def submit_chat(person: Person, prompt: str) -> Job:
    """Raises NoReply or TooMany."""
    _admit(person)
    try:
        return submit(person, CHAT, {"prompt": prompt})
    except Unavailable as error:
        raise NoReply(503, error.code, error.detail) from None


def answer_chat(job_id: str) -> None:
    if not (job := Job.claim(job_id)):
        return
    try:
        result = _ask(job)
    except NoReply as refusal:
        result = {"no_reply": asdict(refusal)}
    except Exception:
        log.exception("Job %s failed", job.pk)
        result = {"no_reply": asdict(NoReply(500, "server_error", "The server failed. Its log says where."))}
    job.publish(result)
    Job.objects.filter(pk=job.pk, state=Job.State.DONE).update(request={})


def take_reply(job: Job) -> dict[str, Any]:
    """Gives it once, for a job that is over. Raises NoReply."""
    Job.objects.filter(pk=job.pk).update(request={}, result=None)
    if not job.result:
        raise NoReply(503, AssistantUnreachable.code, "No worker answered in time. Run: askgrc doctor")
    if refusal := job.result.get("no_reply"):
        raise NoReply(**refusal)
    return job.result


def forget_abandoned_chats() -> None:
    """For those whose client left, or whose web process or worker died."""
    over = Job.objects.filter(task=CHAT, deadline__lt=timezone.now())
    over.exclude(request={}, result__isnull=True).update(request={}, result=None)


def _admit(person: Person) -> str:
    """Gives the model's name. It runs again in the worker, as the role or the policy may have changed."""
    check_permission(person)
    configuration = env.current()
    if not is_managed(mode := current_policy(configuration).mode):
        detail = f"The server relays no prompt while ASKGRC_AI_MODE ([ai] mode) is {mode}."
        raise NoReply(409, "mode_not_managed", detail)
    try:
        endpoint = chat_endpoint(configuration.assistant)
        endpoint.check_key()
    except Unavailable as error:
        raise NoReply(503, error.code, error.detail) from None
    return endpoint.model


def _ask(job: Job) -> dict[str, Any]:
    model = _admit(job.person)
    try:
        reply = gate.chat(INSTRUCTIONS, job.request["prompt"], username=job.person.username)
    except Unavailable as error:
        status = 503 if isinstance(error, AssistantDisabled) else 502
        raise NoReply(status, error.code, error.detail) from None
    # PostgreSQL stores no NUL in JSON.
    return {"reply": reply.replace("\0", ""), "model": model, "data_scope": SCOPE}
