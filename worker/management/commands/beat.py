from typing import Any

from worker.celery import app
from worker.serving import ServerCommand


class Command(ServerCommand):
    help = "Run the scheduler alone. There must be only one."

    def handle(self, **_: Any) -> None:
        app.start(["--quiet", "beat"])
