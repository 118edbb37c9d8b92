"""Arguments as the address of a list page, and back, so that a link shows the very same records."""

import json
from typing import Any

from django.http import QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from assistant.register.kinds import Kind
from assistant.tools.arguments import arguments_of

_NOT_FOR_PAGES = ("limit", "group_by", "show")


def list_url(kind: Kind, arguments: dict[str, Any]) -> str:
    query = urlencode(query_pairs(arguments))
    return reverse("records", args=[kind.name]) + (f"?{query}" if query else "")


def query_pairs(arguments: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (name, item if isinstance(item, str) else json.dumps(item, ensure_ascii=False))
        for name, value in arguments.items()
        if name not in _NOT_FOR_PAGES
        for item in (value if isinstance(value, list) else [value])
    ]


def from_query(kind: Kind, query: QueryDict) -> dict[str, Any]:
    """Not validated: what cannot be read stays text, for validation to name."""
    known = arguments_of(kind)
    arguments: dict[str, Any] = {}
    for name, texts in query.lists():
        type_ = known[name].schema["type"] if name in known else "string"
        if type_ == "array":
            arguments[name] = list(filter(None, texts))
        else:
            arguments[name] = texts[-1] if type_ == "string" else _decoded(texts[-1])
    return arguments


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
