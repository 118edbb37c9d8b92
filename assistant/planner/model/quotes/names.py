"""A word that plainly names a list, a column, a value or a record has a use in the plan."""

from collections.abc import Iterator

from assistant.planner.builtin.items import Col, Cond, Noun, Rec, Val
from assistant.planner.model.quotes.claims import Claim, Quoting
from assistant.planner.model.quotes.faults import Demand
from assistant.planner.model.quotes.wording import DENIALS, Name, Phrase, places_of
from assistant.query import tree
from assistant.query.names import ME
from assistant.query.paths import column_behind
from assistant.register.column_types import CHOICE, CHOICES, YES_NO

CHOICE_TYPES = (CHOICE, CHOICES, YES_NO)
BOUNDS = frozenset({"above", "below", "at_least", "at_most", "or_more", "or_less"})


def demands(plan: Quoting) -> Iterator[Demand]:
    for phrase in plan.names:
        if any(uses(plan, claim, phrase) for claim in plan.claims):
            yield Demand(phrase.places, is_met=True)
        elif _needs_a_use(plan, phrase):
            yield Demand(phrase.places, is_met=False)
    for text in _texts_sought(plan):
        if places := plan.wording.find(text):
            yield Demand(places, is_met=True)


def uses(plan: Quoting, claim: Claim[tree.Node], phrase: Phrase[Name]) -> bool:
    name, node = phrase.meaning, claim.node
    match name:
        case Noun():
            return name.list in plan.lists
        case Col(column):
            return column in plan.columns or column.key in ("reference", column.of.roles.get("title"))
        case Cond():
            return bool(claim.quoted & phrase.places) and not isinstance(node, tree.Query)
        case Rec():
            return isinstance(node, tree.Among) and not set(node.values).isdisjoint(name.references)
    if isinstance(node, tree.Compare) and isinstance(node.right, tree.Constant):
        return column_behind(claim.of, node.left) is name.column and bool(claim.words & phrase.places)
    if not isinstance(node, tree.Among):
        return False
    is_said_by_the_others = claim.of.columns[node.column] is name.column and bool(
        plan.wording.tags(claim.words) & (DENIALS | BOUNDS) and claim.words & phrase.places
    )
    return is_said_by_the_others or not set(node.values).isdisjoint(name.values)


def _needs_a_use(plan: Quoting, phrase: Phrase[Name]) -> bool:
    name, wording = phrase.meaning, plan.wording
    if not phrase.is_plain or phrase.places <= wording.glue | wording.verbs:
        return False
    is_aside = phrase.places <= plan.small_talk
    if isinstance(name, Col):
        return not is_aside and (not phrase.places <= wording.grammar or _is_an_operand(plan, phrase))
    if isinstance(name, Val):
        is_only_the_speaker = name.values == (ME,) and is_aside and bool(plan.small_talk & plan.unknown)
        return name.doubt is not None and not is_only_the_speaker
    return True


def _is_an_operand(plan: Quoting, phrase: Phrase[Name]) -> bool:
    """ "Level" is a column in "level above 12", and only a manner of speaking in "impact level above 3"."""
    used = places_of(each for each in plan.wording.meaning(Col) if each.meaning.column in plan.columns)
    computing = (claim for claim in plan.claims if isinstance(claim.node, tree.Compare | tree.Aggregate))
    is_generic = plan.wording.tags(phrase.places) == {"generic"}
    return is_generic and any(phrase.places <= claim.words and not used & claim.words for claim in computing)


def _texts_sought(plan: Quoting) -> Iterator[str]:
    """Words that the plan looks up as they are, so that they are no longer grammar."""
    for claim in plan.conditions:
        match claim.written:
            case tree.Words(text) | tree.Starts(_, text):
                yield text
            case tree.About(topic):
                yield from topic.split()
        if isinstance(claim.node, tree.Among) and isinstance(claim.written, tree.Among):
            is_a_choice = claim.of.columns[claim.node.column].type in CHOICE_TYPES
            yield from () if is_a_choice else claim.written.values
