"""The plan computes, groups and ranks as the question says, and is about the list that it asks for."""

from collections.abc import Callable, Iterator

from assistant.planner.builtin.items import Col, Num, Val
from assistant.planner.model.quotes.claims import Quoting
from assistant.planner.model.quotes.faults import Demand, lacking
from assistant.planner.model.quotes.logic import Operator
from assistant.planner.model.quotes.wording import places_of
from assistant.query import tree
from assistant.query.footing import columns_used
from assistant.query.paths import column_behind, sort_of
from assistant.register.column_types import NUMBER
from assistant.register.lists import List

_DESCENDING_BY_SIZE = {"highest": True, "max": True, "dearest": True, "most": True}
_DESCENDING_BY_SIZE |= {"lowest": False, "min": False, "cheapest": False, "fewest": False}
_DESCENDING_BY_TIME = {"latest": True, "earliest": False, "soonest": False}
SUPERLATIVES = frozenset({*_DESCENDING_BY_SIZE, *_DESCENDING_BY_TIME, "worst", "best", "youngest"})
_COMPARING = frozenset({"than", "more", "less", "several", "before", "after", "misses", "previous"})


def demands(plan: Quoting) -> Iterator[Demand]:
    """A rule gives None where the words do not have its meaning."""
    for phrase in plan.wording.operators:
        for tags, rule in _RULES.items():
            is_met = rule(plan, phrase) if phrase.meaning & tags else None
            if is_met is not None:
                yield Demand(phrase.places, is_met)


def check_subject(plan: Quoting) -> None:
    """ "Which risks have late plans?" is not answered by the plans."""
    wording = plan.wording
    for opening in wording.tagged({"which", "count"})[:1]:
        words = next((at for at in range(opening.end, len(wording.words)) if at not in wording.glue), 0)
        end = next((at for at in range(words, len(wording.words)) if at in wording.glue), len(wording.words))
        nouns = [noun for noun in plan.nouns if noun.is_plain and words <= noun.start < end]
        asked = {noun.meaning.list for noun in nouns}
        if words - opening.end <= 2 and asked and asked.isdisjoint(_lists_given(plan)):
            raise lacking(wording.typed(nouns[0].places)[0])


def _lists_given(plan: Quoting) -> Iterator[List]:
    """Those whose records the answer shows, groups by or counts."""
    for query in plan.queries:
        yield query.of
        given = tree.Query(
            query.node.list, by=query.node.by, measures=query.node.measures, show=query.node.show
        )
        yield from (column.linked for column in columns_used(query.of, given) if column.is_link)


def _superlative(plan: Quoting, phrase: Operator) -> bool:
    rankings = [(claim.of, claim.node.by, claim.node.descending) for claim in plan.of_type(tree.Order)]
    rankings += [
        (claim.of, claim.node, claim.node.function != "min")
        for claim in plan.of_type(tree.Aggregate)
        if claim.node.function in ("min", "max", "latest")
    ]
    if rankings:
        return any(_ranks_as_said(plan, phrase, *ranking) for ranking in rankings)
    # "Highest priority" may be a value, and "last reviewed" a column.
    return any(
        isinstance(claim.node, tree.Compare | tree.Is | tree.Empty)
        or (isinstance(claim.node, tree.Among) and claim.of.columns[claim.node.column].is_ranked)
        for claim in plan.conditions
        if claim.words & phrase.places
    )


def _ranks_as_said(plan: Quoting, phrase: Operator, of: List, value: tree.Value, is_descending: bool) -> bool:
    is_by_a_column = column_behind(of, value) is not None
    values = phrase.places & places_of(plan.wording.meaning(Val))
    if values and not is_by_a_column and not plan.conditions_on(values):
        return False  # To count "the most critical risks" is to count the critical ones.
    is_latest = isinstance(value, tree.Aggregate) and value.function == "latest"
    directions = _DESCENDING_BY_TIME if is_latest or sort_of(of, value) == "date" else _DESCENDING_BY_SIZE
    if values and not is_by_a_column:
        directions = directions | {"worst": True, "best": False}
    wanted = {directions[tag] for tag in phrase.meaning & directions.keys()}
    # Which end of a column is "worst" or "most dated" is the model's to say, and the chips show it.
    is_an_adverb = bool(phrase.meaning & {"most", "fewest"}) and phrase.end in plan.unknown and is_by_a_column
    return is_descending in wanted or not wanted or is_an_adverb


def _function(plan: Quoting, phrase: Operator) -> bool:
    return any(claim.node.function in phrase.meaning for claim in plan.of_type(tree.Aggregate))


def _total(plan: Quoting, phrase: Operator) -> bool | None:
    """Before anything but a column of numbers, "total" is only the count."""
    columns = (each for each in plan.wording.meaning(Col) if each.meaning.column.of in plan.lists)
    amounts = places_of(each for each in columns if each.meaning.column.type is NUMBER)
    return _function(plan, phrase) if plan.wording.next_word(phrase.end) in amounts else None


def _share(plan: Quoting, phrase: Operator) -> bool | None:
    numbers = places_of(each for each in plan.wording.figures if isinstance(each.meaning, Num))
    if phrase.start - 1 in numbers or "generic" in phrase.meaning:  # "50%", "success rate"
        return None
    return bool(plan.of_type(tree.Share)) or any(column.unit == "%" for column in plan.columns)


def _grouping(plan: Quoting, phrase: Operator) -> bool | None:
    if phrase.meaning & {"every", "yearly"} or plan.wording.words[phrase.start] in ("down", "summary"):
        return None
    is_grouped = any(claim.node.by or claim.node.per for claim in plan.of_type(tree.Query))
    is_per_record = any(claim.node.over for claim in plan.of_type(tree.Aggregate))
    return is_grouped or is_per_record or len(plan.queries) > 1


def _comparison(plan: Quoting, phrase: Operator) -> bool | None:
    """What it compares cannot be told from here, but some part of the plan must stand for it."""
    if phrase.places <= plan.wording.glue:
        return None
    parts = (claim for claim in plan.claims if not isinstance(claim.node, tree.Query))
    return len(plan.queries) > 1 or any(claim.words & phrase.places for claim in parts)


_RULES: dict[frozenset[str], Callable[[Quoting, Operator], bool | None]] = {
    SUPERLATIVES: _superlative,
    frozenset({"average", "median"}): _function,
    frozenset({"sum"}): _total,
    frozenset({"share"}): _share,
    frozenset({"each", "by_month", "by_quarter"}): _grouping,
    _COMPARING: _comparison,
}
