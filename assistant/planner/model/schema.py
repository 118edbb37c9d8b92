"""The plan's JSON Schema: the tree's, with only the keywords that all providers take.

It only steers the model: every plan is validated again.
"""

from functools import cache
from typing import Any

from assistant.query.run import QUERY
from assistant.query.serial import json_schema
from assistant.tools.arguments import Schema

_UNIONS = {"Value": "Field", "Condition": "All"}
"""Each by one of its members."""
_OF_HISTORY = {"Changed", "Changes", "Was", "Periods", "as_of"}
"""Only the built-in planner asks of history."""


@cache
def plan_schema(max_steps: int) -> Schema:
    definitions: dict[str, Schema] = {}
    for name, definition in json_schema()["$defs"].items():
        if name not in _OF_HISTORY:
            definitions[name] = _portable(definition, definitions)
    step = _object({"tool": {"type": "string", "enum": [QUERY]}, "arguments": {"$ref": "#/$defs/Query"}})
    steps = {"type": "array", "items": step, "maxItems": max_steps}
    return _object({"steps": steps, "small_talk": {"type": "array", "items": {"type": "string"}}}) | {
        "$defs": definitions
    }


def _portable(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    if "oneOf" in schema:
        name = next(
            name for name, member in _UNIONS.items() if {"$ref": f"#/$defs/{member}"} in schema["oneOf"]
        )
        definitions[name] = {
            "anyOf": [each for each in schema["oneOf"] if each["$ref"].split("/")[-1] not in _OF_HISTORY]
        }
        return {"$ref": f"#/$defs/{name}"}
    if "anyOf" in schema:
        branches = [_portable(each, definitions) for each in schema["anyOf"] if each.get("type") != "null"]
        return {"anyOf": branches} if branches[1:] else branches[0]
    if "properties" in schema:
        kept_names = (name for name in schema["properties"] if name not in _OF_HISTORY)
        # `type` comes first: OpenAI tells branches apart by their first key, and grammars keep the order.
        names = sorted(kept_names, key=lambda name: (name != "type", name != "said"))
        properties = {name: _portable(schema["properties"][name], definitions) for name in names}
        return _object(properties) | {"required": schema["required"]}
    kept: dict[str, Any] = {keyword: schema[keyword] for keyword in ("type", "enum") if keyword in schema}
    if "const" in schema:
        kept["enum"] = [schema["const"]]
    return kept | ({"items": _portable(schema["items"], definitions)} if "items" in schema else {})


def _object(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
