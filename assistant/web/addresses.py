"""A list page's address: the list language's arguments, and a query tree for what those cannot say."""

import json
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from django.http import QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from assistant.query import tree
from assistant.query.editing import with_part
from assistant.query.results import Chip
from assistant.query.serial import from_json, to_json
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.tools.adapter import query_of
from assistant.tools.arguments import Argument, arguments_of
from assistant.tools.validation import validated

STATES = ("open", "overdue", "expired")
_NOT_FOR_PAGES = ("limit", "offset", "group_by", "page")
_MOST_VALUES = 50
_BOUNDS = {">=": ("from", "min"), "<=": ("to", "max")}


@dataclass(frozen=True)
class Address:
    list: List
    arguments: dict[str, Any]
    base: tree.Query
    """The records that the arguments then narrow and sort."""

    @classmethod
    def of(cls, list_: List, given: QueryDict) -> "Address":
        """Raises NotUnderstood."""
        known = arguments_of(list_)
        arguments = {
            name: _value_of(known.get(name), texts)
            for name, texts in given.lists()
            if name not in (*_NOT_FOR_PAGES, "query")
        }
        written = _decoded(given.get("query") or "{}")
        query = from_json(written | {"list": list_.name} if isinstance(written, dict) else written)
        base = tree.Query(list_.name, query.where, show=query.show, as_of=query.as_of)
        if not query.by:
            base = replace(base, order=query.order, limit=query.limit, per=query.per)
        return cls(list_, validated(known, arguments), base)

    @classmethod
    def at(cls, list_: List, url: str) -> "Address":
        return cls.of(list_, QueryDict(urlsplit(url).query))

    @property
    def _is_cut(self) -> bool:
        return bool(self.base.limit or self.base.per)

    @property
    def _narrows_a_ranking(self) -> bool:
        """Filtering or sorting the top five must not bring in others."""
        return self._is_cut and bool(self.arguments.keys() - {"show"})

    def query(self, person: Person) -> tree.Query:
        flat, base = query_of(person, self.list, self.arguments), self.base
        if self._narrows_a_ranking:
            base = replace(tree.narrowed(base), order=base.order, show=base.show)
        where = tree.all_of(base.where, flat.where)
        return replace(base, where=where, order=flat.order or base.order, show=base.show + flat.show)

    def pairs(self, leaving_out: Container[str] = ()) -> Sequence[tuple[str, str]]:
        written = {name: value for name, value in to_json(self.base).items() if name != "list"}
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

    def without(self, chip: Chip) -> "Address | None":
        """None for the order of a ranking that is narrowed, which goes with that ranking's chip."""
        if chip.argument in self.arguments:
            kept = {name: value for name, value in self.arguments.items() if name != chip.argument}
            return replace(self, arguments=kept)
        if self._narrows_a_ranking and chip.place != "as_of":
            whole = tree.Query(self.list.name, as_of=self.base.as_of)
            return None if chip.place == "order" else replace(self, base=whole)
        return replace(self, base=with_part(self.base, chip.place, None))

    def flattened(self) -> "Address":
        """With the tree's plain conditions as arguments, so that the filter bar shows and changes them."""
        if self._is_cut:
            return self
        arguments, rest = dict(self.arguments), []
        for condition in tree.conjuncts(self.base.where):
            flat = self._as_arguments(condition)
            if flat and flat.keys() <= arguments_of(self.list).keys() - arguments.keys():
                arguments |= flat
            else:
                rest.append(condition)
        return Address(self.list, arguments, replace(self.base, where=tree.all_of(*rest)))

    def _as_arguments(self, condition: tree.Condition) -> dict[str, Any]:
        match condition:
            case tree.Is(state) if state in STATES:
                return {state: True}
            case tree.Among(key, values) if len(values) <= _MOST_VALUES and key in self.list.columns:
                return {key: list(values)} if self.list.columns[key].type.has_values else {}
            case tree.Compare(tree.Field(key, ()), operator, tree.Constant(bound)) if operator in _BOUNDS:
                of_dates, of_numbers = _BOUNDS[operator]
                return {f"{key}_{of_dates if isinstance(bound, str) else of_numbers}": to_json(bound)}
            case tree.All((first, last)) if tree.is_range(condition):
                ends = self._as_arguments(first), self._as_arguments(last)
                return ends[0] | ends[1] if all(ends) else {}
        return {}


def _value_of(argument: Argument | None, texts: list[str]) -> Any:
    type_ = argument.schema["type"] if argument else "string"
    if type_ == "array":
        return [text for text in texts if text]
    return texts[-1] if type_ == "string" else _decoded(texts[-1])


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return _number_or(text)
    except RecursionError:
        return text


def _number_or(text: str) -> float | str:
    """A browser's number field allows `.5` and `007`, which JSON does not."""
    try:
        return float(text)
    except ValueError:
        return text
