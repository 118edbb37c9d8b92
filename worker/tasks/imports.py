from assistant.jobs.imports import IMPORT, run_import
from worker.celery import app


@app.task(name=IMPORT)
def import_upload(job_id: str) -> None:
    run_import(job_id)
