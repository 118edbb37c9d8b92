"""Superlatives, sorts and limits."""

from dataclasses import replace

from assistant.planner.builtin import columns
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import (
    Num,
    Part,
    Rank,
    Subject,
    Term,
)
from assistant.planner.builtin.merging import limit_of, merged
from assistant.query import tree
from assistant.register.column_types import NUMBER

_RANKS = {
    "highest": Rank("size", True),
    "lowest": Rank("size", False),
    "most": Rank("amount", True),
    "fewest": Rank("amount", False),
    "worst": Rank("worst", True),
    "best": Rank("worst", False),
    "latest": Rank("time", True),
    "earliest": Rank("time", False),
    "soonest": Rank("next", False),
    "sorted": Rank("sorted", None),
    "ascending": Rank("sorted", False),
    "descending": Rank("sorted", True),
}
_CAN_RANK = {
    "size": ("number", "ranked", "date"),
    "amount": ("number", "ranked"),
    "worst": ("number", "ranked"),
    "time": ("date",),
    "next": ("date",),
}
_ADJECTIVES = {
    "dearest": ("cost", True),
    "cheapest": ("cost", False),
    "earliest": ("age", True),
    "youngest": ("age", False),
    "furthest_along": ("progress", True),
    "least_along": ("progress", False),
}


@rule(tuple(_RANKS))
def ranking(match: Match) -> Meanings:
    # "Has the most critical risks" counts them.
    tags = match.context.tags
    counts = "most" in tags[match.start] and "with" in tags[match.start - 1] | tags[match.start - 2]
    if not (counts and match.tag == "worst"):
        yield _RANKS[match.tag]


@rule("with", ("max", "min"))
def with_the_extreme(match: Match) -> Meanings:
    """The measurement with the maximum value."""
    if any(noun.stop == match.start for noun in match.context.plain_nouns):
        yield Costly(Rank("size", match.tags[1] == "max"), -4)


@rule(Rank)
def rank_alone(match: Match, rank: Rank) -> Meanings:
    if rank.sort != "amount":
        yield from (Costly(Part(list_, rank=rank), 3) for list_ in match.context.lists)


@rule(Rank, Term)
def ranked_by(match: Match, rank: Rank, term: Term) -> Meanings:
    if term.sort == "date" and rank.sort == "size" and match.context.says("lengths"):
        event = term.list.role("event")  # the longest to resolve
        if event and term.column is term.list.role("closed"):
            yield _by(rank, Term(term.list, tree.Difference(term.value, tree.Field(event.key))))
    elif rank != _RANKS["sorted"] or match.gap():  # "sort names by age" is not by name
        yield _by(rank, term)


@rule(Term, Rank)
def ranked_by_what_came_before(match: Match, term: Term, rank: Rank) -> Meanings:
    if match.gap_is_only("before_superlatives"):
        yield Costly(_by(rank, term), 1)


@rule("nearing", Term)
def nearest_to_a_date(match: Match, term: Term) -> Meanings:
    yield _by(_RANKS["soonest"], term)


@rule(Rank, "count", Term)
def ranked_by_a_number_of(match: Match, rank: Rank, term: Term) -> Meanings:
    """The largest number of customers, where a column holds that number."""
    if term.sort == "number" and rank.descending is not None:
        yield _by(Rank("amount", rank.descending), term)


def _by(rank: Rank, term: Term) -> Part | None:
    fits = rank.sort == "sorted" or term.sort in _CAN_RANK[rank.sort]
    return Part(term.list, rank=replace(rank, by=term.value)) if fits else None


@either_way(Rank, Part)
def ranked_by_a_figure(match: Match, rank: Rank, part: Part) -> Meanings:
    """The highest average score."""
    if len(part.measures) == 1 and part.is_only("measures") and "number" in _CAN_RANK.get(rank.sort, ()):
        yield Costly(Part(part.list, rank=replace(rank, by=part.measures[0])), -1)


