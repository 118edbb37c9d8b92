"""Which way a comparison points, in the question and in the plan."""

from assistant.planner.builtin.items import Noun, Rec, Val
from assistant.planner.model.quotes.claims import Claim, Quoting
from assistant.planner.model.quotes.wording import DENIALS, places_of
from assistant.query import tree

COMPLEMENTS: dict[tree.Operator, tree.Operator] = {
    "=": "!=",
    "!=": "=",
    "<": ">=",
    ">=": "<",
    ">": "<=",
    "<=": ">",
}


def operator_of(claim: Claim[tree.Compare]) -> tree.Operator:
    return COMPLEMENTS[claim.node.operator] if claim.is_negated else claim.node.operator


def is_denied(plan: Quoting, start: int) -> bool:
    """A denial bears on the words from there, as in "not reviewed since", and not as in "no plan above"."""
    wording = plan.wording
    denials = places_of(wording.tagged(DENIALS))
    things = places_of(p for p in plan.names if p.is_plain and isinstance(p.meaning, Noun | Val | Rec))
    joints = places_of(wording.tagged({"and", "or", "comma"}))
    for at in reversed(range(start)):
        if at in denials:
            return True
        if at in (things - wording.glue) | joints:
            return False
    return False
