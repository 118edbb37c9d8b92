"""Figures and groups. The database counts each combination of values, and they are folded here, so that
medians and cells with several values work alike on every database."""

import operator
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import fsum
from typing import Any

from django.db import models
from django.db.models import Case, Count, QuerySet, When

from assistant.query.compile import Compiler
from assistant.query.paths import column_behind, day_of, first_hop
from assistant.query.tree import (
    COUNT,
    Aggregate,
    All,
    AnyOf,
    Compare,
    Condition,
    Constant,
    Not,
    Share,
    Today,
    Value,
)
from assistant.register.column_types import TEXT, keys_in
from assistant.register.lists import List
from assistant.register.models import Record

OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass
class Tally:
    count: int = 0
    inputs: dict[Value, Counter[Any]] = field(default_factory=lambda: defaultdict(Counter))
    """For each measure, how often it met each value."""
    parts: dict[Any, "Tally"] = field(default_factory=lambda: defaultdict(Tally))

    def add(self, times: int, groups: list[list[Any]], inputs: list[tuple[Value, list[Any]]]) -> None:
        """Records that are alike: their groups at each depth, and what they give to each measure."""
        self.count += times
        for measure, values in inputs:
            for value in values:
                self.inputs[measure][value] += times
        if groups:
            for key in groups[0] or [None]:
                self.parts[key].add(times, groups[1:], inputs)

    def base(self, measure: Value) -> int:
        return self.inputs[measure].total()

    def figure(self, measure: Value) -> Any:
        if isinstance(measure, Constant):
            return measure.value
        if isinstance(measure, Today):
            return day_of(measure).isoformat()
        met = self.inputs[measure]
        if isinstance(measure, Share):
            return 100 * met[1] / met.total() if met else None
        assert isinstance(measure, Aggregate)
        match measure.function:
            case "count":
                return self.count if measure == COUNT else met.total()
            case "distinct":
                return len(met)
            case _ if not met:
                return None
            case "min" | "max":
                return min(met) if measure.function == "min" else max(met)
            case "median":
                return statistics.median(met.elements())
        total = fsum(value * times for value, times in met.items())
        if measure.function == "sum":
            return total
        # Rounding must not put equal values below their own average.
        return min(max(total / met.total(), min(met)), max(met))

    def passes(self, test: Condition) -> bool:
        match test:
            case All(parts):
                return all(map(self.passes, parts))
            case AnyOf(parts):
                return any(map(self.passes, parts))
            case Not(inner):
                return not self.passes(inner)
        assert isinstance(test, Compare)
        left, right = self.figure(test.left), self.figure(test.right)
        return None not in (left, right) and OPERATORS[test.operator](left, right)


def tally(
    compiler: Compiler, list_: List, records: QuerySet[Record], by: Sequence[Value], measures: Sequence[Value]
) -> Tally:
    measures = [measure for measure in dict.fromkeys(measures) if measure != COUNT]
    columns = [compiler.grouping(list_, value) for value in by]
    columns += [_input(compiler, list_, measure) for measure in measures]
    if not columns:
        return Tally(records.count())
    named = {f"part_{at}": expression for at, expression in enumerate(columns)}
    counted = records.order_by().annotate(**named).values_list(*named).annotate(times=Count("*"))
    rows = [row for row in counted if row[-1]]
    split = [
        *by,
        *(m.of if isinstance(m, Aggregate) and m.function == "distinct" else None for m in measures),
    ]
    splitters = [_Splitter(list_, value, (row[at] for row in rows)) for at, value in enumerate(split)]
    whole = Tally()
    for *row, times in rows:
        values = [splitter.values(stored) for splitter, stored in zip(splitters, row, strict=True)]
        whole.add(times, values[: len(by)], list(zip(measures, values[len(by) :], strict=True)))
    return whole


def overall(compiler: Compiler, list_: List, measure: Aggregate) -> Any:
    return tally(compiler, list_, compiler.matching(list_, None), (), [measure]).figure(measure)


def _input(compiler: Compiler, list_: List, measure: Value) -> Any:
    """What each record gives to the measure. Null leaves it out."""
    value: Any = models.Value(1)
    if isinstance(measure, Share):
        value, where = Case(When(compiler.condition(list_, measure.where), then=1), default=0), measure.among
    else:
        assert isinstance(measure, Aggregate)
        if measure.of:
            is_counted = measure.function in ("count", "distinct")
            value = (compiler.grouping if is_counted else compiler.value)(list_, measure.of)
        where = measure.where
    return Case(When(compiler.condition(list_, where), then=value)) if where else value


class _Splitter:
    """The values that a record has, from what the database gave. Texts that differ in spelling are one."""

    def __init__(self, list_: List, value: Value | None, all_stored: Iterable[Any]):
        column = column_behind(list_, value)
        is_through_links = value is not None and first_hop(list_, value) is not None
        self.is_several = is_through_links or bool(column and column.type.is_several)
        self.spellings: dict[str, str] = {}
        if column and column.type is TEXT and column.key != "reference":
            usual: dict[str, str] = {}
            for text in sorted({text for stored in all_stored for text in self._parts(stored)}):
                self.spellings[text] = usual.setdefault(TEXT.parse(column, text, ""), text)

    def values(self, stored: Any) -> list[Any]:
        return list(dict.fromkeys(self.spellings.get(each, each) for each in self._parts(stored)))

    def _parts(self, stored: Any) -> list[Any]:
        if self.is_several and isinstance(stored, str):
            return keys_in(stored)
        return [] if stored is None else [stored]
