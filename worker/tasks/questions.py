from assistant.jobs.questions import ASK, answer_question
from worker.celery import app


@app.task(name=ASK)
def ask(job_id: str) -> None:
    answer_question(job_id)
