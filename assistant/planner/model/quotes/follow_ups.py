"""A follow-up keeps the conditions that it does not speak of, and a new question keeps none."""

from assistant.planner.model.quotes.claims import Quoting
from assistant.planner.model.quotes.faults import added, lacking
from assistant.query import tree
from assistant.query.footing import columns_used

_POINTING_BACK = {"them", "they", "their", "also", "instead", "previous"}
_OPENING_AN_EDIT = {"and", "only", "except"}


def check(plan: Quoting) -> None:
    wording, previous = plan.wording, plan.wording.context.previous
    if not previous or previous.list not in wording.context.catalog:
        return
    names_no_list = not any(noun.is_plain for noun in plan.nouns)
    may_follow_on = bool(wording.tagged(_POINTING_BACK) or wording.tags({0}) & _OPENING_AN_EDIT)
    is_of_the_same_list = all(query.node.list == previous.list for query in plan.queries)
    if (names_no_list and is_of_the_same_list) or wording.tagged({"them"}):
        _check_nothing_is_forgotten(plan, previous)
    elif not may_follow_on:
        for claim in plan.conditions:
            if claim.node in plan.inherited and not claim.wider_words:
                raise added(plan.described(claim))


def _check_nothing_is_forgotten(plan: Quoting, previous: tree.Query) -> None:
    list_ = plan.wording.context.catalog[previous.list]
    kept = {claim.node for claim in plan.claims}
    new = (claim for claim in plan.conditions if claim.node not in plan.inherited)
    edited = {column for claim in new for column in columns_used(claim.of, claim.node)}
    is_swapping = bool(plan.wording.tagged({"instead", "also", "except"}))
    for condition in tree.conjuncts(previous.where):
        is_replaced = is_swapping and not edited.isdisjoint(columns_used(list_, condition))
        is_narrowed = isinstance(condition, tree.Among) and list_.columns[condition.column] in edited
        if condition not in kept and not is_replaced and not is_narrowed:
            raise lacking(plan.describer.condition(list_, condition))
    ranking = tree.selection_of(previous)
    is_narrowing = bool(edited) and not is_swapping
    if isinstance(ranking, tree.Within) and is_narrowing and ranking not in kept:  # "Which of those five…"
        raise lacking(plan.describer.condition(list_, ranking))
