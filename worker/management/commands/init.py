from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from assistant import command
from assistant.register.models import Person
from assistant.register.roles import Role
from assistant.web.sign_in import sign_in_link
from config import env, home


class Command(command.Command):
    help = "Name the environment, create the first administrator and enable the built-in planner."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--environment", required=True, choices=["dev", "staging", "prod"])
        parser.add_argument("--admin", required=True, metavar="USER", help="the administrator's user name")
        parser.add_argument("--name", help="their full name, as the register's owners are written")
        command.add_port(parser)

    def handle(self, environment: str, admin: str, name: str | None, port: int, **_: Any) -> None:
        if home.is_demo(settings.HOME):
            raise CommandError(f"{settings.HOME} holds the demo. Give real data another ASKGRC_HOME.")
        person = Person.objects.named(admin) or Person(username=admin, name=name or admin, role=Role.ADMIN)
        if person.role != Role.ADMIN:
            raise CommandError(f"'{admin}' exists and is no administrator. Choose another user name.")
        try:
            person.clean_fields(exclude=["password"])
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        person.save()

        # A provider that was chosen, and left disabled, is not overridden.
        chosen = env.current().assistant.model_fields_set
        is_configured = chosen & {"enabled", "provider"}
        # This is real data, whatever the environment's name would imply.
        saved: dict[str, dict[str, Any]] = {"ai": {"environment": environment, "data_class": "phi"}}
        saved["assistant"] = {} if is_configured else {"enabled": True, "provider": "builtin"}
        if not chosen & {"semantic_enabled", "embed_provider", "embed_model"}:
            # Named, so that choosing a chat provider later does not send it every record's text.
            saved["assistant"] |= {"semantic_enabled": True, "embed_provider": "local"}
        self.tell(f"Settings are in {home.save_settings(settings.HOME, saved)}.")
        self.tell("Run `askgrc serve`, then open this link, which works once:")
        self.stdout.write(sign_in_link(person, port))
