"""One tool call as a job, for a tool that must not run in a web process: it embeds its query."""

from typing import Any

from assistant.engine.catalog import offered_tools
from assistant.engine.execution import run_tool
from assistant.errors import AssistantUnreachable, Unavailable
from assistant.jobs.models import Job
from assistant.jobs.questions import reader_of
from assistant.jobs.queue import submit
from assistant.query.errors import NotUnderstood
from assistant.query.results import Result
from assistant.register.models import Person

CALL = "call_tool"


def call_tool(person: Person, name: str, arguments: Any) -> Result:
    """In this process. Every way in which it can fail is a result with an `error`."""
    if not (tool := offered_tools().get(name)):
        return Result(tool=name, error="not_understood", notices=[f"There is no tool named “{name}” here."])
    try:
        return run_tool(tool, person, {} if arguments is None else arguments)
    except NotUnderstood as error:
        return Result(tool=name, error="not_understood", notices=[error.message])
    except Unavailable as error:
        return Result(tool=name, error="failed", notices=[error.detail])


def submit_call(person: Person, name: str, arguments: dict[str, Any]) -> Job:
    return submit(person, CALL, {"tool": name, "arguments": arguments, "sees_phi": person.sees_phi})


def answer_call(job_id: str) -> None:
    if job := Job.claim(job_id):
        job.publish(call_tool(reader_of(job), job.request["tool"], job.request["arguments"]).model_dump())


def result_of(job: Job) -> Result:
    if not job.result:
        raise AssistantUnreachable("No worker answered in time. Run: askgrc doctor")
    return Result.model_validate(job.result)
