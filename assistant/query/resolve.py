"""Checks a tree against the lists that the asker may read, and gives each name in it its one spelling."""

from dataclasses import replace
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from assistant.query.errors import Denied, NotUnderstood
from assistant.query.names import Names
from assistant.query.paths import Hop, column_behind, column_named, hop_named, sort_of
from assistant.query.states import meaning_of
from assistant.query.tree import (
    About,
    Aggregate,
    All,
    Among,
    AnyOf,
    Compare,
    Condition,
    Constant,
    Difference,
    Empty,
    Field,
    Is,
    Linked,
    Not,
    Overall,
    Part,
    Query,
    Share,
    Starts,
    Today,
    Value,
    Within,
    Words,
    is_measure,
    walk,
)
from assistant.register import catalog
from assistant.register.access import may_read
from assistant.register.column_types import NUMBER, PERSON, PROSE, TEXT
from assistant.register.countries import country_names, holds_countries
from assistant.register.lists import Column, List
from assistant.register.models import Person
from assistant.register.text import name_key, words

_MOST_LINKS = 3
_MOST_RECORDS = 500
_MOST_WORDS = 40


def list_named(person: Person, name: str) -> List:
    """An own list that is closed to the asker is as unknown as one that does not exist."""
    lists = catalog.current()
    titled = (each for each in lists.values() if each.title and name_key(each.title) == name_key(name))
    list_ = lists.get(name) or next((each for each in titled if may_read(person, each)), None)
    if list_ and may_read(person, list_):
        return list_
    if list_ and list_.kind:
        raise Denied
    raise NotUnderstood(_("There is no list named “{name}”.").format(name=name), [name])


