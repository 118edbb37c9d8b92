"""Whether a condition says yes or no to the words that it quotes."""

from assistant.planner.builtin.items import Val
from assistant.planner.model.quotes.claims import Claim, Quoting
from assistant.planner.model.quotes.names import BOUNDS
from assistant.query import tree

STATE_TAGS: dict[tree.State, set[str]] = {
    "open": {"open", "alive"},
    "finished": {"finished", "done", "closing"},
    "overdue": {"overdue", "passed", "misses"},
    "expired": {"expired", "passed", "overdue", "expiry"},
    "off_target": {"off_target", "misses", "above", "below"},
    "on_target": {"on_target", "meets", "above", "below"},
}
OPPOSITES: dict[tree.State, tree.State] = {
    "open": "finished",
    "finished": "open",
    "off_target": "on_target",
    "on_target": "off_target",
}


def is_negative(plan: Quoting, claim: Claim[tree.Node]) -> bool | None:
    """None if that depends on which way it points, which is checked apart."""
    says_the_opposite = _says_the_opposite(plan, claim)
    if says_the_opposite is None:
        return claim.is_negated or None
    return claim.is_negated != says_the_opposite


def _says_the_opposite(plan: Quoting, claim: Claim[tree.Node]) -> bool | None:
    tags = plan.wording.tags(claim.words)
    match claim.node:
        case tree.Linked(quantifier=quantifier):
            return quantifier == "none"
        case tree.Empty():
            return not tags & STATE_TAGS["open"]  # What has no closing date is open.
        case tree.Is(state):
            names_the_opposite = state in OPPOSITES and tags & STATE_TAGS[OPPOSITES[state]]
            return bool(names_the_opposite and not tags & STATE_TAGS[state])
        case tree.Compare(tree.Aggregate(), "=" | "<=", tree.Constant(0)):
            return None if tags & BOUNDS or "0" in claim.written.said else True
        case tree.Compare(tree.Aggregate(), ">", tree.Constant(0)):
            return False
        case tree.Compare(operator=operator):
            return operator == "!=" if operator in ("=", "!=") else None
        case tree.Among(key, values):
            named = _values_named(plan, claim, key)
            if named and named.isdisjoint(values):
                return None if tags & BOUNDS else True
            if not named and claim.of.columns[key].is_flag:
                return values == ("no",)
            return False if named or not claim.of.columns[key].type.has_values else None
    return False


def _values_named(plan: Quoting, claim: Claim[tree.Node], key: str) -> set[str]:
    return {
        value
        for phrase in plan.wording.meaning(Val)
        if phrase.meaning.column is claim.of.columns[key] and phrase.places <= claim.words
        for value in phrase.meaning.values
    } - {"yes", "no"}
