"""The plan's JSON Schema, from the catalog, narrowed to what the question can need.

It only steers the model: every plan is validated again by the tools.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from assistant.planner.model.findings import Findings
from assistant.planner.plan import Step
from assistant.register.kinds import Kind, Type
from assistant.tools.arguments import Argument, Schema, arguments_of
from assistant.tools.catalog import Tool

_MOST_VALUES = 10
# A wide schema costs tokens, so these forms are left out unless the vocabulary found them.
_RARE = {
    "scope_only",
    "scope_id",
    "reference_not",
    "<link>_not",
    "<number>_above",
    "<number>_below",
    "filled",
}
_NESTED = {"search", "id", "reference", "owner", "open", "overdue", "expired", "<choice>", "<text>"}


def plan_schema(findings: Findings, found: list[Step], max_steps: int) -> Schema:
    """`found` is `findings.steps` as the model is told of them."""
    tools = findings.reading.tools
    if findings.is_whole:
        branches = [_step(step.tool, _as_found(tools[step.tool].arguments, step.arguments)) for step in found]
        return _object({"steps": _steps(branches, min(len(found), max_steps))}, required=True)

    named = findings.named_kinds
    said = {name for step in found for name in _argument_names(step.arguments)}
    branches = [
        _step(tool.name, _any_of(tool.arguments.values(), said, named)) for tool in _candidates(findings)
    ]
    properties = {"steps": _steps(branches, max_steps)}
    if words := findings.unplaced:
        properties["small_talk"] = _array({"type": "string", "enum": words})
    return _object(properties, required=True)


def _candidates(findings: Findings) -> list[Tool]:
    """An unknown word may name a kind, but only one that is linked to the one found."""
    tools = list(findings.reading.tools.values())
    if not findings.kind or findings.kind.name == "scopes":
        return tools
    kinds = {findings.kind, *findings.named_kinds}
    kinds |= {link.kind for link in findings.kind.incoming.values()}
    kinds |= {link.target for link in findings.kind.columns_of(Type.LINK) if link.name != "scope"}
    return [tool for tool in tools if tool.kind in kinds]


def _as_found(known: Mapping[str, Argument], arguments: dict[str, Any]) -> Schema:
    """These arguments alone, each still optional, in the order in which the model reads them."""
    properties = {}
    for name, value in arguments.items():
        schema = _portable(known[name].schema)
        if known[name].is_nested:
            schema = _as_found(arguments_of(known[name].inner_kind), value)
        elif isinstance(value, list) and "enum" in schema["items"]:
            schema = _array({"type": "string", "enum": value})
        elif isinstance(value, list):
            schema["maxItems"] = len(value)
        elif "enum" in schema:
            schema["enum"] = [value]
        properties[name] = schema
    return _object(properties)


def _any_of(arguments: Iterable[Argument], said: Collection[str], nestable: Collection[Kind] = ()) -> Schema:
    properties = {}
    for argument in arguments:
        if argument.is_nested and (kind := argument.inner_kind) in nestable:
            inner = (
                each for each in arguments_of(kind).values() if each.form in _NESTED or each.name in said
            )
            properties[argument.name] = _any_of((each for each in inner if each.condition), said)
        elif not argument.is_nested and (argument.name in said or not _is_rare(argument)):
            properties[argument.name] = _portable(argument.schema)
    return _object(properties)


def _is_rare(argument: Argument) -> bool:
    return argument.form in _RARE or argument.name.startswith("sensitivity")


def _argument_names(arguments: dict[str, Any]) -> set[str]:
    nested = (_argument_names(value) for value in arguments.values() if isinstance(value, dict))
    return set(arguments).union(*nested)


def _portable(schema: Schema) -> Schema:
    """Only the keywords that all providers take. A format would also forbid `$1.id`."""
    if schema["type"] == "array":
        return _array(_portable(schema["items"]))
    return {keyword: schema[keyword] for keyword in ("type", "enum") if keyword in schema}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items, "maxItems": len(items.get("enum", ())) or _MOST_VALUES}


def _steps(branches: list[Schema], most: int) -> Schema:
    return {"type": "array", "items": {"anyOf": branches} if branches[1:] else branches[0], "maxItems": most}


def _step(tool: str, arguments: Schema) -> Schema:
    """`tool` comes first: OpenAI tells branches apart by their first key, and grammars keep the order."""
    return _object({"tool": {"type": "string", "enum": [tool]}, "arguments": arguments}, required=True)


def _object(properties: dict[str, Schema], required: bool = False) -> Schema:
    names = list(properties) if required else []
    return {"type": "object", "properties": properties, "required": names, "additionalProperties": False}
