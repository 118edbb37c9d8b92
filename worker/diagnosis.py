"""What `askgrc doctor` tries, one part at a time. Each examination gives what it saw, or raises Fault."""

import time
from collections.abc import Callable
from uuid import uuid4

from celery.exceptions import TimeoutError as NoResult
from django.conf import settings
from django.core import checks
from django.core.management import CommandError
from django.db import Error as DatabaseError
from django.db import connection

from assistant.broker import send
from assistant.database import DatabaseBehind, prepare_database
from assistant.errors import AssistantUnreachable, Unavailable
from assistant.planner.model.reply import read_draft
from assistant.policy import gate
from assistant.policy.effective import IN_PROCESS, assistant_refusal, current_policy, posture_problem
from assistant.providers.endpoints import chat_endpoint, embedding_endpoint, embedding_provider
from config import env
from worker.celery import app

_EMPTY_PLAN = {
    "type": "object",
    "properties": {"steps": {"type": "array", "items": {"type": "string"}, "maxItems": 0}},
    "required": ["steps"],
    "additionalProperties": False,
}


class Fault(Exception):
    """Says what is wrong, and how to mend it."""


class Skipped(Exception):
    """Says why there is nothing to try."""


class Examination:
    def __init__(self, worker_seconds: float):
        self.worker_seconds = worker_seconds
        self.ping_id = str(uuid4())

    def parts(self) -> list[tuple[str, Callable[[], str], set[str]]]:
        """Each part's name, its examination, and the parts without which that would tell nothing."""
        return [
            ("settings", self.settings, set()),
            ("database", self.database, set()),
            ("broker", self.broker, set()),
            ("worker", self.worker, {"database", "broker"}),
            ("provider", self.provider, {"database"}),
            ("embeddings", self.embeddings, {"database"}),
        ]

    def settings(self) -> str:
        policy, messages = current_policy(), checks.run_checks()
        if problem := posture_problem(policy):
            raise Fault(problem)
        lines = [f"{message.msg} {message.hint or ''}".strip() for message in messages]
        if any(message.is_serious(checks.WARNING) for message in messages):
            raise Fault("\n".join(lines))
        return "\n".join(
            [f"{policy.environment}: mode {policy.mode}, data scope {policy.data_scope}", *lines]
        )

    def database(self) -> str:
        is_embedded = connection.vendor == "sqlite"
        try:
            prepare_database()
        except DatabaseBehind as error:
            raise Fault(str(error)) from None
        except CommandError:
            raise Fault("PostgreSQL cannot be reached. Start it, or correct DATABASE_URL.") from None
        except (DatabaseError, OSError) as error:
            where = f"the disk and the rights of {settings.HOME}" if is_embedded else "DATABASE_URL's rights"
            raise Fault(f"The database cannot be used ({type(error).__name__}). Check {where}.") from None
        return f"SQLite in {settings.HOME}" if is_embedded else "PostgreSQL, up to date"

    def broker(self) -> str:
        is_redis = env.current().server.redis_url is not None
        try:
            send("ping", task_id=self.ping_id, expires=self.worker_seconds + 60)
        except AssistantUnreachable:
            if app.conf.broker_use_ssl:
                raise Fault(
                    "Redis cannot be reached over TLS. Start it, or correct REDIS_URL. Its certificate must "
                    "name that host and, if its authority is private, the URL needs ?ssl_ca_certs=FILE."
                ) from None
            if is_redis:
                raise Fault("Redis cannot be reached. Start it, or correct REDIS_URL.") from None
            raise Fault(f"The queue cannot be written. Check the rights of {settings.HOME}.") from None
        return "Redis" if is_redis else "files in the home"

    def worker(self) -> str:
        try:
            app.AsyncResult(self.ping_id).get(timeout=self.worker_seconds, interval=0.05)
        except NoResult:
            raise Fault(
                f"None took a task within {self.worker_seconds:g} s. Run askgrc serve, or askgrc worker, "
                "with this ASKGRC_HOME, DATABASE_URL and REDIS_URL."
            ) from None
        return "it ran a task"

    def provider(self) -> str:
        assistant = env.current().assistant
        if not assistant.enabled or current_policy().mode == "off":
            raise Skipped(assistant_refusal())
        if assistant.provider in IN_PROCESS:
            return "the built-in planner, which calls none"

        def call() -> str:
            gate.plan("Reply with JSON only.", 'Reply {"steps":[]}', _EMPTY_PLAN, username="").read(
                read_draft
            )
            endpoint = chat_endpoint(assistant)
            return f"{endpoint.model} at {endpoint.address}"

        return _round_trip(call)

    def embeddings(self) -> str:
        assistant = env.current().assistant
        if not assistant.semantic_enabled or current_policy().mode == "off":
            raise Skipped("Semantic search is off.")
        if embedding_provider(assistant) in IN_PROCESS:
            raise Skipped("They are computed in process.")

        def call() -> str:
            gate.embed_query("test", username="")
            endpoint = embedding_endpoint(assistant)
            return f"{endpoint.model} at {endpoint.address}"

        return _round_trip(call)


def _round_trip(call: Callable[[], str]) -> str:
    started = time.monotonic()
    try:
        return f"{call()} replied in {time.monotonic() - started:.1f} s"
    except Unavailable as error:
        raise Fault(f"{error.detail} ({error.code})") from None
