import os
from argparse import ArgumentParser
from typing import Any

from assistant.broker import BULK, QUESTIONS
from config import env
from worker.celery import app
from worker.heartbeat import HeartbeatWriter
from worker.serving import ServerCommand
from worker.watchdog import Watchdog


class Command(ServerCommand):
    help = "Run a worker alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=[QUESTIONS, BULK], help="default: both")

    def handle(self, queue: str | None, **_: Any) -> None:
        server, queues = env.current().server, [queue] if queue else [QUESTIONS, BULK]
        options = [
            f"--hostname={queue or 'worker'}-{os.getpid()}@%h",
            f"--queues={','.join(queues)}",
            f"--concurrency={server.worker_threads}",
            "--without-mingle",
            "--without-gossip",
            # Celery's heartbeat is for Flower, which needs Redis.
            *([] if server.redis_url else ["--without-heartbeat"]),
        ]
        heartbeat = HeartbeatWriter(queues)
        Watchdog(queues, server.worker_threads, heartbeat).start()
        try:
            app.start(["--quiet", "worker", *options])
        finally:
            heartbeat.stop()
