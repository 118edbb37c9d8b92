"""Groupings, rankings and figures."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from assistant.planner.builtin import likeness
from assistant.planner.builtin.chart import Costly, Match, rule
from assistant.planner.builtin.items import Col, Key, Keys, Mention, Num, Part, Rank, Term
from assistant.planner.builtin.rules.subjects import limit_of
from assistant.query import tree
from assistant.query.paths import sort_of
from assistant.register.column_types import DATE, NUMBER, PROSE

_UNITS = ("month", "quarter", "year")
_RANKS = {
    "highest": Rank("size", True),
    "lowest": Rank("size", False),
    "worst": Rank("worst", True),
    "best": Rank("worst", False),
    "latest": Rank("time", True),
    "earliest": Rank("time", False),
    "soonest": Rank("next", False),
    "sorted": Rank("sorted", None),
    "ascending": Rank("sorted", False),
    "descending": Rank("sorted", True),
}
_DEGREES = {"most": Rank("amount", True), "fewest": Rank("amount", False)}
_FUNCTIONS = ("sum", "average", "median", "min", "max")


@rule(Col)
def key(match: Match, col: Col) -> Iterator[Any]:
    if col.column.type is not PROSE and not col.asks:
        yield Keys((Key(col.list, col.column),))


@rule(_UNITS)
def unit(match: Match, name: str) -> Iterator[Any]:
    yield from (Keys((Key(list_, None, name),)) for list_ in match.context.lists)


@rule(_UNITS, Col)
@rule(Col, _UNITS)
def unit_of_a_date(match: Match, first: Any, second: Any) -> Iterator[Any]:
    col, name = (first, second) if isinstance(first, Col) else (second, first)
    if col.column.type is DATE:
        yield Costly(Keys((Key(col.list, col.column, name),)), -1)


@rule(tuple(f"by_{name}" for name in _UNITS))
def by_unit(match: Match, tag: str) -> Iterator[Any]:
    for list_ in match.context.lists:
        yield Costly(Part(list_, each=(Key(list_, None, tag.removeprefix("by_")),)), 8 * (tag == "by_year"))


@rule(Keys, ("and", "cross", "comma"), Keys)
def two_keys(match: Match, first: Keys, joint: str, second: Keys) -> Iterator[Any]:
    [one, *more], [other, *others] = first.keys, second.keys
    if one.list is other.list and one != other and not more and not others:
        yield Keys((one, other))
        is_a_figure = (
            one.column and one.column.type.is_ordered and "by" in match.context.tags[match.spans[1].start]
        )
        if joint == "cross" and not is_a_figure:
            yield Costly(Part(one.list, by=(one, other), marks=frozenset(["grouped"])), 5)


@rule(("by", "each"), Keys)
def by(match: Match, tag: str, keys: Keys) -> Iterator[Any]:
    list_, word = keys.keys[0].list, match.context.words[match.spans[0].start]
    if tag == "each":
        yield Costly(Part(list_, each=keys.keys), -6)
    elif word in ("on", "for", "en"):  # They give a ranking its key, but ask for no breakdown.
        yield Costly(Part(list_, by=keys.keys, marks=frozenset(["weakly"])), 8)
    elif not match.gap(1) or match.gap(1)[0] not in ("a", "an", "un", "une"):
        yield Part(list_, by=keys.keys)


@rule(tuple(_RANKS))
def ranking(match: Match, tag: str) -> Iterator[Any]:
    yield _RANKS[tag]


@rule(Rank)
def rank_alone(match: Match, rank: Rank) -> Iterator[Any]:
    yield from (Costly(Part(list_, rank=rank), 3) for list_ in match.context.lists)


@rule((Rank, *_DEGREES), Term)
@rule(Term, (Rank, *_DEGREES))
def ranked_by(match: Match, first: Any, second: Any) -> Iterator[Any]:
    term, said = (first, second) if isinstance(first, Term) else (second, first)
    rank = _DEGREES.get(said, said)
    sort = sort_of(term.list, term.value)
    wanted = {
        "time": ("date",),
        "next": ("date",),
        "amount": ("number", "ranked"),
        "worst": ("number", "ranked"),
    }
    is_apart = first is term and set(match.gap(1)) - {
        "le",
        "la",
        "les",
        "the",
        "est",
        "is",
        "sont",
        "are",
        "in",
        "par",
    }
    if (
        sort in wanted.get(rank.sort, ("number", "ranked", "date") if rank.sort == "size" else (sort,))
        and not is_apart
    ):
        yield Costly(Part(term.list, rank=replace(rank, by=term.value)), first is term)


@rule((Rank, *_DEGREES), "count", Term)
def ranked_by_a_number_of(match: Match, rank: Any, _count: str, term: Term) -> Iterator[Any]:
    """The largest number of customers, where a column holds that number."""
    if sort_of(term.list, term.value) == "number":
        yield from ranked_by(match, "most" if _DEGREES.get(rank, rank).descending else "fewest", term)


@rule((Rank, *_DEGREES), Part)
@rule(Part, (Rank, *_DEGREES))
def ranked_by_a_figure(match: Match, first: Any, second: Any) -> Iterator[Any]:
    """The highest average score."""
    part, said = (first, second) if isinstance(first, Part) else (second, first)
    rank = _DEGREES.get(said, said)
    if (
        part == Part(part.list, measures=part.measures)
        and len(part.measures) == 1
        and rank.sort in ("size", "amount", "worst")
    ):
        yield Costly(Part(part.list, rank=replace(rank, by=part.measures[0])), -1)


@rule(("dearest", "cheapest", "youngest", "earliest"))
def by_an_adjective(match: Match, tag: str) -> Iterator[Any]:
    """Cheapest is by a cost; youngest and oldest by an age, where the list has one."""
    concept = "age" if tag in ("youngest", "earliest") else "cost"
    for list_ in match.context.lists:
        for column in list_.columns_of(NUMBER):
            if likeness.means(column.heading, concept):
                yield Part(list_, rank=Rank("size", tag in ("dearest", "earliest"), tree.Field(column.key)))


@rule(tuple(_DEGREES), "common")
def most_common(match: Match, tag: str, _common: str) -> Iterator[Any]:
    yield from (Costly(Part(list_, rank=Rank("count", tag == "most")), -2) for list_ in match.context.lists)


@rule("commonest")
def commonest(match: Match, _tag: str) -> Iterator[Any]:
    yield from most_common(match, "most", "")


@rule(("more", "less"))
def more_of_which(match: Match, tag: str) -> Iterator[Any]:
    """Who has more risks, Hélène or Daniel?"""
    if any("or" in tags for tags in match.context.tags.values()):
        yield from (Costly(Part(list_, marks=frozenset(["compare"])), 6) for list_ in match.context.lists)


@rule("most", "overdue")
def most_overdue(match: Match, _most: str, _overdue: str) -> Iterator[Any]:
    for list_ in match.context.lists:
        if due := list_.role("due"):
            yield Costly(Part(list_, (tree.Is("overdue"),), rank=Rank("time", False, tree.Field(due.key))), 2)


@rule(Num, Part)
@rule(Part, Num)
def so_many_first(match: Match, first: Any, second: Any) -> Iterator[Any]:
    """Top 5, the three biggest."""
    part, num = (first, second) if isinstance(first, Part) else (second, first)
    is_ranking = part.rank and not part.limit and (first is num or not part.rank.by)
    if (
        (is_ranking or (first is num and part == Part(part.list, mentions=part.mentions) and not part.limit))
        and (limit := limit_of(num, part))
        and len(match.gap(1)) <= 3 * (first is num)
    ):
        yield Costly(replace(part, limit=limit.limit), -2 if is_ranking else 3)


@rule(_FUNCTIONS)
def function(match: Match, name: str) -> Iterator[Any]:
    yield from (Costly(Part(list_, functions=(name,)), 3) for list_ in match.context.lists)


@rule(_FUNCTIONS, Term)
@rule(Term, _FUNCTIONS)
def figure(match: Match, first: Any, second: Any) -> Iterator[Any]:
    term, name = (first, second) if isinstance(first, Term) else (second, first)
    if sort_of(term.list, term.value) == "number":
        yield Costly(Part(term.list, measures=(tree.Aggregate(name, term.value),)), first is term)


@rule(_FUNCTIONS, "count", Term)
def figure_of_a_number_of(match: Match, name: str, _count: str, term: Term) -> Iterator[Any]:
    yield from figure(match, name, term)


@rule(_FUNCTIONS, ("and", "comma"), Part)
def several_functions(match: Match, name: str, _and: str, part: Part) -> Iterator[Any]:
    """The average, lowest and highest age."""
    if part.measures and part == Part(part.list, measures=part.measures):
        yield replace(part, measures=(replace(part.measures[0], function=name), *part.measures))  # type: ignore[call-arg]


@rule(Part, ("and", "comma"), Part)
def several_figures(match: Match, first: Part, _and: str, second: Part) -> Iterator[Any]:
    if (
        first.list is second.list
        and first.measures
        and all(p == Part(p.list, measures=p.measures) for p in (first, second))
    ):
        yield Part(first.list, measures=first.measures + second.measures)


@rule("count", Col)
@rule("count", "distinct", Col)
def how_many_of_a_column(match: Match, _count: str, *rest: Any) -> Iterator[Any]:
    """How many countries; how many customers were affected."""
    column = rest[-1].column
    if "," in match.gap(1):
        return
    if column.type is NUMBER and len(rest) == 1:
        yield Costly(Part(column.of, mentions=(Mention(column, True, "how_much"),)), 3)
    elif (
        not column.is_flag
        and column.type is not DATE
        and column.key not in ("reference", column.of.roles.get("title"))
    ):
        yield Costly(
            Part(column.of, measures=(tree.Aggregate("distinct", tree.Field(column.key)),)),
            3 if rest[1:] else 7,
        )
