from assistant import lane
from assistant.jobs.questions import ASK, answer_question
from worker.celery import app


@app.task(name=ASK)
def ask(job_id: str) -> None:
    with lane.inside():
        answer_question(job_id)
