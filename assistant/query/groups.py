"""Tallies as the groups and figures of a result."""

from calendar import monthrange
from dataclasses import replace
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.describe import Describer
from assistant.query.paths import column_behind, hop_named
from assistant.query.results import Figure, Group
from assistant.query.serial import url_of
from assistant.query.tallies import Tally
from assistant.register import numbers
from assistant.register.access import visible
from assistant.register.display import format_value, value_tone
from assistant.register.formats import format_day, format_number, format_percent, format_quantity
from assistant.register.lists import Column, List
from assistant.register.writing import batches


class Grouper:
    def __init__(self, describer: Describer, list_: List, query: tree.Query):
        self.describer, self.list, self.query = describer, list_, query
        self.is_ranking = bool(query.order and query.by and tree.is_measure(query.order.by))
        ranked_by = [query.order.by] if query.order and self.is_ranking else []
        tested = [node for node in tree.walk(query.having) if isinstance(node, tree.Compare)]
        wanted = (*query.measures, *ranked_by, *(compare.left for compare in tested))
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
        if isinstance(measure, tree.Aggregate) and measure.function not in ("count", "distinct"):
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
            figures = {key: whole.parts[key].figure(query.order.by) for key in keys}
            ranked = sorted(
                (key for key in keys if figures[key] is not None),
                key=figures.__getitem__,
                reverse=query.order.descending,
            )
            return ranked + ([] if query.limit else [key for key in keys if figures[key] is None])
        if query.order and query.order.by == query.by[0]:
            column = column_behind(self.list, query.by[0])
            is_by_rank = column and column.is_ranked
            place = (lambda key: column.values[key].rank or 0) if column and is_by_rank else (lambda key: key)
            ordered = sorted(
                (key for key in keys if key is not None), key=place, reverse=query.order.descending
            )
            return ordered + [key for key in keys if key is None]
        return keys

    def groups(
        self, whole: Tally, keys: list[Any], depth: int = 0, where: tree.Condition | None = None
    ) -> list[Group]:
        value, where = self.query.by[depth], where or self.query.where
        column = column_behind(self.list, value)
        titles = self._titles(column, keys) if column and column.is_link else {}
        found = []
        for key in keys:
            part, narrowed = (
                whole.parts[key],
                tree.all_of(where, narrowing(self.list, value, key, key in titles)),
            )
            name, label = _name_and_label(value, column, key)
            group = Group(
                value=key if key in titles else name,
                label=titles.get(key, label),
                count=part.count,
                figures=self.figures(part),
            )
            group.url, group.tone = (
                url_of(tree.Query(self.list.name, narrowed)),
                value_tone(column, key) if column else "",
            )
            if depth + 1 < len(self.query.by):
                inner = self._in_order(self.query.by[1], part, list(part.parts))[: tree.MOST_SHOWN]
                group.groups = self.groups(part, inner, 1, narrowed)
            found.append(group)
        return found

    def _titles(self, link: Column, keys: list[Any]) -> dict[str, str]:
        records = visible(self.describer.names.person, link.linked)
        found = (record for batch in batches(keys) for record in records.filter(reference__in=batch))
        return {record.reference: record.shown_title for record in found}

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
            return 1, -size if isinstance(size, int | float) else 0, key

        return sorted(keys, key=place)


def format_figure(column: Column | None, value: Any) -> str:
    if isinstance(value, str):
        return format_day(date.fromisoformat(value))
    return format_quantity(round(value, 2), column.unit if column else "")


def _name_and_label(value: tree.Value, column: Column | None, key: Any) -> tuple[str | None, str]:
    if key is None:
        return None, _("Not set")
    if isinstance(value, tree.Part):
        return key, format_day(date.fromisoformat(f"{key}-01"), "MMM y") if value.part == "month" else key
    assert column
    label = format_value(column, key)
    if column.type.is_ordered:
        return key if isinstance(key, str) else numbers.plain(key), label
    return key if key in column.built_in_values else label, label


def narrowing(list_: List, value: tree.Value, key: Any, is_a_record: bool = False) -> tree.Condition:
    """The condition that selects one group's records."""
    field = value.of if isinstance(value, tree.Part) else value
    assert isinstance(field, tree.Field)
    if field.via:
        hop, rest = hop_named(list_, field.via[0]), tree.Field(field.column, field.via[1:])
        inner = narrowing(
            hop.to, replace(value, of=rest) if isinstance(value, tree.Part) else rest, key, is_a_record
        )
        return (
            tree.Linked(hop.name, "some", inner)
            if key is not None
            else tree.Linked(hop.name, "none", tree.negation(inner))
        )
    column = list_.columns[field.column]
    if key is None:
        return tree.Empty(column.key)
    if isinstance(value, tree.Part):
        first, last = _ends(key)
        return tree.All(
            (tree.Compare(field, ">=", tree.Constant(first)), tree.Compare(field, "<=", tree.Constant(last)))
        )
    if column.type.is_ordered:
        return tree.Compare(field, "=", tree.Constant(key))
    if column.key == "scope":
        return tree.Linked("scope", "some", tree.Among("reference", (key,)))
    known = None if is_a_record else column.values.get(key)
    return tree.Among(column.key, (known.text if known and known.meaning != key else key,))


def _ends(period: str) -> tuple[str, str]:
    year, _dash, part = period.partition("-")
    last = 3 * int(part[1]) if part.startswith("Q") else int(part or 12)
    first = last - 2 if part.startswith("Q") else int(part or 1)
    return f"{year}-{first:02}-01", f"{year}-{last:02}-{monthrange(int(year), last)[1]}"
