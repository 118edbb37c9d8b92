from worker.celery import app


@app.task(name="ping")
def ping() -> None:
    """Its stored result shows that a worker takes tasks from this queue and writes to this database."""
