"""For each sort of node in a query: the controls that change it, and how their values are read back."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, TypeVar

from django.http import QueryDict
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.paths import column_behind, day_in, day_of, hop_named, sort_of
from assistant.query.selection import Selection
from assistant.register import numbers
from assistant.register.column_types import DATE, NUMBER
from assistant.register.lists import Column, List
from assistant.tools.arguments import is_groupable, is_sortable
from assistant.web.controls import Control, choices, columns_in_use, one_of, spelling

_T = TypeVar("_T")

_FUNCTIONS: tuple[tree.Function, ...] = ("sum", "average", "median", "min", "max")
_SIGNS: dict[tree.Operator, str] = {">": ">", ">=": "≥", "=": "=", "!=": "≠", "<=": "≤", "<": "<"}
_OPPOSITES: list[tuple[tree.State, tree.State]] = [("open", "finished"), ("off_target", "on_target")]


@dataclass(frozen=True)
class Editor:
    controls: list[Control]
    read: Callable[[QueryDict], Any]
    """Gives the changed node, or None if nothing is left of it. Raises NotUnderstood."""

    def then(self, make: Callable[[Any], Any]) -> "Editor":
        def read(posted: QueryDict) -> Any:
            given = self.read(posted)
            return None if given is None else make(given)

        return Editor(self.controls, read)


def fixed(node: object) -> Editor:
    return Editor([], lambda posted: node)


def together(make: Callable[..., Any], *editors: Editor) -> Editor:
    controls = [control for editor in editors for control in editor.controls]
    return Editor(controls, lambda posted: make(*(editor.read(posted) for editor in editors)))


def day(name: str, label: str, current: tree.Value | None) -> Editor:
    shown = day_in(current).isoformat() if current else ""
    return _typed(
        Control(name, label, "date", shown),
        lambda text: current if text == shown else _constant("date", text),
    )


def _period(name: str, node: tree.Changed | tree.Periods) -> Editor:
    ends = day(f"{name}.first", _("From"), node.first), day(f"{name}.last", _("To"), node.last)
    return together(lambda first, last: replace(node, first=first, last=last), *ends)


def limit(name: str, current: int) -> Editor:
    def parse(text: str) -> int:
        most = max(current, tree.MOST_SHOWN)
        if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
            raise NotUnderstood(_("Give a whole number from 1 to {most}.").format(most=most))
        return int(text)

    return _typed(Control(name, _("How many"), "number", str(current)), parse)


class Editors:
    """Each method takes the `name` of its control, and the controls of a node's parts are named after it."""

    def __init__(self, selection: Selection, list_: List):
        self.selection, self.describer, self.list = selection, selection.describer, list_

    def condition(self, name: str, condition: tree.Condition) -> Editor:
        match condition:
            case tree.Is() | tree.Empty() | tree.Not(tree.Is() | tree.Empty()):
                both = {"same": condition, "opposite": _opposite(condition)}
                return _pick(name, "", both, condition, self._in_words, "radio")
            case tree.Not(inner):
                return self.condition(name, inner).then(tree.Not)
            case tree.All(parts) | tree.AnyOf(parts):
                editors = (self.condition(f"{name}.{at}", part) for at, part in enumerate(parts))
                return together(tree.all_of if isinstance(condition, tree.All) else _any_of, *editors)
            case tree.Among():
                return self._among(name, condition)
            case tree.Compare():
                return self._compare(name, condition)
            case tree.Words(text) | tree.Starts(text=text):
                return _typed(
                    Control(name, _("Words"), "text", text), lambda new: replace(condition, text=new)
                )
            case tree.About(topic, like):
                label = self.list.catalog[like].columns["reference"].label if like else _("Words")
                return _typed(Control(name, label, "text", topic), lambda new: tree.About(new, like))
            case tree.Linked():
                return self._linked(name, condition)
            case tree.Changed():
                return _period(name, condition)
        return self._within(name, condition.query)

    def _in_words(self, condition: tree.Condition) -> str:
        return self.describer.condition(self.list, condition)

    def _named(self, value: tree.Value) -> str:
        return self.describer.value(self.list, value)

    def _optional(self, name: str, condition: tree.Condition | None) -> Editor:
        return self.condition(name, condition) if condition else fixed(None)

    def _among(self, name: str, among: tree.Among) -> Editor:
        def read(posted: QueryDict) -> tree.Among | None:
            values = tuple(filter(None, (text.strip() for text in posted.getlist(name))))
            return replace(among, values=values) if values else None

        return Editor(
            choices(self.selection.names, self.list.columns[among.column], name, among.values), read
        )

    def _compare(self, name: str, compare: tree.Compare) -> Editor:
        is_ordered = sort_of(self.list, compare.left) != "label" or isinstance(compare.left, tree.Part)
        operators = {each: each for each in _SIGNS if is_ordered or each in ("=", "!=")}
        operator = _pick(
            f"{name}.operator", self._named(compare.left), operators, compare.operator, _SIGNS.get
        )

        def make(operator: tree.Operator, right: tree.Value | None) -> tree.Compare | None:
            return replace(compare, operator=operator, right=right) if right else None

        return together(make, operator, self._operand(name, compare))

    def _operand(self, name: str, compare: tree.Compare) -> Editor:
        right, sort = compare.right, sort_of(self.list, compare.left)
        column = column_behind(self.list, compare.left)
        if isinstance(right, tree.Field) and not right.via:
            like = (c for c in columns_in_use(self.list) if c.type is self.list.columns[right.column].type)
            return self._value_among(name, _("Compared with"), [tree.Field(c.key) for c in like], right)
        if isinstance(right, tree.Today):  # It stays relative until it is changed.
            day = day_of(right).isoformat()
            control = Control(name, _("Value"), "date", day)
            return _typed(control, lambda text: right if text == day else _constant("date", text))
        if not isinstance(right, tree.Constant):
            return fixed(right)
        if column and sort == "ranked":
            return self._step_of(name, column, str(right.value))
        shown = right.value if isinstance(right.value, str) else numbers.plain(right.value)
        control = Control(name, _("Value"), sort if sort in ("number", "date") else "text", shown)
        return _typed(control, lambda text: _constant(sort, text))

    def _step_of(self, name: str, ranked: Column, current: str) -> Editor:
        values = sorted(self.selection.names.values(ranked), key=lambda value: -(value.rank or 0))
        steps = {value.key: spelling(ranked, value) for value in values if value.rank is not None}
        steps[ranked.key_of(current)] = current
        editor = _pick(name, _("Value"), steps, current, lambda step: ranked.value_label(ranked.key_of(step)))
        return editor.then(tree.Constant)

    def _linked(self, name: str, linked: tree.Linked) -> Editor:
        hop = hop_named(self.list, linked.link)
        labels = {"some": _("At least one"), "none": _("None"), "every": _("All of them")}
        quantifiers = {each: each for each in labels if linked.where or each != "every"}
        label = hop.to.plural if hop.is_incoming else hop.link.label

        def make(quantifier: Any, where: tree.Condition | None) -> tree.Linked:
            return tree.Linked(
                linked.link, "some" if quantifier == "every" and not where else quantifier, where
            )

        quantifier = _pick(f"{name}.quantifier", label, quantifiers, linked.quantifier, labels.get)
        return together(make, quantifier, Editors(self.selection, hop.to)._optional(name, linked.where))

    def _within(self, name: str, query: tree.Query) -> Editor:
        def make(where: tree.Condition | None, order: tree.Order | None, limit: int | None) -> object:
            return tree.selection_of(replace(query, where=where, order=order, limit=limit))

        return together(
            make,
            self._optional(f"{name}.where", query.where),
            self.order(f"{name}.order", query) if query.order else fixed(None),
            limit(f"{name}.limit", query.limit) if query.limit else fixed(None),
        )

    def order(self, name: str, query: tree.Query) -> Editor:
        assert query.order
        order = query.order
        if query.by:
            values = [query.by[0], tree.COUNT, *query.measures]
        else:
            values = [tree.Field(column.key) for column in columns_in_use(self.list) if is_sortable(column)]
        labels = {True: _("Highest or latest first"), False: _("Lowest or earliest first")}
        directions = {"descending": True, "ascending": False}
        return together(
            tree.Order,
            self._value_among(name, _("Sort by"), values, order.by),
            _pick(f"{name}.direction", "", directions, order.descending, labels.get, "radio"),
        )

    def grouping(self, name: str, current: tree.Value) -> Editor:
        if isinstance(current, tree.Periods):
            return _period(name, current)
        columns = columns_in_use(self.list)
        values: list[tree.Value] = []
        if isinstance(current, tree.Part):
            values += [tree.Part(part, current.of) for part in ("month", "quarter", "year")]
        values += [tree.Field(c.key) for c in columns if is_groupable(c) and c.type is not NUMBER]
        values += [tree.Part("month", tree.Field(c.key)) for c in columns if c.type is DATE]
        return self._value_among(name, "", values, current, "radio")

    def measure(self, name: str, measure: tree.Value) -> Editor:
        if isinstance(measure, tree.Share):
            return self.condition(name, measure.where).then(lambda where: replace(measure, where=where))
        assert isinstance(measure, tree.Aggregate)
        values, columns = [measure], columns_in_use(self.list)
        if measure.function == "distinct":
            values += [replace(measure, of=tree.Field(c.key)) for c in columns if is_groupable(c)]
        elif measure.of and sort_of(self.list, measure.of) == "date":
            values += [replace(measure, function="min"), replace(measure, function="max")]
        elif measure.of and measure.function in _FUNCTIONS:
            values = [replace(measure, function=function) for function in _FUNCTIONS]
            values += [replace(measure, of=tree.Field(c.key)) for c in columns if c.type is NUMBER]
        else:
            values += [tree.Aggregate("average", tree.Field(c.key)) for c in columns if c.type is NUMBER]
        if not measure.where:
            return self._value_among(name, "", [*values], measure, "radio")
        return self.condition(name, measure.where).then(lambda where: replace(measure, where=where))

    def shown_columns(self, name: str, keys: tuple[str, ...]) -> Editor:
        columns = dict.fromkeys([*columns_in_use(self.list), *(self.list.columns[key] for key in keys)])
        options = [(column.key, column.label, column.key in keys) for column in columns]
        control = Control(name, _("Columns"), "checkbox", options=options)
        return Editor([control], lambda posted: tuple(posted.getlist(name)) or None)

    def _value_among(
        self, name: str, label: str, values: list[tree.Value], current: tree.Value, type_: str = "select"
    ) -> Editor:
        offered = dict.fromkeys(values if current in values else [current, *values])
        return _pick(
            name,
            label,
            {self._named(each): each for each in (*offered, current)},
            current,
            self._named,
            type_,
        )


