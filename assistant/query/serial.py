"""The tree's JSON form, and its JSON Schema."""

import json
from dataclasses import MISSING, fields
from functools import cache
from typing import Any

from django.utils.http import urlencode
from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from assistant.query.errors import NotUnderstood, too_large
from assistant.query.tree import Condition, Node, Query
from assistant.register import addresses

_DEEPEST = 24
_MOST_OBJECTS = 200
_VALUES_TO_AN_OBJECT = 10


@cache
def _adapter() -> TypeAdapter[Query]:
    return TypeAdapter(Query)


def to_json(value: Any) -> Any:
    """Without what is as by default, and without the words that each node stands for."""
    if isinstance(value, tuple):
        return [to_json(each) for each in value]
    if not isinstance(value, Node):
        return int(value) if isinstance(value, float) and value.is_integer() else value
    entries = ((each, getattr(value, each.name)) for each in fields(value))
    return {
        each.name: to_json(given)
        for each, given in entries
        if each.name != "said" and (each.name == "type" or each.default is MISSING or given != each.default)
    }


def condition_from_json(given: Any) -> Condition:
    condition = from_json({"list": "", "where": given}).where
    if not condition:
        raise _not_a_query("where", "Field required")
    return condition


def from_json(given: Any) -> Query:
    if _size(given, 0) > _MOST_OBJECTS:
        raise too_large()
    try:
        return _adapter().validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise _not_a_query(".".join(map(str, first["loc"])), first["msg"]) from None


def _not_a_query(place: str, problem: str) -> NotUnderstood:
    message = _("This is not a query: {place}: {problem}.")
    return NotUnderstood(message.format(place=place[:200], problem=problem[:200]), [place[:200]])


def _size(value: Any, depth: int) -> float:
    if depth > _DEEPEST:
        return _MOST_OBJECTS + 1
    if isinstance(value, dict):
        return 1 + sum(_size(each, depth + 1) for each in value.values())
    if isinstance(value, list):
        return len(value) / _VALUES_TO_AN_OBJECT + sum(_size(each, depth + 1) for each in value)
    return 0


def json_schema() -> dict[str, Any]:
    schema = _adapter().json_schema()
    for definition in schema["$defs"].values():
        definition["required"] = sorted(
            {*definition.get("required", ()), *({"type"} & definition["properties"].keys())}
        )
    return schema["$defs"]["Query"] | {"$defs": schema["$defs"]}


def url_of(query: Query) -> str:
    """The list page that shows the query's records."""
    given = {name: value for name, value in to_json(query).items() if name != "list"}
    address = addresses.of_list(query.list)
    text = json.dumps(given, ensure_ascii=False, separators=(",", ":"))
    return f"{address}?{urlencode({'query': text})}" if given else address
