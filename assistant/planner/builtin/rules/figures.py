"""Sums, averages and counts of a column."""

from dataclasses import replace

from assistant.planner.builtin import columns
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import (
    Col,
    Mention,
    Part,
    Term,
)
from assistant.query import tree
from assistant.register.column_types import DATE, NUMBER

_FUNCTIONS: dict[str, tree.Function] = {
    "sum": "sum",
    "average": "average",
    "median": "median",
    "min": "min",
    "max": "max",
}


@rule(tuple(_FUNCTIONS))
def function(match: Match) -> Meanings:
    yield from (Costly(Part(list_, functions=(_FUNCTIONS[match.tag],)), 3) for list_ in match.context.lists)


@either_way(tuple(_FUNCTIONS), Term)
@rule(tuple(_FUNCTIONS), "count", Term)
def figure(match: Match, term: Term) -> Meanings:
    if term.sort == "number":
        measure = tree.Aggregate(_FUNCTIONS[match.tag], term.value)
        yield Costly(Part(term.list, measures=(measure,)), match.is_turned)


@rule("generic", Part)
def figure_after_its_sort(match: Match, part: Part) -> Meanings:
    """Durée moyenne de conservation."""
    if part.is_only("measures") and not match.gap() and match.context.language == "fr":
        yield Costly(part, 8)


@rule(tuple(_FUNCTIONS), ("and", "comma"), Part)
def several_functions(match: Match, part: Part) -> Meanings:
    """The average, lowest and highest age."""
    if part.is_only("measures"):
        first = replace(part.measures[0], function=_FUNCTIONS[match.tag])
        yield replace(part, measures=(first, *part.measures))


@rule(Part, "and", tuple(_FUNCTIONS))
def another_function(match: Match, part: Part) -> Meanings:
    """La note mini et maxi."""
    if part.is_only("measures") and match.end == len(match.context.words):
        last = replace(part.measures[-1], function=_FUNCTIONS[match.tags[1]])
        yield replace(part, measures=(*part.measures, last))


@rule(("lowest", "highest"), "and", ("lowest", "highest"), Term)
def both_extremes(match: Match, term: Term) -> Meanings:
    if term.sort == "number" and match.tags[0] != match.tags[2]:
        extremes = (
            tree.Aggregate("min" if tag == "lowest" else "max", term.value) for tag in match.tags[::2]
        )
        yield Part(term.list, measures=tuple(extremes))


@rule(Part, ("and", "comma"), Part)
def several_figures(match: Match, first: Part, second: Part) -> Meanings:
    if first.list is second.list and first.is_only("measures") and second.is_only("measures"):
        yield Part(first.list, measures=first.measures + second.measures)


@rule(("lapse", "day"))
def lapse(match: Match) -> Meanings:
    if any(column.type is DATE for column in match.context.columns):
        yield from (Costly(Part(list_, marks=frozenset(["lapse"])), 4) for list_ in match.context.lists)


@rule("between", Col, "to", Col)
def two_dates(match: Match, first: Col, last: Col) -> Meanings:
    if first.list is last.list and first.column.type is last.column.type is DATE:
        mentions = (Mention(first.column), Mention(last.column))
        yield Costly(Part(first.list, mentions=mentions, marks=frozenset(["lapse"])), 6)


@rule("count", Col)
@rule("count", "distinct", Col)
def how_many_of_a_column(match: Match, col: Col) -> Meanings:
    """How many countries; how many customers were affected."""
    column, is_distinct = col.column, "distinct" in match.tags
    # "How many people" counts owners only where the question speaks of them.
    if "," in match.gap() or (col.asks and column not in match.context.columns):
        return
    if column.type is NUMBER and not is_distinct:
        yield Costly(Part(col.list, mentions=(Mention(column, True, "how_much"),)), 3)
    elif not column.is_flag and column.type is not DATE and not columns.is_naming(column):
        measure = tree.Aggregate("distinct", tree.Field(column.key))
        yield Costly(Part(col.list, measures=(measure,)), 3 if is_distinct else 7)
