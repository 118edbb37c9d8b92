"""The `askgrc` command: Django's management commands, with hyphens allowed in their names."""

import gc
import json
import os
import sys
from importlib.metadata import version

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from config import env, home


def main() -> None:
    gc.set_threshold(50_000)  # Start-up makes many objects and frees few. Servers set it back.
    name, *arguments = sys.argv[1:] or ["--help"]
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.workstation" if name == "assist" else "config.settings"
    if name == "--version":
        print(version("askgrc"))
        return
    try:
        if name == "demo" and not env.variable("ASKGRC_HOME"):
            os.environ["ASKGRC_HOME"] = home.DEMO_HOME
        django.setup()
        if name in ("-h", "--help", "help") and not arguments:
            print(_overview())
        else:
            execute_from_command_line(["askgrc", name.replace("-", "_"), *arguments])
    except env.ConfigurationError as error:
        if "--json" in arguments:
            print(json.dumps({"error": str(error)}))
        sys.exit(str(error))


def _overview() -> str:
    ours = {name: app for name, app in get_commands().items() if app.startswith(("assistant", "worker"))}
    lines = [f"  {name:24}{load_command_class(app, name).help}" for name, app in sorted(ours.items())]
    return "\n".join(
        ["usage: askgrc COMMAND [--help]", "", *lines, "", "Django's commands work too: migrate, check…"]
    )


if __name__ == "__main__":
    main()