class Resolver:
    """A named tool is lenient: a free value that no record has selects nothing, and is no error."""

    def __init__(self, names: Names, is_lenient: bool = False):
        self.names, self.person, self.is_lenient = names, names.person, is_lenient
        self._depth = 0

    def query(self, query: Query) -> Query:
        """Raises Denied or NotUnderstood."""
        list_ = list_named(self.person, query.list)
        if (query.having and not query.by) or (query.per and (query.by or not query.order)):
            raise _misplaced("having" if query.having else "per")
        order = query.order
        if order:
            is_of_groups = bool(query.by) and is_measure(order.by)
            order = replace(order, by=(self.measure if is_of_groups else self.value)(list_, order.by))
            if not query.by and _is_a_link(list_, order.by):
                raise _misplaced("order")
        by = tuple(self.grouping(list_, value) for value in query.by)
        if by and order and not is_measure(order.by) and order.by != by[0] and not self.is_lenient:
            raise _misplaced("order")
        return replace(
            query,
            list=list_.name,
            where=query.where and self.condition(list_, query.where),
            by=by,
            measures=tuple(self.measure(list_, value) for value in query.measures),
            having=query.having and self.test(list_, query.having),
            test=query.test and self.test(list_, query.test),
            order=order,
            per=query.per and self.grouping(list_, query.per),
            show=tuple(dict.fromkeys(column_named(list_, name).key for name in query.show)),
        )

    def condition(self, list_: List, condition: Condition) -> Condition:
        match condition:
            case All(parts) | AnyOf(parts) if parts:
                return replace(condition, of=tuple(self.condition(list_, part) for part in parts))
            case Not(inner):
                return replace(condition, of=self.condition(list_, inner))
            case Compare():
                return self.compare(list_, condition, self.value)
            case Among(name, values):
                column = self.column(list_, name)
                found = (each for value in values for each in self.members(column, value))
                return replace(condition, column=column.key, values=tuple(dict.fromkeys(found)))
            case Starts(name, text) if text.strip() and self.column(list_, name).type is TEXT:
                return replace(condition, column=self.column(list_, name).key)
            case Empty(name):
                return replace(condition, column=self.column(list_, name).key)
            case Is(state):
                for node in walk(meaning_of(list_, state)):
                    if isinstance(node, Aggregate) and node.over:
                        self.hop(list_, node.over)
                return condition
            case Words(text) if 0 < len(text.split()) <= _MOST_WORDS and (words(text) or self.is_lenient):
                return condition
            case About(topic) if topic.strip() and list_.name == "requirements":
                return condition
            case Linked(name, _, where):
                hop = self.hop(list_, name)
                return replace(condition, link=hop.name, where=self._beyond(hop, self.condition, where))
            case Within(query) if not query.by and (inner := self.query(query)).list == list_.name:
                return replace(condition, query=inner)
        raise _misplaced(condition.type)

    def test(self, list_: List, condition: Condition) -> Condition:
        """A condition on the aggregates of a group."""
        match condition:
            case All(parts) | AnyOf(parts) if parts:
                return replace(condition, of=tuple(self.test(list_, part) for part in parts))
            case Not(inner):
                return replace(condition, of=self.test(list_, inner))
            case Compare():
                return self.compare(list_, condition, self._measure_or_constant)
        raise _misplaced(condition.type)

    def _measure_or_constant(self, list_: List, value: Value) -> Value:
        return value if isinstance(value, Constant) else self.measure(list_, value)

    def compare(self, list_: List, compare: Compare, resolve: Any) -> Compare:
        left, right = resolve(list_, compare.left), resolve(list_, compare.right)
        sort, column = sort_of(list_, left), column_behind(list_, left)
        if isinstance(left, Constant) or any(_is_several(list_, side) for side in (left, right)):
            raise _misplaced("compare")
        if isinstance(right, Constant):
            right = replace(right, value=self._constant(sort, column, left, right.value))
        elif sort_of(list_, right) != sort:
            raise _misplaced("compare")
        if sort == "label" and compare.operator not in ("=", "!=") and not isinstance(left, Part):
            raise _no_order(column)
        return replace(compare, left=left, right=right)

    def _constant(self, sort: str, column: Column | None, left: Value, given: float | str) -> float | str:
        if sort == "number" and not isinstance(given, str):
            return given
        if isinstance(left, Part):
            return str(int(given)) if isinstance(given, float) else given
        if sort == "date" and isinstance(given, str):
            try:
                return date.fromisoformat(given).isoformat()
            except ValueError:
                pass
        elif column and column.type is TEXT:
            return str(given)
        elif column and isinstance(given, str) and (values := self.names.values_named(column, given)):
            if sort == "label" or values[0].rank is not None:
                return values[0].rank if sort == "number" else _spelling(column, values[0])  # type: ignore[return-value]
        raise _impossible(str(given), column.key if column else left.type)

    def value(self, list_: List, value: Value) -> Value:
        """One that each record has."""
        match value:
            case Field(name, via) if len(via) <= _MOST_LINKS:
                path = []
                for link in via:
                    hop = self.hop(list_, link)
                    if hop.is_incoming:
                        raise _misplaced(link)
                    list_, path = hop.to, [*path, hop.name]
                return replace(value, column=self.column(list_, name).key, via=tuple(path))
            case Part(_, of):
                resolved = self.value(list_, of)
                if sort_of(list_, resolved) == "date" and isinstance(resolved, Field):
                    return replace(value, of=resolved)
            case Difference(left, right):
                left, right = self.value(list_, left), self.value(list_, right)
                if {sort_of(list_, left), sort_of(list_, right)} in ({"date"}, {"number"}):
                    return replace(value, left=left, right=right)
            case Aggregate(function, over=str(name)) if function != "median":
                hop = self.hop(list_, name)
                if function == "latest" and not hop.to.role("event"):
                    raise _misplaced(function)
                return replace(self._beyond(hop, self._aggregate, value), over=hop.name)
            case Overall(of):
                return replace(value, of=self.measure(list_, of))  # type: ignore[arg-type]
            case Constant() | Today():
                return value
        raise _misplaced(value.type)

    def measure(self, list_: List, value: Value) -> Value:
        """One that a group of records has."""
        match value:
            case Aggregate(function, over=None) if function != "latest":
                return self._aggregate(list_, value)
            case Share(where, among):
                return replace(
                    value, where=self.condition(list_, where), among=among and self.condition(list_, among)
                )
        raise _misplaced(value.type)

    def _aggregate(self, list_: List, aggregate: Aggregate) -> Aggregate:
        of = aggregate.of and self.value(list_, aggregate.of)
        sort = of and sort_of(list_, of)
        needed = {"count": None, "distinct": None, "min": ("number", "date"), "max": ("number", "date")}
        allowed = needed.get(
            aggregate.function, ("number", "date") if aggregate.function == "latest" else ("number",)
        )
        if (allowed and sort not in allowed) or (aggregate.function == "distinct" and not of):
            column = column_behind(list_, of)
            message = _("“{column}” holds no numbers, so I cannot compute with it.")
            raise NotUnderstood(message.format(column=column.label if column else aggregate.function))
        if aggregate.over and of and _is_several(list_, of):
            raise _misplaced(aggregate.function)
        return replace(aggregate, of=of, where=aggregate.where and self.condition(list_, aggregate.where))

    def grouping(self, list_: List, value: Value) -> Value:
        resolved = self.value(list_, value)
        column = column_behind(list_, resolved)
        if not isinstance(resolved, Field | Part) or (column and column.type is PROSE):
            raise _misplaced("by")
        return resolved

    def column(self, list_: List, name: str) -> Column:
        column = column_named(list_, name)
        if column.is_link and not may_read(self.person, column.linked):
            raise Denied
        return column

    def hop(self, list_: List, name: str) -> Hop:
        hop = hop_named(list_, name)
        list_named(self.person, hop.to.name)
        return hop

    def _beyond(self, hop: Hop, resolve: Any, node: Any) -> Any:
        self._depth += 1
        try:
            if self._depth > _MOST_LINKS:
                raise NotUnderstood(_("I cannot follow that many links."), [hop.name])
            return node and resolve(hop.to, node)
        finally:
            self._depth -= 1

    def members(self, column: Column, name: str) -> list[str]:
        if column.key == "reference":
            return self._references(column.of, name) or (
                [name] if self.is_lenient else self._unknown(column.of, name)
            )
        if column.is_link:
            waiting = [value.text for value in self.names.values_named(column, name)]
            return self._references(column.linked, name, column.target_key) + waiting or self._unknown(
                column.linked, name
            )
        if column.type is PERSON:
            return [self.names.person_named(column, name)]
        if column.type is TEXT:
            return [name]
        if column.type.has_values or column.type is NUMBER:
            if found := self.names.values_named(column, name):
                return [_spelling(column, value) for value in found]
            if self.is_lenient and not column.built_in_values and column.type.has_values:
                return [name]
            if name_key(name) in country_names() and holds_countries(column):
                return [name]
        raise _impossible(name, column.key)

    def _references(self, list_: List, name: str, key: str = "") -> list[str]:
        found = list(
            self.names.records(list_, name, key).values_list("reference", flat=True)[: _MOST_RECORDS + 1]
        )
        if len(found) > _MOST_RECORDS:
            raise NotUnderstood(_("“{name}” fits too many records.").format(name=name), [name])
        return found

    def _unknown(self, list_: List, name: str) -> list[str]:
        message = _("I found nothing named “{name}” among the {kinds} that you can see.")
        raise NotUnderstood(message.format(name=name, kinds=list_.plural), [name])


def _spelling(column: Column, value: Any) -> str:
    return value.key if value.meaning == value.key else value.text


def _is_a_link(list_: List, value: Value) -> bool:
    return bool((column := column_behind(list_, value)) and column.is_link)


def _is_several(list_: List, value: Value) -> bool:
    return bool((column := column_behind(list_, value)) and column.type.is_several)


def _misplaced(name: str) -> NotUnderstood:
    return NotUnderstood(_("I cannot use “{name}” in that way.").format(name=name), [name])


def _no_order(column: Column | None) -> NotUnderstood:
    name = column.label if column else ""
    return NotUnderstood(_("The values of “{column}” have no order.").format(column=name), [name])


def _impossible(value: str, column: str) -> NotUnderstood:
    message = _("“{value}” is not a possible value of {column}.")
    return NotUnderstood(message.format(value=value, column=column), [value])
