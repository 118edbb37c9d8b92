"""The `askgrc` command: Django's management commands, with hyphens allowed in their names."""

import atexit
import gc
import io
import json
import os
import sys
from importlib.metadata import version

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from config import env, home

_HELP = ("-h", "--help", "help")
_OWN_SETTINGS = {
    **dict.fromkeys(("assist", "ai_policy"), "config.workstation"),
    **dict.fromkeys(("ask", "tool"), "config.reading"),
}


def main() -> None:
    gc.set_threshold(100_000)  # Start-up and questions make many objects, and leave few in cycles.
    atexit.register(gc.freeze)  # Nor is there any use in collecting them on the way out.
    if isinstance(sys.stdout, io.TextIOWrapper):  # Results are UTF-8, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    name, *arguments = sys.argv[1:] or ["--help"]
    os.environ["DJANGO_SETTINGS_MODULE"] = _settings_for(name, arguments)
    if name == "--version":
        print(version("askgrc"))
        return
    try:
        if name == "demo" and not env.variable("ASKGRC_HOME"):
            os.environ["ASKGRC_HOME"] = home.DEMO_HOME
        django.setup()
        if name in _HELP and not arguments:
            print(_overview())
        else:
            execute_from_command_line(["askgrc", name.replace("-", "_"), *arguments])
    except env.ConfigurationError as error:
        if "--json" in arguments:
            print(json.dumps({"error": str(error)}))
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _settings_for(name: str, arguments: list[str]) -> str:
    if name in _HELP or arguments in (["-h"], ["--help"]):
        return "config.usage"
    return _OWN_SETTINGS.get(name.replace("-", "_"), "config.settings")


def own_commands() -> dict[str, str]:
    ours = {name: app for name, app in get_commands().items() if app.startswith(("assistant", "worker"))}
    spelt = {"ai_policy": "ai-policy"}
    return {spelt.get(name, name): load_command_class(app, name).help for name, app in sorted(ours.items())}


def _overview() -> str:
    lines = "".join(f"  {name:24}{text}\n" for name, text in own_commands().items())
    return (
        f"usage: askgrc COMMAND [--help]\n\n{lines}\nDjango's commands work too, such as migrate and check."
    )


if __name__ == "__main__":
    main()
