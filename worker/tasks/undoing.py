from assistant.jobs.undoing import UNDO, run_undo
from worker.celery import app


@app.task(name=UNDO)
def undo_import(job_id: str) -> None:
    run_undo(job_id)
