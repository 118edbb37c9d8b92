import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from assistant import command
from config import env
from worker.celery import app
from worker.serving import add_address, become_a_server, settle_memory

USER = "flower"
_TASKS_KEPT = 5000


class Command(command.Command):
    help = "Run Flower, a read-only view of workers and tasks."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser, default_port=5555)

    def handle(self, host: str, port: int, **_: Any) -> None:
        server = env.current().server
        if not server.redis_url:
            raise CommandError("Flower watches Redis, and the embedded queue has no events. Set REDIS_URL.")
        password = server.flower_password.get_secret_value() if server.flower_password else ""
        # Flower reads a comma as the start of another user.
        if len(password) < 12 or "," in password:
            raise CommandError(
                f"Set ASKGRC_FLOWER_PASSWORD to 12 characters or more, with no comma. The user is '{USER}'."
            )
        # Not an argument, which anyone on the host could read. Other variables could undo the options.
        for name in [name for name in os.environ if name.startswith("FLOWER_")]:
            del os.environ[name]
        os.environ["FLOWER_BASIC_AUTH"] = f"{USER}:{password}"
        # Flower reads the queues only through a transport whose name it knows. TLS is set apart from it.
        app.conf.broker_transport = "redis"
        become_a_server()
        settle_memory()
        options = [f"--address={host}", f"--port={port}", "--read_only", f"--max_tasks={_TASKS_KEPT}"]
        app.start(["--quiet", "flower", *options, "--purge_offline_workers=3600", "--logging=none"])
