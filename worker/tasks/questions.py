from assistant import cpu_slots
from assistant.jobs.questions import ASK, answer_question
from worker.celery import app


@app.task(name=ASK)
def ask(job_id: str) -> None:
    with cpu_slots.held():
        answer_question(job_id)