@rule(tuple(_ADJECTIVES))
def by_an_adjective(match: Match) -> Meanings:
    """Cheapest is by a cost; youngest and oldest by an age, where the list has one."""
    concept, descending = _ADJECTIVES[match.tag]
    for list_ in match.context.lists:
        for column in columns.numbers_about(list_, concept):
            yield Part(list_, rank=Rank("size", descending, tree.Field(column.key)))


@rule(("earliest", "latest", "youngest"))
def by_its_year(match: Match) -> Meanings:
    for list_ in (list_ for list_ in match.context.lists if not list_.role("event")):
        for column in filter(columns.holds_years, list_.columns.values()):
            yield Costly(Part(list_, rank=Rank("size", match.tag != "earliest", tree.Field(column.key))), 2)


@rule(("most", "longest"), "overdue")
@rule("overdue", ("most", "longest"))
@either_way("open", "longest")
def for_the_longest(match: Match) -> Meanings:
    state, role = (tree.Is("overdue"), "due") if "overdue" in match.tags else (tree.Is("open"), "event")
    tags = match.context.tags
    if match.tag == "most" and "with" in tags[match.start - 1] | tags[match.start - 2]:
        return  # "Has the most overdue plans" counts them.
    for list_ in match.context.lists:
        if since := list_.role(role):
            yield Costly(Part(list_, (state,), rank=Rank("time", False, tree.Field(since.key))), -2)


@rule("longest", ("not", "since"), Term)
@rule("longest", "since", "their", Term)
def longest_without(match: Match, term: Term) -> Meanings:
    """Has gone longest without a test."""
    if term.sort == "date" and term.column and columns.looks_back(term.column):
        yield _by(_RANKS["earliest"], term)


@rule(("most", "fewest"), "common")
@rule("commonest")
def most_common(match: Match) -> Meanings:
    rank = Rank("count", match.tag != "fewest")
    yield from (Costly(Part(list_, rank=rank), -2) for list_ in match.context.lists)


@rule(("most", "fewest"), Subject)
@rule(("highest", "lowest"), "count", Subject)
def most_of(match: Match, subject: Subject) -> Meanings:
    is_many = not subject.is_singular or match.gap_has("of", -1) or match.begins_with("uncounted", -1)
    if subject.head == "noun" and not subject.rank and is_many:
        yield Costly(replace(subject, rank=Rank("count", _RANKS[match.tag].descending)), -2)


@rule(Subject, ("most", "fewest"))
def the_most(match: Match, subject: Subject) -> Meanings:
    counts_others = any(match.context.begins_a_noun(match.end + gap) for gap in (0, 1))
    if not subject.rank and not counts_others:
        yield Costly(replace(subject, rank=Rank("count", match.tag == "most")), 6)


@either_way(Num, Part)
def so_many_first(match: Match, num: Num, part: Part) -> Meanings:
    """Top 5, the three biggest, which two owners."""
    if part.limit or not limit_of(num) or len(match.gap()) > (0 if match.is_turned else 3):
        return
    if part.rank and not (match.is_turned and part.rank.by):
        yield Costly(replace(part, limit=limit_of(num)), -2)
    elif part.is_only("mentions") and not match.is_turned and part.mentions[0].column.type is not NUMBER:
        yield Costly(replace(part, limit=limit_of(num)), 3)


@rule(Num, Subject)
def so_many(match: Match, num: Num, subject: Subject) -> Meanings:
    is_close = not match.gap() or (match.context.has("partitive", match.gap()[:1]) and len(match.gap()) <= 2)
    if limit_of(num) and subject.head in ("noun", "them") and is_close:
        yield merged(subject, Part(subject.list, limit=limit_of(num)))


@rule(Num, ("more", "less"), Term)
def so_many_of_the_most(match: Match, num: Num, term: Term) -> Meanings:
    """Les trois moins avancés."""
    if limit_of(num) and match.context.language == "fr" and term.sort == "number":
        yield Part(term.list, rank=Rank("amount", match.tag == "more", term.value), limit=limit_of(num))