def _pick(
    name: str,
    label: str,
    options: Mapping[Any, _T],
    current: _T,
    text_of: Callable[[_T], Any],
    type_: str = "select",
) -> Editor:
    def read(posted: QueryDict) -> _T:
        if name not in posted:
            return current
        if posted[name] not in options:
            raise _unusable(posted.get(name, ""))
        return options[posted[name]]

    chosen = next(key for key, option in options.items() if option == current)
    labels = {key: text_of(option) for key, option in options.items()}
    return Editor([one_of(name, label, labels, chosen, type_)], read)


def _typed(control: Control, parse: Callable[[str], Any]) -> Editor:
    def read(posted: QueryDict) -> Any:
        text = posted.get(control.name, "").strip()
        return parse(text) if text else None

    return Editor([control], read)


def _constant(sort: str, text: str) -> tree.Constant:
    try:
        if sort == "date":
            return tree.Constant(date.fromisoformat(text).isoformat())
        if sort != "number":
            return tree.Constant(text)
        if math.isfinite(float(text)) and abs(float(text)) <= tree.LARGEST_NUMBER:
            return tree.Constant(float(text))
    except ValueError:
        pass
    raise _unusable(text)


def _unusable(text: str) -> NotUnderstood:
    return NotUnderstood(_("“{value}” cannot be used there.").format(value=text[:80]))


def _opposite(condition: tree.Condition) -> tree.Condition:
    for pair in _OPPOSITES:
        if isinstance(condition, tree.Is) and condition.state in pair:
            return tree.Is(pair[1 - pair.index(condition.state)])
    return tree.negation(condition)


def _any_of(*parts: tree.Condition | None) -> tree.Condition | None:
    left = [part for part in parts if part]
    return tree.any_of(*left) if left else None
