"""Each condition, negation, alternative and grouping of the plan has words that can mean it."""

from collections.abc import Iterator
from itertools import combinations

from django.utils.translation import gettext as _

from assistant.planner.builtin.items import Col, Cond, Rec, Val
from assistant.planner.model.quotes import figures, names
from assistant.planner.model.quotes.claims import Claim, Quoting
from assistant.planner.model.quotes.faults import added, lacking
from assistant.planner.model.quotes.polarity import OPPOSITES, STATE_TAGS, is_negative
from assistant.planner.model.quotes.shaping import SUPERLATIVES
from assistant.planner.model.quotes.wording import DENIALS, Places, places_of
from assistant.query import tree
from assistant.query.footing import columns_used
from assistant.register.column_types import TEXT

_MAY_BE_VALUES = DENIALS | names.BOUNDS | SUPERLATIVES | {"compliance", "several"}
_MAY_BE_VALUES |= {tag for tags in STATE_TAGS.values() for tag in tags}


def check(plan: Quoting) -> None:
    figures.check_none_is_invented(plan)
    for claim in plan.conditions:
        is_inherited = claim.node in plan.inherited
        if not is_inherited and not _has_grounds(plan, claim):
            raise added(plan.described(claim))
        if not is_inherited and is_negative(plan, claim) and not _may_be_denied(plan, claim):
            raise added(plan.described(next(filter(_is_a_negation, claim.logic_above), claim)))
    for claim in (*plan.of_type(tree.All), *plan.of_type(tree.AnyOf)):
        if claim.node not in plan.inherited:
            _check_junction(plan, claim)
    for claim in _groupings_unasked(plan):
        raise added(plan.described(claim))


def _is_a_negation(claim: Claim[tree.Node]) -> bool:
    return isinstance(claim.node, tree.Not)


def _groupings_unasked(plan: Quoting) -> Iterator[Claim[tree.Node]]:
    named = {phrase.meaning.column for phrase in plan.wording.meaning(Col)}
    for query in plan.of_type(tree.Query):
        for child in query.children:
            is_a_grouping = any(child.node is key for key in (*query.node.by, query.node.per))
            has_words = child.words or named.intersection(columns_used(child.of, child.node))
            if is_a_grouping and not has_words and child.node not in plan.inherited:
                yield child


def _free_words(plan: Quoting, claim: Claim[tree.Node], nouns: Places) -> Places:
    """Those that are not just a list's name, or a value or record that it makes no use of."""
    things = [each for each in plan.names if each.is_plain and isinstance(each.meaning, Val | Rec)]
    own = [each for each in things if any(names.uses(plan, part, each) for part in claim.walk())]
    taken = places_of(each for each in things if any(names.uses(plan, c, each) for c in plan.conditions))
    return (claim.wider_words - plan.wording.glue - nouns - taken) | (claim.words & places_of(own))


def _has_grounds(plan: Quoting, claim: Claim[tree.Node]) -> bool:
    node, wording = claim.node, plan.wording
    subject = places_of(noun for noun in plan.nouns if noun.meaning.list is claim.of)
    words = _free_words(plan, claim, subject)
    taught = places_of(wording.meaning(Cond))
    is_open_to_reading = bool(words & (plan.unexplained | taught))
    match node:
        case tree.Among():
            return _are_values_asked(plan, claim, node, words)
        case tree.Is(state):
            tags = STATE_TAGS[state] | STATE_TAGS[OPPOSITES.get(state, state)]
            if state in ("open", "finished"):  # What is late, or yet to come, is open.
                tags |= {"overdue", "due", "will"} if (state == "open") != claim.is_negated else set()
            return is_open_to_reading or bool(wording.tags(words) & tags)
        case tree.Words(text):
            return is_open_to_reading or bool(wording.find(text))
        case tree.Linked(quantifier="every"):
            return is_open_to_reading or bool(wording.tagged({"every", "only", *DENIALS}))
        case tree.Linked(where=where) if where:
            return True  # Its own conditions need words.
        case tree.Compare(tree.Aggregate(over=None), ">" | "=", tree.Constant(0)) | tree.Within():
            return True
    return bool(words)


def _are_values_asked(plan: Quoting, claim: Claim[tree.Node], among: tree.Among, words: Places) -> bool:
    """A name is the question's. Only a choice may be put in other words, and only for words that need it."""
    wording, column = plan.wording, claim.of.columns[among.column]
    named = {value for node in plan.inherited if isinstance(node, tree.Among) for value in node.values}
    named |= {wording.context.record.reference} if wording.context.record else set()
    for phrase in (each for each in wording.names if not each.places <= plan.remarks):
        named |= set(phrase.meaning.values) if isinstance(phrase.meaning, Val) else set()
        named |= set(phrase.meaning.references) if isinstance(phrase.meaning, Rec) else set()
    if set(among.values) <= named:
        return True

    assert isinstance(claim.written, tree.Among)
    typed = [wording.find(value) or frozenset() for value in claim.written.values if value not in named]
    if all(places - plan.remarks for places in typed):
        return True
    if column.type not in (*names.CHOICE_TYPES, TEXT):
        return False
    is_reworded = bool(words & (plan.unexplained | wording.verbs) or wording.tags(words) & _MAY_BE_VALUES)
    return is_reworded or bool(column.is_flag and words) or _is_of_the_rate(plan, claim)


