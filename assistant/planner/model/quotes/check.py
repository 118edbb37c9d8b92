from collections.abc import Sequence

from assistant.planner.builtin.reading import Parse
from assistant.planner.model.quotes import (
    additions,
    directions,
    figures,
    follow_ups,
    logic,
    names,
    shaping,
    unknown,
)
from assistant.planner.model.quotes.claims import Quoting
from assistant.planner.model.quotes.faults import lacking
from assistant.planner.model.quotes.wording import Places, Wording
from assistant.query import tree
from assistant.query.selection import Selection


def check_quotes(
    parse: Parse, written: Sequence[tree.Query], selections: Sequence[Selection], small_talk: Sequence[str]
) -> list[str]:
    """The notices to give with the answer. Raises NotUnderstood if the plan may answer another question."""
    plan = Quoting(Wording(parse), written, selections, small_talk)
    plan.explained = _check_demands(plan)
    notices = unknown.account_for(plan)
    additions.check(plan)
    directions.check(plan)
    shaping.check_subject(plan)
    follow_ups.check(plan)
    return notices


def _check_demands(plan: Quoting) -> Places:
    """Gives the words that the plan has a use for."""
    demands = [demand for part in (names, figures, logic, shaping) for demand in part.demands(plan)]
    explained = frozenset(at for demand in demands if demand.is_met for at in demand.places)
    for demand in sorted(demands, key=lambda demand: min(demand.places)):
        meaningful = demand.places - plan.wording.glue or demand.places
        if not meaningful <= explained | plan.remarks:
            raise lacking(" ".join(plan.wording.typed(demand.places)))
    return explained
