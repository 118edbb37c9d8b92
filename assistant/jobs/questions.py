"""A question as a job: submitted by a surface, answered by the worker, read back by its asker."""

import logging

from assistant.engine.answer import ACCESS_CHANGED, Answer, unavailable, withdrawn
from assistant.engine.ask import ask
from assistant.errors import AssistantDisabled
from assistant.jobs.models import Job
from assistant.jobs.provenance import Provenance, lists_behind
from assistant.jobs.queue import submit
from assistant.planner.plan import Question, Step
from assistant.policy.effective import assistant_refusal
from assistant.register.models import Person
from assistant.register.words import LANGUAGES

log = logging.getLogger(__name__)

ASK = "ask"


def submit_question(person: Person, question: Question) -> Job:
    """The text has passed `question_problem`. Raises Unavailable or TooMany."""
    if refusal := assistant_refusal():
        raise AssistantDisabled(refusal)
    return submit(person, ASK, question.model_dump() | {"sees_phi": person.sees_phi})


def answer_question(job_id: str) -> None:
    if not (job := Job.claim(job_id)):
        return
    reader = reader_of(job)
    provenance = Provenance.now(reader)

    def publish(answer: Answer, is_final: bool = False) -> None:
        if not job.first_result_at:
            provenance.catch_up(reader)
            if answer.outcome == "answered":
                provenance.narrow_to(lists_behind(answer))
        stored = answer.model_copy(update={"id": str(job.pk), "computed_at": provenance.at})
        job.publish(stored.model_dump() | {"provenance": provenance.model_dump(mode="json")}, is_final)

    try:
        answer = ask(reader, question_of(job), on_cards=publish)
    except Exception:
        log.exception("Job %s failed", job.pk)
        job.refresh_from_db()
        answer = _cut_short(job, "tool_failed")
    publish(answer, is_final=True)


def question_of(job: Job) -> Question:
    return Question.model_validate(job.request)


def reader_of(job: Job) -> Person:
    """The asker with their present rights, without `phi` records if that is how the job was submitted."""
    person = Person.objects.get(pk=job.person_id)
    return person if job.request.get("sees_phi", True) else person.without_phi()


def provenance_of(job: Job) -> Provenance:
    return Provenance.model_validate(job.result["provenance"]) if job.result else Provenance.now(job.person)


def plan_to_follow(earlier: Job) -> list[Step]:
    """What a follow-up question builds on. A declined follow-up leaves the thread where it was."""
    answer = answer_of(earlier)
    if not answer or answer.code == ACCESS_CHANGED:
        return []
    return answer.queries if answer.outcome == "answered" else question_of(earlier).previous


def answer_of(job: Job) -> Answer | None:
    """What there is so far, under its asker's present rights. Every surface reads an answer through this.

    Once `job.is_over`, there is always something.
    """
    answer = _stored(job)
    if not answer or (answer.outcome == "unavailable" and not answer.plan):
        return answer
    reader, provenance = reader_of(job), provenance_of(job)
    if provenance.is_untouched_for(reader):
        return answer
    if provenance.is_open_to(reader):
        return answer.model_copy(update={"is_stale": not provenance.is_current_for(reader)})
    return withdrawn(answer.language).model_copy(update={"id": answer.id, "computed_at": answer.computed_at})


def question_to_repeat(job: Job) -> Question | None:
    """None if the answer is withdrawn: the plans that its question builds on may name hidden records."""
    answer = answer_of(job)
    return question_of(job) if answer and answer.code != ACCESS_CHANGED else None


def _stored(job: Job) -> Answer | None:
    if job.is_over and job.state != Job.State.DONE:
        return _cut_short(job, "assistant_unreachable")
    return Answer.model_validate(job.result) if job.result else None


def _cut_short(job: Job, code: str) -> Answer:
    if job.result:
        return Answer.model_validate(job.result | {"degraded": True})
    return unavailable(code, question_of(job).language or LANGUAGES[0]).model_copy(update={"id": str(job.pk)})
