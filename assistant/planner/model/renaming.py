"""A query with other names for its values, people and records."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.paths import column_named, hop_named
from assistant.register import catalog
from assistant.register.lists import Column, List

Rename = Callable[[Column | None, tuple[str, ...]], tuple[str, ...]]
"""The column is None where the query is malformed, which is for the resolver to say."""

_TIME = re.compile(r"\d{4}(-Q\d|-\d\d(-\d\d)?)?")


def renamed(query: tree.Query, rename: Rename) -> tree.Query:
    found: tree.Query = _renamed(query, catalog.current().get(query.list), rename)
    return found


def _renamed(node: Any, list_: List | None, rename: Rename) -> Any:
    match node:
        case tuple():
            return tuple(_renamed(each, list_, rename) for each in node)
        case tree.Among(name, values):
            return replace(node, values=rename(_column(list_, name), values))
        case tree.Compare(tree.Field(name, via), _, tree.Constant(str(value))) if not _TIME.fullmatch(value):
            for link in via:
                list_ = _beyond(list_, link)
            other, *_more = rename(_column(list_, name), (value,))
            return replace(node, right=tree.Constant(other, said=node.right.said))
        case tree.Linked(str(link)) | tree.Aggregate(over=str(link)):
            list_ = _beyond(list_, link)
    if not isinstance(node, tree.Node):
        return node
    return replace(node, **{f.name: _renamed(getattr(node, f.name), list_, rename) for f in fields(node)})


def _column(list_: List | None, name: str) -> Column | None:
    with suppress(NotUnderstood):
        return column_named(list_, name) if list_ else None
    return None


def _beyond(list_: List | None, link: str) -> List | None:
    with suppress(NotUnderstood):
        return hop_named(list_, link).to if list_ else None
    return None
