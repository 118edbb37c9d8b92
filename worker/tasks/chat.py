from assistant.jobs.chat import CHAT, answer_chat
from worker.celery import app


@app.task(name=CHAT)
def chat(job_id: str) -> None:
    answer_chat(job_id)
