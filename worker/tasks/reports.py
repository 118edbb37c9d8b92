from assistant.reports.jobs import REPORT, run_report
from worker.celery import app


@app.task(name=REPORT)
def report(job_id: str) -> None:
    run_report(job_id)
