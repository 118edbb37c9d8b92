"""A subject, with all that was said of it, as a query. Whatever cannot be put to use makes it no reading."""

from assistant.planner.builtin.building import figures, grouping, ranking, showing
from assistant.planner.builtin.building.draft import Draft, Unusable
from assistant.planner.builtin.building.history import Timed
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Subject
from assistant.query import tree

_STEPS = (
    grouping.date_keys,
    grouping.comparison,
    figures.lapse,
    figures.functions,
    ranking.ranking,
    grouping.groups,
    figures.rivalry,
    figures.share,
    grouping.threshold,
    grouping.having,
    figures.yes_or_no,
    showing.shown,
)


def query_of(context: Context, subject: Subject, is_yes_or_no: bool = False) -> tree.Query | None:
    try:
        timed = Timed(context, subject)
        draft = Draft(context, timed.subject, is_yes_or_no)
        for step in (timed.before, *_STEPS):
            step(draft)
        return timed.finish(draft.query)
    except Unusable:
        return None


def narrowed_to(context: Context, subject: Subject) -> tree.Query | None:
    """The subject as records to link to: a ranking is one only with its limit."""
    if any(
        (subject.mentions, subject.functions, subject.measures, subject.each, subject.rival, subject.dropped)
    ):
        return None
    query = query_of(context, subject)
    if not query or query.by or (query.order and not query.limit):
        return None
    before = tree.selection_of(context.previous) if subject.head == "them" and context.previous else None
    return tree.Query(query.list, tree.all_of(before, tree.selection_of(query)))
