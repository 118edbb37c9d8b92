from django.contrib.sessions.backends.db import SessionStore
from oauth2_provider.models import clear_expired

from assistant.accounts.models import CacheEntry
from assistant.api.models import Token
from assistant.exchange.models import Upload
from assistant.jobs.chat import forget_abandoned_chats
from assistant.jobs.models import Heartbeat, Job, Sight
from worker.celery import app


@app.task(name="purge")
def purge() -> None:
    Job.purge()
    Sight.purge()
    Upload.purge()
    forget_abandoned_chats()
    Heartbeat.purge()
    CacheEntry.purge()
    SessionStore.clear_expired()
    Token.purge()
    clear_expired()
