"""A resolved tree in words: the chips that show how a question was read."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.describe_past import change_in_words, changes_in_words, day_in_words, periods_in_words
from assistant.query.names import Names
from assistant.query.paths import Hop, column_behind, day_of, hop_named, hops, sort_of
from assistant.query.results import Chip
from assistant.query.states import actual_value
from assistant.register.access import visible
from assistant.register.column_types import PERSON, TEXT
from assistant.register.display import format_value
from assistant.register.formats import format_day, format_number
from assistant.register.lists import Column, List
from assistant.register.text import natural_key

_NAMES_SHOWN = 3
_SIGNS = {"=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}


class Describer:
    def __init__(self, names: Names):
        self.names = names

    def chips(self, list_: List, query: tree.Query) -> list[Chip]:
        return [
            Chip(argument=place, place=place, text=text, detail=detail)
            for place, text, detail in self._parts(list_, query)
        ]

    def _parts(self, list_: List, query: tree.Query) -> Iterator[tuple[str, str, str]]:
        for at, condition in enumerate(tree.conjuncts(query.where)):
            yield f"where.{at}", self.condition(list_, condition), self._detail(list_, condition)
        if query.as_of:
            yield "as_of", _("As of {day}").format(day=day_in_words(query.as_of)), ""
        for at, measure in enumerate(query.measures):
            yield f"measures.{at}", self.value(list_, measure), ""
        for at, value in enumerate(query.by):
            name = self.grouping(list_, query, value)
            name = name[0].lower() + name[1:] if isinstance(value, tree.Periods) else lower_first(name)
            yield f"by.{at}", _("By {column}").format(column=name), ""
        if query.having:
            yield "having", self.condition(list_, query.having), ""
        if query.order:
            yield "order", self.order(list_, query.order), ""
        if query.limit:
            yield "limit", _("First {count}").format(count=query.limit), ""
        if query.per:
            yield "per", _("For each {column}").format(column=lower_first(self.value(list_, query.per))), ""

    def grouping(self, list_: List, query: tree.Query, value: tree.Value) -> str:
        if isinstance(value, tree.Periods):
            return periods_in_words(value, bool(tree.required_changes(query.where)))
        return self.value(list_, value)

    def _detail(self, list_: List, condition: tree.Condition) -> str:
        """What one of askgrc's own words stands for on this list."""
        status = list_.role("status")
        match condition:
            case tree.Is("open" | "finished" as state) if status:
                values = [v for v in self.names.values(status) if v.is_finished is (state == "finished")]
                if status.heading:
                    values = [value for value in values if self.names.is_held(status, value)]
                    values.sort(key=lambda value: natural_key(value.key))
                return ", ".join(status.value_label(value.key) for value in values)
            case tree.Is("overdue" | "expired" as state):
                return list_.columns[list_.roles["due" if state == "overdue" else "expiry"]].label
            case tree.Is("off_target" | "on_target") if actual := actual_value(list_):
                return f"{self.value(list_, actual)} / {list_.columns[list_.roles['target']].label}"
        return ""

    def condition(self, list_: List, condition: tree.Condition) -> str:
        match condition:
            case tree.All((tree.Compare(left, ">=", low), tree.Compare(other, "<=", high))) if left == other:
                ends = {"first": self._operand(list_, left, low), "last": self._operand(list_, left, high)}
                return _("{column}: from {first} to {last}").format(column=self.value(list_, left), **ends)
            case tree.All(parts):
                return "; ".join(self._nested(list_, part) for part in parts)
            case tree.AnyOf(parts):
                return either(self._nested(list_, part) for part in parts)
            case tree.Not(inner):
                return self._negation(list_, inner)
            case tree.Compare():
                return self._compare(list_, condition)
            case tree.Among(key, values):
                column = list_.columns[key]
                return _("{column}: {values}").format(
                    column=column.label, values=self._members(column, values)
                )
            case tree.Starts(key, text):
                return _("{column}: {values}").format(column=list_.columns[key].label, values=f"{text}…")
            case tree.Empty(key):
                return _("{column}: empty").format(column=list_.columns[key].label)
            case tree.Is(state):
                return state_label(state)
            case tree.Words(text):
                return _("Contains “{text}”").format(text=text)
            case tree.About(reference, like) if like:
                return _("Closest in meaning to {reference}").format(reference=reference)
            case tree.About(topic):
                return _("Closest in meaning to “{query}”").format(query=topic)
            case tree.Linked(name, quantifier, where):
                return self._linked(list_, hop_named(list_, name), quantifier, where)
            case tree.Changed():
                return change_in_words(self.names, list_, condition, partial(self.condition, list_))
        assert isinstance(condition, tree.Within)
        return "; ".join(chip.text for chip in self.chips(list_, condition.query))

    def _nested(self, list_: List, condition: tree.Condition) -> str:
        text = self.condition(list_, condition)
        is_compound = isinstance(condition, tree.AnyOf) or (
            isinstance(condition, tree.All) and not tree.is_range(condition)
        )
        return f"({text})" if is_compound else text

    def _negation(self, list_: List, inner: tree.Condition) -> str:
        match inner:
            case tree.Among(key, values):
                column = list_.columns[key]
                return _("{column}: not {values}").format(
                    column=column.label, values=self._members(column, values)
                )
            case tree.Empty(key):
                return _("{column}: filled in").format(column=list_.columns[key].label)
            case tree.Is("overdue"):
                return _("Not overdue")
            case tree.Is("expired"):
                return _("Not expired")
        return _("Not ({condition})").format(condition=self.condition(list_, inner))

    def _compare(self, list_: List, compare: tree.Compare) -> str:
        left, right = self.value(list_, compare.left), self._operand(list_, compare.left, compare.right)
        if sort_of(list_, compare.left) != "date" or compare.operator in ("=", "!="):
            return f"{left} {_SIGNS[compare.operator]} {right}"
        patterns = {
            ">=": _("{column}: from {bound}"),
            "<=": _("{column}: until {bound}"),
            ">": _("{column}: after {bound}"),
            "<": _("{column}: before {bound}"),
        }
        return patterns[compare.operator].format(column=left, bound=right)

    def _operand(self, list_: List, left: tree.Value, right: tree.Value) -> str:
        column = column_behind(list_, left)
        if isinstance(right, tree.Constant) and column and column.type is not TEXT:
            stored = right.value if column.type.is_ordered else column.key_of(str(right.value))
            return format_value(column, stored)
        return self.value(list_, right)

    def _members(self, column: Column, values: tuple[str, ...]) -> str:
        if column.type is PERSON:
            return either(account.name if (account := self.names.account(name)) else name for name in values)
        shown = list(values[:_NAMES_SHOWN] if column.is_link or column.key == "reference" else values)
        if column.is_link:
            records = visible(self.names.person, column.linked).filter(reference__in=shown)
            titles = {record.reference: record.shown_title for record in records}
            shown = [titles.get(name, name) for name in shown]
        elif column.type.has_values:
            shown = [_value_label(column, name) for name in shown]
        more = len(values) - len(shown)
        return either([*shown, *([_("{count} more").format(count=more)] if more else [])])

    def _linked(self, list_: List, hop: Hop, quantifier: str, where: tree.Condition | None) -> str:
        inner = where and self.condition(hop.to, where)
        is_in_scope = hop.link.key == "scope" and not hop.is_incoming and quantifier == "some"
        if is_in_scope and isinstance(where, tree.Among) and where.column == "reference":
            return _("Directly in {scope}").format(scope=self._members(hop.link, where.values))
        name = self._link_name(list_, hop)
        heads = {"some": _("With {kinds}"), "none": _("Without {kinds}"), "every": _("All of its {kinds}")}
        is_plain = quantifier == "some" and inner and not hop.is_incoming
        return with_details(
            hop.link.label if is_plain else heads[quantifier].format(kinds=name), [inner] if inner else []
        )

    def _link_name(self, list_: List, hop: Hop) -> str:
        if not hop.is_incoming:
            return lower_first(hop.link.label)
        has_twin = sum(each.to is hop.to for each in hops(list_)) > 1
        return f"{hop.to.plural} / {hop.link.label}" if has_twin else hop.to.plural

    def value(self, list_: List, value: tree.Value) -> str:
        match value:
            case tree.Field(key, ()):
                return list_.columns[key].label
            case tree.Field(key, (first, *rest)):
                hop = hop_named(list_, first)
                return f"{hop.link.label} › {self.value(hop.to, tree.Field(key, tuple(rest)))}"
            case tree.Constant(given):
                return given if isinstance(given, str) else format_number(given)
            case tree.Today(days, months):
                return format_day(day_of(value)) if days or months else _("today")
            case tree.Part(part, of):
                patterns = {
                    "month": _("Month of {date}"),
                    "quarter": _("Quarter of {date}"),
                    "year": _("Year of {date}"),
                }
                return patterns[part].format(date=lower_first(self.value(list_, of)))
            case tree.Difference(left, right):
                sides = {"last": self.value(list_, left), "first": self.value(list_, right)}
                is_days = sort_of(list_, left) == "date"
                return (_("Days from {first} to {last}") if is_days else "{last} − {first}").format(**sides)
            case tree.Was(key, day):
                return _("{column} on {day}").format(column=list_.columns[key].label, day=day_in_words(day))
            case tree.Periods():
                return periods_in_words(value, is_of_changes=True)
            case tree.Changes():
                return changes_in_words(value, lower_first(self.condition(list_, value.of)))
            case (
                tree.Aggregate("max", tree.Changes("last") as of, None, None)
                | tree.Aggregate("min", tree.Changes("first") as of, None, None)
                | tree.Aggregate("sum", tree.Changes("count") as of, None, None)
            ):
                return self.value(list_, of)
            case tree.Aggregate():
                return self._aggregate(list_, value)
            case tree.Share(tree.Among("status", counted), tree.Not(tree.Among("status", left_out))) if (
                _all_mean(list_, counted, "compliant") and _all_mean(list_, left_out, "not_applicable")
            ):
                return _("Compliance rate")
            case tree.Share(where, among):
                base = (
                    [_("out of: {condition}").format(condition=self.condition(list_, among))] if among else []
                )
                return with_details(_("Share"), [self.condition(list_, where), *base])
        assert isinstance(value, tree.Overall)
        return lower_first(self.value(list_, value.of))

    def _aggregate(self, list_: List, aggregate: tree.Aggregate) -> str:
        hop = hop_named(list_, aggregate.over) if aggregate.over else None
        inner = hop.to if hop else list_
        is_date = aggregate.of and sort_of(inner, aggregate.of) == "date"
        patterns = {
            "count": _("Number of {what}"),
            "distinct": _("Number of different values of {what}"),
            "sum": _("Total {what}"),
            "average": _("Average {what}"),
            "median": _("Median {what}"),
            "min": _("Earliest {what}") if is_date else _("Lowest {what}"),
            "max": _("Latest {what}") if is_date else _("Highest {what}"),
            "latest": _("Latest {what}"),
        }
        what = lower_first(self.value(inner, aggregate.of)) if aggregate.of else inner.plural
        details = [inner.plural] if hop and aggregate.of and aggregate.function != "latest" else []
        details += [self.condition(inner, aggregate.where)] if aggregate.where else []
        return capfirst(with_details(patterns[aggregate.function].format(what=what), details))

    def order(self, list_: List, order: tree.Order) -> str:
        patterns = {
            "date": (_("{column}, earliest first"), _("{column}, latest first")),
            "label": (_("{column}, in order"), _("{column}, in reverse order")),
        }
        by_size = (_("{column}, lowest first"), _("{column}, highest first"))
        pattern = patterns.get(sort_of(list_, order.by), by_size)[order.descending]
        return pattern.format(column=self.value(list_, order.by))


def state_label(state: str) -> str:
    labels = {
        "open": _("Open"),
        "finished": _("Finished"),
        "overdue": _("Overdue"),
        "expired": _("Expired"),
        "off_target": _("Off target"),
        "on_target": _("On target"),
    }
    return labels[state]


def _all_mean(list_: List, statuses: tuple[str, ...], meaning: str) -> bool:
    column = list_.columns["status"]
    values = (column.values.get(column.key_of(status)) for status in statuses)
    return all(value and value.meaning == meaning for value in values)


def _value_label(column: Column, name: str) -> str:
    if name not in column.values or column.values[name].meaning != name:
        return name
    return column.value_label(name) if column.heading else column.value_label(name).lower()


def either(labels: Iterable[str]) -> str:
    *others, last = dict.fromkeys(labels)
    return _("{others} or {last}").format(others=", ".join(others), last=last) if others else last


def with_details(head: str, details: list[str]) -> str:
    return f"{head} ({'; '.join(details)})" if details else head


def lower_first(text: str) -> str:
    """Not an acronym's, nor that of a heading with other capitals."""
    head = re.split(r"[:(]", text[1:])[0]
    return text if any(map(str.isupper, head)) else text[:1].lower() + text[1:]
