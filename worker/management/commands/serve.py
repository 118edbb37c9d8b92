from argparse import ArgumentParser
from typing import Any

from assistant.web.sign_in import site_address
from worker.serving import ServerCommand, add_address
from worker.supervisor import supervise


class Command(ServerCommand):
    help = "Run the web server, a worker and beat together."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)

    def handle(self, host: str, port: int, **_: Any) -> None:
        ready = f"askgrc is at {site_address(port)}/ (Ctrl+C stops it)."
        supervise(host, port, on_ready=lambda: self.tell(ready))
