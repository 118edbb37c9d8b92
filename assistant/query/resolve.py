"""Checks a tree against the lists that the asker may read, and gives each name in it its one spelling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.utils.translation import gettext as _

from assistant.query.errors import Denied, NotUnderstood, misplaced
from assistant.query.members import Members
from assistant.query.names import Names
from assistant.query.paths import Hop, column_behind, column_named, day_in, hop_named, on_the_day, sort_of
from assistant.query.states import meaning_of
from assistant.query.tree import (
    About,
    Aggregate,
    All,
    Among,
    AnyOf,
    Changed,
    Changes,
    Compare,
    Condition,
    Constant,
    Difference,
    Empty,
    Field,
    Is,
    Linked,
    Not,
    Order,
    Overall,
    Part,
    Periods,
    Query,
    Share,
    Starts,
    Today,
    Value,
    Was,
    Within,
    Words,
    all_of,
    any_of,
    is_fixed,
    is_measure,
    required_changes,
    walk,
)
from assistant.register.access import may_read
from assistant.register.column_types import PROSE, TEXT
from assistant.register.lists import Column, List
from assistant.register.text import words

_LONGEST_PATH = 3
_MOST_LINKS = _LONGEST_PATH + 1  # A group's address may take one more than its query did.
_MOST_WORDS = 40


class Resolver:
    """`is_lenient` is for the named tools: see `Members`. `pin` says what was found for a list's topic."""

    def __init__(
        self,
        names: Names,
        is_lenient: bool = False,
        pin: Callable[[List, About], About] = lambda _list, about: about,
    ):
        self.names, self.person, self.is_lenient, self.pin = names, names.person, is_lenient, pin
        self.members = Members(names, is_lenient)
        self._depth = 0

    def query(self, query: Query) -> Query:
        """Raises Denied or NotUnderstood."""
        list_ = self.names.list_named(query.list)
        if query.having and not query.by:
            raise misplaced("having")
        if query.per and (query.by or not query.order):
            raise misplaced("per")
        if query.as_of and any(isinstance(node, About) for node in walk(query)):
            raise NotUnderstood(_("I can search by meaning only in the register as it is now."))
        if query.as_of:
            query = replace(on_the_day(query, day_in(query.as_of)), as_of=query.as_of)
        by = tuple(
            self._periods(query, value) if isinstance(value, Periods) else self.grouping(list_, value)
            for value in query.by
        )
        return replace(
            query,
            list=list_.name,
            where=query.where and self.condition(list_, query.where),
            by=by,
            measures=tuple(self.measure(list_, value) for value in query.measures),
            having=query.having and self.test(list_, query.having),
            test=query.test and self.test(list_, query.test),
            order=query.order and self.order(list_, query.order, by),
            per=query.per and self.grouping(list_, query.per),
            show=tuple(dict.fromkeys(column_named(list_, name).key for name in query.show)),
        )

    def order(self, list_: List, order: Order, groupings: tuple[Value, ...]) -> Order:
        if groupings and is_measure(order.by):
            return replace(order, by=self.measure(list_, order.by))
        is_by_period = isinstance(order.by, Periods) and order.by in groupings
        by = order.by if is_by_period else self.value(list_, order.by)
        if groupings and by == groupings[0]:
            return replace(order, by=by)
        column = column_behind(list_, by)
        # Beside groups, only a named tool sorts its cards: in a tree that would pass for the groups' order.
        if is_fixed(by) or (column and column.is_link) or (groupings and not self.is_lenient):
            raise misplaced("order")
        return replace(order, by=by)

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
                return replace(condition, column=column.key, values=self.members.among(column, values))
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
            case About(topic, like) if like:
                of = self.names.list_named(like)
                named = self.condition(of, Among("reference", (topic,)))
                assert isinstance(named, Among)
                return self.pin(list_, replace(condition, topic=named.values[0], like=of.name))
            case About(topic) if topic.strip():
                return self.pin(list_, condition)
            case Linked(name, _, where):
                with self._beyond(list_, name) as hop:
                    return replace(condition, link=hop.name, where=where and self.condition(hop.to, where))
            case Changed():
                return self._changed(list_, condition)
            case Within(query) if not query.by:
                resolved = self.query(query)
                if resolved.list == list_.name:
                    return replace(condition, query=resolved)
        raise misplaced(condition.type)

    def _changed(self, list_: List, changed: Changed) -> Changed:
        _check_days(changed)
        column = self.column(list_, changed.column) if changed.column else None
        if changed.how in ("rose", "fell"):
            if not column:
                raise misplaced(changed.how)
            if not (column.type.is_ordered or column.is_ranked):
                message = _("The values of “{column}” have no order.")
                raise NotUnderstood(message.format(column=column.label), [column.label])
        elif column and changed.how != "changed":
            raise misplaced(changed.how)
        for state in ("open", "finished") if changed.how in ("closed", "reopened") else ():
            self.condition(list_, Is(state))
        return replace(
            changed,
            column=column.key if column else None,
            by=self.names.account_named(changed.by) if changed.by else None,
            before=changed.before and self._of_own_cells(list_, changed.before),
            after=changed.after and self._of_own_cells(list_, changed.after),
        )

    def _of_own_cells(self, list_: List, condition: Condition) -> Condition:
        resolved = self.condition(list_, condition)
        for node in walk(resolved):
            match node:
                case Among(key) | Empty(key) | Field(key, ()) if not list_.columns[key].is_link:
                    continue
                case All() | AnyOf() | Not() | Compare() | Constant() | Is("open" | "finished"):
                    continue
            raise misplaced(getattr(node, "type", "changed"))
        return resolved

    def _periods(self, query: Query, periods: Periods) -> Periods:
        is_a_search = any(isinstance(node, About) for node in walk(query))
        if query.as_of or periods in query.by[1:] or (is_a_search and not required_changes(query.where)):
            raise misplaced(periods.type)
        _check_days(periods)
        return periods

    def test(self, list_: List, condition: Condition) -> Condition:
        """A condition on the aggregates of a group."""
        match condition:
            case All(parts) | AnyOf(parts) if parts:
                return replace(condition, of=tuple(self.test(list_, part) for part in parts))
            case Not(inner):
                return replace(condition, of=self.test(list_, inner))
            case Compare():
                return self.compare(list_, condition, self._measure_or_constant)
        raise misplaced(condition.type)

    def _measure_or_constant(self, list_: List, value: Value) -> Value:
        return value if isinstance(value, Constant | Today) else self.measure(list_, value)

    def compare(self, list_: List, compare: Compare, resolve: Callable[[List, Value], Value]) -> Condition:
        left, right = resolve(list_, compare.left), resolve(list_, compare.right)
        compare = replace(compare, left=left, right=right)
        if isinstance(left, Constant):
            raise misplaced("compare")
        column = column_behind(list_, left)
        if column and sort_of(list_, left) == "label" and compare.operator not in ("=", "!="):
            message = _("The values of “{column}” have no order.")
            raise NotUnderstood(message.format(column=column.label), [column.label])
        if isinstance(right, Constant):
            return self._compare_with(list_, compare, right)
        if not _are_comparable(list_, left, right):
            raise misplaced("compare")
        return compare

    def _compare_with(self, list_: List, compare: Compare, constant: Constant) -> Condition:
        left, column = compare.left, column_behind(list_, compare.left)
        if column and column.type.is_several:
            if compare.operator != "=" or not isinstance(left, Field) or left.via:
                raise misplaced("compare")
            # In a link, "=" is for a text that names no record. Any other name is a record's.
            if column.is_link and not self.names.values_named(column, str(constant.value)):
                return self.condition(list_, Among(column.key, (str(constant.value),), said=compare.said))
        found = self.members.constants(list_, left, compare.operator, constant.value)
        parts = [replace(compare, right=replace(constant, value=each)) for each in found]
        return (all_of(*parts) or compare) if compare.operator == "!=" else any_of(*parts)

    def value(self, list_: List, value: Value) -> Value:
        """One that each record has."""
        match value:
            case Field():
                return self._field(list_, value)
            case Part(_, of):
                of = self._field(list_, of)
                if sort_of(list_, of) == "date":
                    return replace(value, of=of)
            case Difference(left, right):
                left, right = self.value(list_, left), self.value(list_, right)
                if {sort_of(list_, left), sort_of(list_, right)} in ({"date"}, {"number"}):
                    return replace(value, left=left, right=right)
            case Aggregate(function, over=str(name)) if function != "median":
                with self._beyond(list_, name) as hop:
                    if function == "latest" and not hop.to.role("event"):
                        raise misplaced(function)
                    return replace(self._aggregate(hop.to, value), over=hop.name)
            case Overall(Aggregate(function, over=None) as of) if function != "latest":
                return replace(value, of=self._aggregate(list_, of))
            case Changes(_, of):
                return replace(value, of=self._changed(list_, of))
            case Was(name, day) if day_in(day):
                column = self.column(list_, name)
                has_one_value = column.type.is_ordered or (
                    column.type.has_values and not column.type.is_several
                )
                if has_one_value and column.key != "sensitivity":
                    return replace(value, column=column.key)
            case Constant() | Today():
                return value
        raise misplaced(value.type)

    def _field(self, list_: List, field: Field) -> Field:
        if len(field.via) > _LONGEST_PATH:
            raise misplaced("via")
        path: list[str] = []
        for link in field.via:
            hop = self.hop(list_, link)
            if hop.is_incoming:
                raise misplaced(link)
            path.append(hop.name)
            list_ = hop.to
        return replace(field, column=self.column(list_, field.column).key, via=tuple(path))

    def measure(self, list_: List, value: Value) -> Value:
        """One that a group of records has."""
        match value:
            case Aggregate(function, over=None) if function != "latest":
                return self._aggregate(list_, value)
            case Share(where, among):
                among = among and self.condition(list_, among)
                return replace(value, where=self.condition(list_, where), among=among)
        raise misplaced(value.type)

    def _aggregate(self, list_: List, aggregate: Aggregate) -> Aggregate:
        function, of = aggregate.function, aggregate.of and self.value(list_, aggregate.of)
        column = column_behind(list_, of)
        if function not in ("count", "distinct"):
            sorts = ("number", "date") if function in ("min", "max", "latest") else ("number",)
            if not of or sort_of(list_, of) not in sorts:
                message = _("“{column}” holds no numbers, so I cannot compute with it.")
                raise NotUnderstood(message.format(column=column.label if column else function))
        has_no_values = function == "distinct" and (not of or (column and column.type is PROSE))
        is_several_of_several = aggregate.over and column and column.type.is_several
        if has_no_values or is_several_of_several or (of and is_fixed(of)):
            raise misplaced(function)
        return replace(aggregate, of=of, where=aggregate.where and self.condition(list_, aggregate.where))

    def grouping(self, list_: List, value: Value) -> Value:
        resolved = self.value(list_, value)
        column = column_behind(list_, resolved)
        if not isinstance(resolved, Field | Part) or (column and column.type is PROSE):
            raise misplaced("by")
        return resolved

    def column(self, list_: List, name: str) -> Column:
        column = column_named(list_, name)
        if column.is_link and not may_read(self.person, column.linked):
            raise Denied
        return column

    def hop(self, list_: List, name: str) -> Hop:
        hop = hop_named(list_, name)
        if not may_read(self.person, hop.to):
            self.names.list_named(hop.to.name)  # which refuses as it would have for that list
            raise Denied
        return hop

    @contextmanager
    def _beyond(self, list_: List, link: str) -> Iterator[Hop]:
        hop = self.hop(list_, link)
        if self._depth == _MOST_LINKS:
            raise NotUnderstood(_("I cannot follow that many links."), [hop.name])
        self._depth += 1
        try:
            yield hop
        finally:
            self._depth -= 1


def _check_days(node: Changed | Periods) -> None:
    days = [day_in(end) for end in (node.first, node.last) if end]
    if days != sorted(days):
        raise misplaced(node.type)


def _are_comparable(list_: List, left: Value, right: Value) -> bool:
    def nature(value: Value) -> tuple[object, ...] | None:
        column = column_behind(list_, value)
        if column and (column.type.is_several or column.type is PROSE):
            return None
        period = value.part if isinstance(value, Part) else None
        return sort_of(list_, value), period, bool(column and column.key == "reference")

    return nature(left) is not None and nature(left) == nature(right)
