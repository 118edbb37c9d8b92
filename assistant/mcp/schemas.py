"""JSON Schemas without what tells a client nothing. It may give the whole list of tools to its model."""

from typing import Any

Schema = dict[str, Any]

_UNTOLD = ("title", "discriminator", "pattern", "maxLength", "maxItems")
"""The only pattern keeps NUL out of a text. A call that is too long is told so."""
_TOO_FAR_TO_MATTER = 1e15
_EMPTY: tuple[Any, ...] = (None, "", [], {})
_UNIONS = {"#/$defs/Field": "Value", "#/$defs/All": "Condition"}
"""The tree's, by their first member."""
_FOR_PAGES = ("Chip", "Passage")
"""Parts of a result that serve to draw it. Every tool would repeat their fields."""
_USUAL = ("search", "open", "overdue", "expired", "owner", "status", "priority", "criticality", "framework")
_SHAPING = ("order_by", "group_by", "limit", "offset")
_IN_OUTLINE = ("total", "records", "outcome", "summary", "results", "feedback", "questions")


def usual_arguments(schema: Schema) -> Schema:
    """Of a list tool, which takes the others all the same."""
    known = compact(schema)["properties"]
    filters = {name: known[name] for name in _USUAL if name in known}
    return {"type": "object", "properties": filters | {name: _type_of(known[name]) for name in _SHAPING}}


def outline(schema: Schema) -> Schema:
    """Of a reply: its main fields."""
    known = schema["properties"]
    return {
        "type": "object",
        "properties": {name: _type_of(known[name]) for name in _IN_OUTLINE if name in known},
    }


def _type_of(schema: Schema) -> Schema:
    return {"type": schema["type"]}


def compact(schema: Schema) -> Schema:
    unions: dict[str, Schema] = {}
    shortened = _shortened(schema, unions)
    for name in shortened.get("$defs", {}).keys() & _FOR_PAGES:
        shortened["$defs"][name] = {"type": "object"}
    return shortened | {"$defs": shortened["$defs"] | unions} if unions else shortened


def _shortened(schema: Any, unions: dict[str, Schema]) -> Any:
    if not isinstance(schema, dict):
        return schema
    kept = {key: part for key, part in schema.items() if key not in _UNTOLD}
    if kept.get("maximum", 0) >= _TOO_FAR_TO_MATTER:
        del kept["minimum"], kept["maximum"]
    if "default" in kept and (kept["default"] in (*_EMPTY, 0) or "const" in kept):
        del kept["default"]
    for key in kept.keys() & {"properties", "$defs"}:
        # Only a planner says which words a node stands for.
        kept[key] = {name: _shortened(part, unions) for name, part in kept[key].items() if name != "said"}
    if "items" in kept:
        kept["items"] = _shortened(kept["items"], unions)
    if kept.get("additionalProperties") is True:
        del kept["additionalProperties"]
    if "oneOf" in kept:
        name = _UNIONS[kept["oneOf"][0]["$ref"]]
        unions[name] = {"oneOf": kept.pop("oneOf")}
        kept["$ref"] = f"#/$defs/{name}"
    if "anyOf" in kept:
        options = [_shortened(option, unions) for option in kept.pop("anyOf")]
        are_bare = all(option.keys() == {"type"} for option in options)
        kept |= {"type": [option["type"] for option in options]} if are_bare else {"anyOf": options}
    return kept
