from django.contrib.sessions.backends.db import SessionStore

from assistant.jobs.models import Job, Pulse
from assistant.web.models import FailedSignIn
from worker.celery import app


@app.task(name="purge")
def purge() -> None:
    Job.purge()
    Pulse.purge()
    FailedSignIn.purge()
    SessionStore.clear_expired()