def _is_of_the_rate(plan: Quoting, claim: Claim[tree.Node]) -> bool:
    """The compliance rate leaves out what does not apply, which no question says."""
    in_shares = (part for share in plan.of_type(tree.Share) for part in share.walk())
    return claim.node == tree.Among("status", ("not_applicable",)) and claim in in_shares


def _may_be_denied(plan: Quoting, claim: Claim[tree.Node]) -> bool:
    wording, words = plan.wording, claim.wider_words
    if words & plan.unexplained or _is_of_the_rate(plan, claim) or _is_put_by_a_negation(plan, claim):
        return True
    links_above = (each for each in claim.ancestors if isinstance(each.node, tree.Linked))
    spent = frozenset(at for link in links_above if is_negative(plan, link) for at in link.quoted)
    end = max(words, default=0)
    denials = [
        each
        for each in wording.tagged(DENIALS)
        if each.start <= end and not each.places <= plan.remarks | (spent - words)
    ]
    if not denials:
        return False
    between = set(range(denials[-1].end, min(words - wording.glue, default=0)))
    affirmed = (each for each in plan.conditions if each.words and is_negative(plan, each) is False)
    is_affirmed_since = any(each.words <= between for each in affirmed)
    stops_at_and = "and" in wording.tags(between) and not denials[-1].meaning & {"except", "neither"}
    return not is_affirmed_since and not stops_at_and


def _is_put_by_a_negation(plan: Quoting, claim: Claim[tree.Node]) -> bool:
    """As "all are open" is by "none is not open", and "the previous one" by "not the last"."""
    wording = plan.wording
    if wording.tagged({"not_both"}) or wording.tags(claim.wider_words) & {"previous", "misses", "compliance"}:
        return True
    nested = (
        each for each in (*claim.ancestors, *claim.walk()) if each is not claim and each in plan.conditions
    )
    is_one_of_two = any(is_negative(plan, each) for each in nested)
    has_a_test = any(query.node.test for query in plan.queries)
    is_one_of_two |= has_a_test and sum(bool(is_negative(plan, each)) for each in plan.conditions) == 2
    return bool(wording.tagged({"every", "only"})) and is_one_of_two


def _check_junction(plan: Quoting, junction: Claim[tree.Node]) -> None:
    is_a_choice = isinstance(junction.node, tree.AnyOf) != junction.is_negated
    for first, second in combinations(junction.children, 2):
        if is_a_choice and not _may_be_alternatives(plan, junction, first, second):
            raise added(_("or"))
        if isinstance(junction.node, tree.All) and _exclude_each_other(first, second):
            raise lacking(" … ".join(plan.wording.typed(first.words | second.words)))


def _may_be_alternatives(
    plan: Quoting, junction: Claim[tree.Node], first: Claim[tree.Node], second: Claim[tree.Node]
) -> bool:
    wording, words = plan.wording, junction.quoted | first.words | second.words
    tags = wording.tags(set(range(min(words, default=0), max(words, default=0) + 1)))
    is_widening = wording.context.previous and wording.tagged({"also"})
    if tags & {"or", "either"} or wording.tagged({"not_both"}) or is_widening:
        return True
    if isinstance(junction.node, tree.All) and tree.is_range(junction.node):  # "Not in 2026"
        return True
    has_one_quote = first.words == second.words and not tags & {"and", "comma"}
    columns = [_column_tested(first.node), _column_tested(second.node)]
    if all(columns) and (columns[0] == columns[1] or has_one_quote):
        return True
    names_the_list_again = len({noun.start for noun in plan.nouns if noun.meaning.list is junction.of}) > 1
    return bool(has_one_quote and first.words & plan.unexplained) or (names_the_list_again and "and" in tags)


def _column_tested(node: tree.Node) -> str | None:
    return node.column if isinstance(node, tree.Among | tree.Empty | tree.Starts) else None


def _exclude_each_other(first: Claim[tree.Node], second: Claim[tree.Node]) -> bool:
    """No record is both critical and high, so "critical and high risks" cannot mean that."""
    if not (isinstance(first.node, tree.Among) and isinstance(second.node, tree.Among)):
        return False
    column = first.of.columns[first.node.column]
    holds_one_value = not column.type.is_several and not column.is_link
    is_the_same_column = first.node.column == second.node.column
    return is_the_same_column and holds_one_value and set(first.node.values).isdisjoint(second.node.values)
