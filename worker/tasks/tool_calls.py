from assistant.jobs.tool_calls import CALL, answer_call
from worker.celery import app


@app.task(name=CALL)
def call_tool(job_id: str) -> None:
    answer_call(job_id)
