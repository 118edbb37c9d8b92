from argparse import ArgumentParser
from typing import Any

from assistant.jobs.queue import BULK, QUESTIONS
from config import env
from worker.celery import app
from worker.serving import ServerCommand


class Command(ServerCommand):
    help = "Run a worker alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=[QUESTIONS, BULK], help="default: both")

    def handle(self, queue: str | None, **_: Any) -> None:
        queues = queue or f"{QUESTIONS},{BULK}"
        threads = env.current().server.worker_threads
        quiet = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
        app.start(["--quiet", "worker", f"--queues={queues}", f"--concurrency={threads}", *quiet])
