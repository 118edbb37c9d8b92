from argparse import ArgumentParser
from io import StringIO
from typing import Any

from django.core.management import call_command

from assistant.database import prepare_database
from assistant.register.models import Person
from assistant.web.sign_in import site_address
from config import env
from worker.serving import ServerCommand, add_address
from worker.supervisor import supervise

_ADMIN = "admin"


class Command(ServerCommand):
    help = "Run the web server, a worker and beat together."
    link = ""

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)
        parser.add_argument(
            "--init", action="store_true", help=f"set a new home up for real data, and sign `{_ADMIN}` in"
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        if options["init"]:
            self._set_up(options["port"])
        return super().execute(*args, **options)

    def handle(self, host: str, port: int, **_: Any) -> None:
        supervise(host, port, on_ready=lambda: self._invite(port))

    def _set_up(self, port: int) -> None:
        prepare_database()
        if Person.objects.exclude(username=_ADMIN, last_login=None).exists():
            return
        printed, environment = StringIO(), env.current().ai.environment or "prod"
        call_command(
            "init", environment=environment, admin=_ADMIN, port=port, stdout=printed, stderr=StringIO()
        )
        self.link = printed.getvalue()

    def _invite(self, port: int) -> None:
        self.tell(f"askgrc is at {site_address(port)}/ (Ctrl+C stops it).")
        if self.link:
            self.tell(f"Open this link to sign in as {_ADMIN}. It works once:")
            self.stdout.write(self.link)
            self.stdout.flush()
