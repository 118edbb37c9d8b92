"""An identifier in a plan comes from an earlier step or from the asker, never from a model's imagination."""

import re
from typing import Any

from django.utils.translation import gettext as _

from assistant.planner.plan import PLACEHOLDER, is_id_argument
from assistant.query.errors import NotUnderstood
from assistant.query.results import Result

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


class Ungrounded(NotUnderstood):
    def __init__(self, name: str):
        super().__init__(
            _("I will not use “{name}”: its value is not from your question.").format(name=name), [name]
        )


def grounded(arguments: dict[str, Any], earlier: list[Result], said: str) -> dict[str, Any]:
    """`arguments` with each `$N.id` replaced. The steps that they refer to have records."""
    resolved: dict[str, Any] = {}
    for name, value in arguments.items():
        if isinstance(value, dict):
            value = grounded(value, earlier, said)
        elif is_id_argument(name) and value not in (None, ""):
            name, value = _identifier(name, value, earlier, said)
        if resolved.get(name) and value:
            raise Ungrounded(name)
        resolved[name] = value if value not in (None, "", []) else resolved.get(name, value)
    return resolved


def _identifier(name: str, value: Any, earlier: list[Result], said: str) -> tuple[str, str]:
    if not isinstance(value, str):
        raise Ungrounded(name)
    if (step := PLACEHOLDER.fullmatch(value)) and 1 <= int(step[1]) <= len(earlier):
        return name, earlier[int(step[1]) - 1].records[0].id
    if step or not re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", said, re.IGNORECASE):
        raise Ungrounded(name)
    if UUID.fullmatch(value):
        return name, value
    # To the asker, a record's identifier is its reference.
    return ("reference" if name == "id" else name.removesuffix("_id")), value
