from argparse import ArgumentParser
from importlib.resources import files
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.management import CommandError, call_command

from assistant import command
from assistant.register.models import Person, Record
from assistant.web.sign_in import sign_in_link
from config import env, home
from worker.serving import settle_memory
from worker.supervisor import run_apart, supervise

_SETTINGS: dict[str, dict[str, Any]] = {
    "ai": {"environment": "dev", "data_scope": "synthetic"},
    "assistant": {"enabled": True, "provider": "builtin", "semantic_enabled": True},
}


class Command(command.Command):
    help = "Set a home up with the demo register, and serve it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-serve", action="store_true", help="only set it up")
        command.add_port(parser)

    def handle(self, no_serve: bool, port: int, **_: Any) -> None:
        self._set_up()
        self._index()
        link = sign_in_link(Person.objects.get(username="ciso"), port)
        self.tell(f"The demo is in {settings.HOME}. Set ASKGRC_HOME to that to use it with other commands.")
        if (provider := env.current().assistant.provider) != "builtin":
            self.tell(
                f"Your environment, .env or askgrc.toml overrides the demo: questions go to {provider}."
            )
        if no_serve:
            self.stdout.write(link)
        else:
            checks.run_checks()  # They load every module, which the parts then share.
            settle_memory()
            supervise("127.0.0.1", port, on_ready=lambda: self._invite(link))

    def _set_up(self) -> None:
        is_new = not (Person.objects.exists() or Record.objects.exists())
        if not is_new and not home.is_demo(settings.HOME):
            raise CommandError(
                f"{settings.HOME} holds a register, which the demo never joins. Use another ASKGRC_HOME."
            )
        if is_new:
            home.save_settings(settings.HOME, _SETTINGS)
            self.stderr.style_func = str
            call_command("import", Path(str(files("assistant.register") / "demo")), stdout=self.stderr)
            home.mark_as_demo(settings.HOME)

    def _index(self) -> None:
        if env.current().assistant.semantic_enabled and not run_apart("rebuild_semantic_index"):
            self.tell("Until the index is built, topic questions use words alone.")

    def _invite(self, link: str) -> None:
        self.tell("Open this link to sign in as the CISO, then press Ctrl+K. Ctrl+C stops the demo.")
        self.stdout.write(link)
        self.stdout.flush()
