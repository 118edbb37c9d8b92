"""A list page's address: the list language's arguments, and a query tree for what those cannot say."""

import json
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from django.http import QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from assistant.query import tree
from assistant.query.editing import with_part
from assistant.query.serial import from_json, to_json
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.tools.adapter import query_of
from assistant.tools.arguments import arguments_of
from assistant.tools.validation import validated

_NOT_FOR_PAGES = ("limit", "offset", "group_by", "page")


@dataclass(frozen=True)
class Address:
    list: List
    arguments: dict[str, Any]
    tree: tree.Query

    @classmethod
    def of(cls, list_: List, given: QueryDict) -> "Address":
        """Raises NotUnderstood."""
        known, arguments = arguments_of(list_), dict[str, Any]()
        for name, texts in (pair for pair in given.lists() if pair[0] not in (*_NOT_FOR_PAGES, "query")):
            type_ = known[name].schema["type"] if name in known else "string"
            is_plain = type_ == "string"
            arguments[name] = (
                [*filter(None, texts)] if type_ == "array" else texts[-1] if is_plain else _decoded(texts[-1])
            )
        written = _decoded(given.get("query") or "{}")
        query = from_json(written | {"list": list_.name} if isinstance(written, dict) else written)
        of_records = tree.Query(list_.name, query.where, show=query.show)
        if not query.by:
            of_records = replace(of_records, order=query.order, limit=query.limit, per=query.per)
        return cls(list_, validated(known, arguments), of_records)

    @classmethod
    def at(cls, list_: List, url: str) -> "Address":
        return cls.of(list_, QueryDict(urlsplit(url).query))

    def query(self, person: Person) -> tree.Query:
        flat, base = query_of(person, self.list, self.arguments), self.tree
        if base.limit and (flat.where or flat.order):
            base = tree.Query(base.list, tree.Within(replace(base, show=())), order=base.order)
        return replace(
            base,
            where=tree.all_of(base.where, flat.where),
            order=flat.order or base.order,
            show=base.show + flat.show,
        )

    def pairs(self, leaving_out: Any = ()) -> list[tuple[str, str]]:
        written = {name: value for name, value in to_json(self.tree).items() if name != "list"}
        given = self.arguments | ({"query": written} if written else {})
        return [
            (name, item if isinstance(item, str) else json.dumps(item, ensure_ascii=False))
            for name, value in given.items()
            if name not in leaving_out
            for item in (value if isinstance(value, list) else [value])
        ]

    @property
    def url(self) -> str:
        query = urlencode(self.pairs())
        return reverse("records", args=[self.list.name]) + (f"?{query}" if query else "")

    def with_arguments(self, **arguments: Any) -> "Address":
        return replace(self, arguments=self.arguments | arguments)

    def without(self, argument: str) -> "Address":
        """A chip's argument, or its place in the tree."""
        if argument in self.arguments:
            return replace(
                self, arguments={name: v for name, v in self.arguments.items() if name != argument}
            )
        if self.tree.limit and self.arguments:
            return replace(self, tree=tree.Query(self.list.name))
        return replace(self, tree=with_part(self.tree, {"order_by": "order"}.get(argument, argument), None))


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
