"""The Celery app. Its tasks are the same on Redis and on the embedded file queue."""

import os
import pkgutil
from pathlib import Path
from typing import Any

from celery import Celery
from celery.schedules import crontab
from celery.signals import setup_logging

from config import env
from config.broker import broker_settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("askgrc", task_cls="worker.running:Task")
app.conf.update(
    **broker_settings(env.current().server.redis_url, env.current().home),
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    imports=[
        f"worker.tasks.{module.name}" for module in pkgutil.iter_modules([Path(__file__).with_name("tasks")])
    ],
    task_default_queue="questions",
    # Acknowledged early: a late acknowledgement runs slow tasks twice. A job's row tracks lost work.
    task_acks_late=False,
    worker_prefetch_multiplier=1,
    worker_pool="threads",
    result_backend="django-db",
    result_expires=24 * 3600,
    # One time zone for all: a crontab in another one than the app's fires without end.
    timezone="UTC",
    beat_scheduler="worker.heartbeat:Scheduler",
    beat_schedule={
        "purge": {"task": "purge", "schedule": 60, "options": {"expire_seconds": 60}},
        "send_digests": {
            "task": "send_digests",
            "schedule": 30,
            "options": {"queue": "bulk", "expire_seconds": 30},
        },
        "rebuild_semantic_index": {
            "task": "rebuild_semantic_index",
            "schedule": crontab(hour=3, minute=17),
            "options": {"queue": "bulk"},
        },
        "resume_semantic_index": {
            "task": "resume_semantic_index",
            "schedule": 60,
            "options": {"queue": "bulk", "expire_seconds": 60},
        },
    },
)
app.set_default()


@setup_logging.connect
def _keep_our_logging(**_: Any) -> None:
    """With any receiver here, Celery installs no handler of its own, which would quote exceptions."""
