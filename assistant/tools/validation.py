"""Nothing is dropped silently: an argument is honoured, or named as not understood."""

import math
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from assistant.query.errors import NotUnderstood
from assistant.tools.arguments import TEXT, Argument, several


def validated(known: Mapping[str, Argument], given: Any) -> dict[str, Any]:
    """Null or empty means absent, and one value stands for a list of one."""
    if not isinstance(given, dict):
        raise NotUnderstood(_("The arguments must be an object."))
    arguments = {name: value for name, value in given.items() if not _is_absent(known.get(name), value)}
    for name, value in arguments.items():
        if name not in known:
            raise NotUnderstood(_("I cannot filter these records by “{name}”.").format(name=name), [name])
        if known[name].schema["type"] == "array" and not isinstance(value, list):
            arguments[name] = [value]
        if not _fits(known[name], arguments[name]):
            message = _("“{value}” is not a possible value of {column}.")
            raise NotUnderstood(message.format(value=str(value)[:200], column=name), [name])
        if known[name].schema["type"] == "integer":
            arguments[name] = int(value)  # JSON Schema takes 5.0 for an integer
    return arguments


def _is_absent(argument: Argument | None, value: Any) -> bool:
    if value == {}:
        # `"lacks_risks": {}` asks for those with no risk at all.
        return not (argument and argument.is_nested and not argument.column)
    return value in (None, "", [])


def _fits(argument: Argument, value: Any) -> bool:
    from jsonschema import Draft202012Validator  # Slow to load, and `query` has no use for it.

    # A register may hold a status of its own, so the condition checks a choice, against the data too.
    is_choice = argument.column and argument.column.built_in_values
    schema = several(TEXT) if is_choice else argument.schema
    if isinstance(value, float) and math.isnan(value):
        return False
    return Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER).is_valid(value)
