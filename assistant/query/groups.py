"""Tallies as the groups and figures of a result."""

from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.describe import Describer
from assistant.query.narrowing import narrowing
from assistant.query.paths import column_behind
from assistant.query.results import Figure, Group
from assistant.query.serial import url_of
from assistant.query.series import each_period
from assistant.query.tallies import Tally
from assistant.register import numbers
from assistant.register.access import visible
from assistant.register.column_types import NUMBER, TEXT
from assistant.register.display import format_value, value_tone
from assistant.register.formats import format_day, format_number, format_percent, format_quantity
from assistant.register.lists import Column, List
from assistant.register.saving import batches
from assistant.register.text import natural_key, value_key


class Grouper:
    def __init__(self, describer: Describer, list_: List, query: tree.Query, most_inner: int | None = None):
        self.describer, self.list, self.query, self.most_inner = describer, list_, query, most_inner
        self.is_ranking = bool(query.order and query.by and tree.is_measure(query.order.by))
        ranked_by = [query.order.by] if query.order and self.is_ranking else []
        wanted = (*query.measures, *ranked_by, *tree.compared(query.having))
        self.measures = [m for m in dict.fromkeys(wanted) if m != tree.COUNT or not query.by]
        self._labels = {measure: describer.value(list_, measure) for measure in self.measures}

    def figures(self, tally: Tally) -> list[Figure]:
        return [self._figure(tally, measure) for measure in self.measures]

    def _figure(self, tally: Tally, measure: tree.Value) -> Figure:
        value, base = tally.figure(measure), tally.base(measure)
        figure = Figure(label=self._labels[measure], value=value, text=_("no value"))
        if value is None:
            return figure
        if isinstance(measure, tree.Share):
            figure.value, figure.text = round(value, 2), format_percent(round(value, 1))
            figure.base = _("{count} of {total}").format(
                count=format_number(tally.inputs[measure][1]), total=format_number(base)
            )
            return figure
        figure.text = format_figure(column_behind(self.list, measure), value)
        figure.value = value if isinstance(value, str) else round(value, 6)
        is_of_changes = isinstance(getattr(measure, "of", None), tree.Changes)
        if (
            isinstance(measure, tree.Aggregate)
            and measure.function not in ("count", "distinct")
            and not is_of_changes
        ):
            figure.base = _("over {records}").format(records=self.list.counted(base))
        return figure

    def keys(self, whole: Tally) -> list[Any]:
        """Of the first grouping: those that pass, in order."""
        query = self.query
        keys = [key for key, part in whole.parts.items() if not query.having or part.passes(query.having)]
        keys = self._in_order(query.by[0], whole, keys)
        if query.having or query.limit:  # "No owner" is not an owner.
            keys = [key for key in keys if key is not None]
        if query.order and self.is_ranking:
            places = {key: whole.parts[key].figure(query.order.by) for key in keys}
        elif query.order and query.order.by == query.by[0]:
            places = {key: _place(column_behind(self.list, query.by[0]), key) for key in keys}
        else:
            return keys
        placed = [key for key in keys if places[key] is not None]
        placed.sort(key=places.__getitem__, reverse=query.order.descending)
        return placed if query.limit else placed + [key for key in keys if places[key] is None]

    def groups(
        self, whole: Tally, keys: list[Any], depth: int = 0, within: tree.Query | None = None
    ) -> list[Group]:
        value, within = self.query.by[depth], within or self.query
        periods = each_period(self.query) if isinstance(value, tree.Periods) else {}
        column = column_behind(self.list, value)
        titles = self._titles(column, keys) if column and column.is_link else {}
        found = []
        for key in keys:
            part = whole.parts[key]
            narrowed = periods[key] if periods else self._narrowed(within, value, key, key in titles)
            name, label = titles[key] if key in titles else _name_and_label(value, column, key)
            group = Group(value=name, label=label, count=part.count, figures=self.figures(part))
            group.url = url_of(narrowed)
            group.tone = value_tone(column, key) if column else ""
            if depth + 1 < len(self.query.by):
                inner = self._in_order(self.query.by[1], part, list(part.parts))[: self.most_inner]
                group.groups = self.groups(part, inner, 1, narrowed)
            found.append(group)
        return found

    def _narrowed(self, within: tree.Query, value: tree.Value, key: Any, is_a_record: bool) -> tree.Query:
        where = tree.all_of(within.where, narrowing(self.describer.names, self.list, value, key, is_a_record))
        return tree.Query(self.list.name, where, as_of=within.as_of)

    def _titles(self, link: Column, keys: list[Any]) -> dict[str, tuple[str, str]]:
        """By reference, the key as the link's cells give it, and the title."""
        typed = next(
            (each.key for each in link.linked.column_headed(link.heading) if each.type is NUMBER), None
        )
        records = visible(self.describer.names.person, link.linked, with_removed=True)
        named = [key for key in keys if key is not None]
        found = (record for batch in batches(named) for record in records.filter(reference__in=batch))
        return {each.reference: (each.cells.get(typed, each.reference), each.shown_title) for each in found}

    def _in_order(self, value: tree.Value, whole: Tally, keys: list[Any]) -> list[Any]:
        """By rank, by time, as declared, or else the largest first."""
        column = column_behind(self.list, value)
        declared = column.built_in_values if column and not column.heading else ()

        def place(key: Any) -> tuple[int, float, str]:
            if key is None:
                return 2, 0, ""
            if column and column.is_ranked and (rank := column.values[key].rank) is not None:
                return 0, -rank, key
            if key in declared:
                return 0, declared.index(key), ""
            if not column or column.type.is_ordered:
                return (1, 0, key) if isinstance(key, str) else (1, -key, "")
            size = whole.parts[key].figure(self.measures[0]) if self.measures else whole.parts[key].count
            return 1, -size if isinstance(size, int | float) else 0, natural_key(key)

        return sorted(keys, key=place)


def _place(column: Column | None, key: Any) -> Any:
    """Of a group among the others, as its records would sort."""
    if key is None or not column:
        return key
    if column.is_ranked:
        return column.values[key].rank
    if declared := column.built_in_values:
        return (declared.index(key), "") if key in declared else (len(declared), natural_key(key))
    if column.type.is_ordered:
        return key
    return natural_key(value_key(key) if column.type is TEXT and column.key != "reference" else key)


def format_figure(column: Column | None, value: Any) -> str:
    if isinstance(value, str):
        return format_day(date.fromisoformat(value))
    return format_quantity(round(value, 2), column.unit if column else "")


def _name_and_label(value: tree.Value, column: Column | None, key: Any) -> tuple[str | None, str]:
    if key is None:
        return None, _("Not set")
    if isinstance(value, tree.Part | tree.Periods):
        return key, format_day(date.fromisoformat(f"{key}-01"), "MMM y") if value.part == "month" else key
    assert column
    label = format_value(column, key)
    if column.type.is_ordered:
        return key if isinstance(key, str) else numbers.plain(key), label
    return key if key in column.built_in_values else label, label
