"""Figures and groups. The database counts each combination of values, and they are folded here, so that
medians and cells with several values work alike on every database."""

import operator
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from math import fsum
from typing import Any

from django.db import models
from django.db.models import Case, Count, QuerySet, When

from assistant.query.compile import Compiler
from assistant.query.paths import column_behind
from assistant.query.tree import (
    COUNT,
    Aggregate,
    All,
    AnyOf,
    Compare,
    Condition,
    Constant,
    Field,
    Not,
    Share,
    Value,
)
from assistant.register.column_types import TEXT, keys_in
from assistant.register.lists import List
from assistant.register.models import Record
from assistant.register.text import value_key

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

    def base(self, measure: Value) -> int:
        return self.inputs[measure].total()

    def figure(self, measure: Value) -> Any:
        if isinstance(measure, Constant):
            return measure.value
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
        return total if measure.function == "sum" else total / met.total()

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
    columns = [
        *(compiler.grouping(list_, value) for value in by),
        *(_input(compiler, list_, m) for m in measures),
    ]
    if not columns:
        return Tally(records.count())
    named = {f"part_{at}": expression for at, expression in enumerate(columns)}
    splitters = [_Splitter(list_, value) for value in by]
    distinct = {
        m: _Splitter(list_, m.of) for m in measures if isinstance(m, Aggregate) and m.function == "distinct"
    }
    whole = Tally()
    for *row, times in records.order_by().annotate(**named).values_list(*named).annotate(times=Count("pk")):
        paths = list(product(*(splitter.keys(key) for splitter, key in zip(splitters, row, strict=False))))
        reached = {path[:depth] for path in paths for depth in range(len(by) + 1)}
        for path in reached:
            part = whole
            for key in path:
                part = part.parts[key]
            part.count += times
            for measure, given in zip(measures, row[len(by) :], strict=True):
                for value in (
                    ()
                    if given is None
                    else distinct[measure].keys(given)
                    if measure in distinct
                    else (given,)
                ):
                    part.inputs[measure][value] += times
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
    """The groups that a record's value puts it in. Texts that differ only in spelling make one."""

    def __init__(self, list_: List, value: Value | None):
        column = column_behind(list_, value)
        self.is_text = bool(column and column.type is TEXT and column.key != "reference")
        self.is_several = bool(
            column and (column.type.is_several or (isinstance(value, Field) and value.via))
        )
        self.spellings: dict[str, str] = {}

    def keys(self, stored: Any) -> list[Any]:
        found = keys_in(stored) if self.is_several and isinstance(stored, str) else [stored]
        if self.is_text:
            found = [text and self.spellings.setdefault(value_key(text), text) for text in found]
        return list(dict.fromkeys(found)) or [None]
