"""A comparison with another column, or with a length of time, points the way that its words do."""

from assistant.planner.model.quotes.claims import Claim, Quoting
from assistant.planner.model.quotes.faults import lacking
from assistant.query import tree
from assistant.query.paths import column_behind

_MORE, _LESS = {"above", "at_least", "more", "after", "older"}, {"below", "at_most", "less", "before"}


def check(plan: Quoting) -> None:
    for claim in plan.of_type(tree.Compare):
        tags = plan.wording.tags(claim.words)
        says_more, says_less = bool(tags & _MORE), bool(tags & _LESS)
        is_plain = says_more != says_less and "not" not in plan.wording.tags(claim.wider_words)
        is_more = _is_more(plan, claim) if is_plain and claim.node not in plan.inherited else None
        if is_more is not None and is_more != says_more:
            raise lacking(" ".join(plan.wording.typed(claim.words)))


def _is_more(plan: Quoting, claim: Claim[tree.Compare]) -> bool | None:
    """Of the column that is named first, or of the distance from today. None if that cannot be told."""
    node, wording = claim.node, plan.wording
    if node.operator in ("=", "!=") or claim.is_negated:
        return None
    is_greater = node.operator.startswith(">")
    if isinstance(node.right, tree.Today):
        offset = node.right.days + 30 * node.right.months
        is_a_length = offset and not wording.tags(claim.words) & {"before", "after"}
        is_a_range = (
            claim.parent and isinstance(claim.parent.node, tree.All) and tree.is_range(claim.parent.node)
        )
        return is_greater == (offset > 0) if is_a_length and not is_a_range else None
    sides = (node.left, node.right)
    columns = [column_behind(claim.of, side) for side in sides if isinstance(side, tree.Field)]
    places = [place for column in columns if (place := wording.context.places.get(column)) is not None]
    return is_greater == (places[0] < places[1]) if len(set(places)) == 2 else None
