"""Each "not", "or", "all" and "more than" of the question has its node, on the words that it bears on."""

from collections.abc import Callable, Iterator

from assistant.planner.builtin.items import Num, Val
from assistant.planner.model.quotes.bounds import COMPLEMENTS, is_denied, operator_of
from assistant.planner.model.quotes.claims import Claim, Quoting
from assistant.planner.model.quotes.faults import Demand
from assistant.planner.model.quotes.polarity import OPPOSITES, STATE_TAGS, is_negative
from assistant.planner.model.quotes.wording import DENIALS, Phrase, places_of
from assistant.query import tree
from assistant.query.paths import hop_named, sort_of
from assistant.query.tallies import OPERATORS

Operator = Phrase[frozenset[str]]

_SIDES: dict[str, tree.Operator] = {
    "above": ">",
    "below": "<",
    "at_least": ">=",
    "at_most": "<=",
    "or_more": ">=",
    "or_less": "<=",
}
_STATES = frozenset({"open", "finished", "done", "overdue", "expired", "off_target", "on_target"})


def demands(plan: Quoting) -> Iterator[Demand]:
    """A rule gives None where the words do not have its meaning."""
    for phrase in plan.wording.operators:
        for tags, rule in _RULES.items():
            is_met = rule(plan, phrase) if phrase.meaning & tags else None
            if is_met is not None:
                yield Demand(phrase.places, is_met)


def _denial(plan: Quoting, phrase: Operator) -> bool:
    following = plan.wording.next_word(phrase.end)
    is_prefix = following is not None and not phrase.meaning <= {"empty", "unowned"}
    governed = plan.conditions_on(frozenset({following or 0})) if is_prefix else []
    governed += [claim for claim in plan.conditions if claim.words & phrase.places]
    governed = _links_denied(plan, phrase) or governed or plan.conditions_on(phrase.places)
    if "not_both" in phrase.meaning:
        governed = plan.conditions
    return any(is_negative(plan, claim) is not False for claim in governed)


def _links_denied(plan: Quoting, phrase: Operator) -> list[Claim[tree.Node]]:
    """In "with no completed plan", the denial is of the link and not of "completed"."""
    wording = plan.wording
    start = wording.next_word(phrase.end) or 0
    end = next((at for at in range(start, len(wording.words)) if at in wording.glue), len(wording.words))
    is_a_determiner = start == phrase.end or wording.words[start - 1] in ("a", "an", "any", "de", "d")
    lists = {noun.meaning.list for noun in plan.nouns if start <= noun.start < end and is_a_determiner}
    links = plan.of_type(tree.Linked)
    return [claim for claim in links if hop_named(claim.of, claim.node.link).to in lists]


def _alternative(plan: Quoting, phrase: Operator) -> bool | None:
    if len(plan.queries) > 1 or any(query.node.by for query in plan.queries):
        return True
    before, after = _neighbours(plan, phrase)
    if not before or not after:
        return None
    return any(_are_alternatives(plan, phrase, first, second) for first in before for second in after)


def _neighbours(plan: Quoting, phrase: Operator) -> tuple[list[Claim[tree.Node]], list[Claim[tree.Node]]]:
    """The conditions that quote the nearest words on each side."""
    quoted = {at for claim in plan.conditions for at in claim.words} - plan.wording.glue
    before = max((at for at in quoted if at < phrase.start), default=-1)
    after = min((at for at in quoted if at >= phrase.end), default=-1)
    return plan.conditions_on(frozenset({before})), plan.conditions_on(frozenset({after}))


def _are_alternatives(
    plan: Quoting, phrase: Operator, first: Claim[tree.Node], second: Claim[tree.Node]
) -> bool:
    if first is second:
        has_several_values = isinstance(first.node, tree.Among) and len(first.node.values) > 1
        is_reworded = bool(first.words & plan.unknown) and not isinstance(
            first.node, tree.Words | tree.Linked
        )
        return has_several_values or is_reworded or isinstance(first.node, tree.Compare | tree.About)
    junction = next((each for each in first.logic_above if each in second.logic_above), None)
    if not junction:
        return False
    is_a_choice = isinstance(junction.node, tree.AnyOf) != junction.is_negated
    has_its_own_denial = bool(
        plan.wording.tags({at for at in second.wider_words if at >= phrase.end}) & DENIALS
    )
    shares_a_denial = is_negative(plan, first) and is_negative(plan, second) and not has_its_own_denial
    return is_a_choice != bool(shares_a_denial)  # "Not A or B" is neither.


def _both(plan: Quoting, phrase: Operator) -> bool:
    following = frozenset({plan.wording.next_word(phrase.end) or 0})
    amongs = (claim for claim in plan.of_type(tree.Among) if claim.words & following)
    return not any(
        claim.node.values[1:] and claim.of.columns[claim.node.column].type.is_several for claim in amongs
    )


