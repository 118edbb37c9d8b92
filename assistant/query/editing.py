"""A query, after one of its chips was changed or removed."""

from dataclasses import replace
from typing import Any

from assistant.query import tree


def part_at(query: tree.Query, place: str) -> object:
    """None if the query has no such chip."""
    name, _dot, position = place.partition(".")
    if name not in ("where", "by", "measures", "having", "order", "limit", "per", "as_of"):
        return None
    if name not in ("where", "by", "measures"):
        return getattr(query, name)
    parts = tree.conjuncts(query.where) if name == "where" else getattr(query, name)
    return parts[int(position)] if position.isdecimal() and int(position) < len(parts) else None


def with_part(query: tree.Query, place: str, part: object) -> tree.Query:
    """None removes the part, and with it whatever made no sense without it."""
    name, _dot, position = place.partition(".")
    changed: Any = part
    if name in ("where", "by", "measures"):
        parts: list[Any] = list(tree.conjuncts(query.where) if name == "where" else getattr(query, name))
        parts[int(position) : int(position) + 1] = [part] if part else []
        changed = tree.all_of(*parts) if name == "where" else tuple(parts)
    query = replace(query, **{name: changed})
    if name == "by" and not query.by:
        query = replace(query, having=None, order=None, limit=None)
    if name in ("order", "limit") and not query.by:
        query = replace(query, measures=())
    if name == "order" and not part:
        query = replace(query, limit=None, per=None)
    return replace(query, per=None) if name == "limit" and not part else query
