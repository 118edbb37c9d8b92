from argparse import ArgumentParser
from typing import Any

import uvicorn

from worker.serving import ServerCommand, add_address


class Command(ServerCommand):
    help = "Run the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)

    def handle(self, host: str, port: int, **_: Any) -> None:
        # No access log: addresses hold search words and sign-in links.
        uvicorn.run(
            "config.asgi:application",
            host=host,
            port=port,
            access_log=False,
            log_config=None,
            server_header=False,
            # Long polls would hold a stop up. Their browsers ask again.
            timeout_graceful_shutdown=5,
        )