def _universal(plan: Quoting, phrase: Operator) -> bool | None:
    """After the subject, "all" and "only" are about what is linked to it."""
    follows_the_subject = any(noun.end <= phrase.start for noun in plan.nouns)
    links = [
        claim
        for claim in plan.of_type(tree.Linked)
        if claim.node.where and claim.words and min(claim.words) - 2 <= phrase.start <= max(claim.words) + 1
    ]
    if not (follows_the_subject and links):
        return _all_in_a_test(plan, phrase)
    return any(claim.node.quantifier != "some" or claim.is_negated for claim in links)


def _all_in_a_test(plan: Quoting, phrase: Operator) -> bool | None:
    """ "Are they all open?" is not settled by finding one that is."""
    tests = [query.node.test for query in plan.queries if query.node.test]
    if "every" not in phrase.meaning or not tests:
        return None
    return not any(
        isinstance(t, tree.Compare) and (t.operator, t.right) == (">", tree.Constant(0)) for t in tests
    )


def _exactly(plan: Quoting, phrase: Operator) -> bool | None:
    if phrase.end not in places_of(each for each in plan.wording.figures if isinstance(each.meaning, Num)):
        return None
    compares = [claim for claim in plan.of_type(tree.Compare) if phrase.end in claim.words]
    return any(claim.node.operator in ("=", "!=") for claim in compares) if compares else None


def _side(plan: Quoting, phrase: Operator) -> bool | None:
    """Of a number or a ranked value. With dates, "more than 30 days" may point either way."""
    wording = plan.wording
    operands = [each for each in wording.figures if isinstance(each.meaning, Num)]
    ranked = [each for each in wording.meaning(Val) if each.meaning.column.is_ranked]
    beside = {phrase.start - 1, phrase.start - 2} if phrase.meaning & {"or_more", "or_less"} else set()
    beside |= {phrase.end, phrase.end + 1}
    near = phrase.places | (beside & places_of([*operands, *ranked]))
    if phrase.places <= wording.glue and near == phrase.places:
        return None
    wanted = {_SIDES[tag] for tag in phrase.meaning & _SIDES.keys()}
    if is_denied(plan, phrase.start):
        wanted = {COMPLEMENTS[operator] for operator in wanted}
    compares = [claim for claim in plan.of_type(tree.Compare) if claim.wider_words & near]
    if compares:
        return any(_points(claim, wanted) for claim in compares)
    amongs = [claim for claim in plan.of_type(tree.Among) if claim.words & near]
    named = [each.meaning for each in ranked if each.places & near]
    if amongs and named:
        return any(_lists_the_side(claim, value, wanted) for claim in amongs for value in named)
    return True if plan.conditions_on(phrase.places) else None if near == phrase.places else False


def _points(claim: Claim[tree.Compare], wanted: set[tree.Operator]) -> bool:
    return sort_of(claim.of, claim.node.left) == "date" or operator_of(claim) in wanted


def _lists_the_side(claim: Claim[tree.Among], bound: Val, wanted: set[tree.Operator]) -> bool:
    """As `high` and `critical` do for "above medium"."""
    column = bound.column
    ranks = {key: value.rank for key, value in column.values.items() if value.rank is not None}
    used = {key for key in ranks if column.values[key].is_used}
    limit = ranks.get(column.key_of(bound.values[0]))
    listed = {column.key_of(value) for value in claim.node.values} & used
    return limit is not None and any(
        listed == {key for key in used if OPERATORS[operator](ranks[key], limit) != claim.is_negated}
        for operator in wanted
    )


def _state(plan: Quoting, phrase: Operator) -> bool:
    parts = (claim for claim in plan.claims if not isinstance(claim.node, tree.Query | tree.All | tree.AnyOf))
    return any(_may_be_the_state(claim, phrase) for claim in parts if claim.wider_words & phrase.places)


def _may_be_the_state(claim: Claim[tree.Node], phrase: Operator) -> bool:
    match claim.node:
        case tree.Is(state):
            return bool(phrase.meaning & (STATE_TAGS[state] | STATE_TAGS[OPPOSITES.get(state, state)]))
        case tree.Among(key):
            column = claim.of.columns[key]
            is_timed = bool(phrase.meaning & {"overdue", "off_target", "on_target"}) and not column.heading
            return not is_timed and (
                key == claim.of.roles.get("status") or column.is_flag or not column.declared
            )
        case tree.Compare(left):
            return sort_of(claim.of, left) == "date" or not phrase.meaning & {"open", "overdue", "expired"}
    return isinstance(
        claim.node, tree.Empty | tree.Order | tree.Difference | tree.Part | tree.Field
    ) and bool(claim.quoted or isinstance(claim.node, tree.Empty))


_RULES: dict[frozenset[str], Callable[[Quoting, Operator], bool | None]] = {
    DENIALS: _denial,
    frozenset({"or"}): _alternative,
    frozenset({"both"}): _both,
    frozenset({"every", "only"}): _universal,
    frozenset({"equals", "only"}): _exactly,
    frozenset(_SIDES): _side,
    _STATES: _state,
}
