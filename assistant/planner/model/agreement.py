"""Where the built-in planner is sure, a model's plan must give its result, or the asker chooses."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from assistant.planner import refusals
from assistant.planner.builtin.choosing import label_of
from assistant.planner.builtin.planner import BuiltInPlanner
from assistant.planner.plan import Option, Plan, Step, TwoReadings, tree_of
from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.results import Result
from assistant.query.run import outcome_of
from assistant.query.selection import Selection
from assistant.query.topics import has_topic
from assistant.tools.catalog import COMPLIANCE_SUMMARY

ANY = tree.Compare(tree.COUNT, ">", tree.Constant(0))


def check_agreement(planner: BuiltInPlanner, sure: Plan, answers: list[Result]) -> None:
    """Raises NotUnderstood, with a button for each reading."""
    theirs = [query for result in answers if (query := tree_of(result))]
    if _agree(planner, sure, theirs, answers):
        return
    steps = [Step.of(query) for query in theirs]
    options = [*_option(planner, planner.sure_queries, sure.steps), *_option(planner, theirs, steps)]
    if len(options) < 2:
        raise with_our_reading(refusals.no_search(), planner, sure)
    raise TwoReadings(_("That can be read in more than one way. Which do you mean?"), options)


def with_our_reading(refusal: NotUnderstood, planner: BuiltInPlanner, sure: Plan | None) -> NotUnderstood:
    """The model gave no reading, so the built-in one is a button."""
    options = _option(planner, planner.sure_queries, sure.steps) if sure else []
    return (
        TwoReadings(_("The model found no search for that. Do you mean this?"), options)
        if options
        else refusal
    )


def _option(planner: BuiltInPlanner, queries: Sequence[tree.Query], steps: list[Step]) -> list[Option]:
    try:
        selections = [Selection(planner.person, each, is_lenient=True, is_dry=True) for each in queries]
    except (Denied, NotUnderstood):
        return []
    return [Option(label=label_of(selections), steps=steps)] if selections else []


def _agree(planner: BuiltInPlanner, sure: Plan, theirs: list[tree.Query], answers: list[Result]) -> bool:
    ours = list(planner.sure_queries)
    if any(result.tool == COMPLIANCE_SUMMARY for result in answers):
        given = [(each.tool, [card.reference for card in each.records]) for each in answers]
        return given == [(step.tool, step.arguments.get("reference")) for step in sure.steps]
    if any(map(has_topic, ours)):  # A topic may be worded otherwise, but its filters may not.
        are_searches = all(result.total and _is_a_search(tree_of(result)) for result in answers)
        return are_searches and list(map(_filters, ours)) == list(map(_filters, theirs))
    if ours == theirs:
        return True
    return not any(map(has_topic, theirs)) and _outcomes(planner, ours) == _outcomes(planner, theirs)


def _is_a_search(query: tree.Query | None) -> bool:
    return any(isinstance(node, tree.About | tree.Words) for node in tree.walk(query))


def _filters(query: tree.Query) -> tuple[str, set[tree.Condition]]:
    conditions = tree.conjuncts(query.where)
    return query.list, {each for each in conditions if not isinstance(each, tree.About | tree.Words)}


def _outcomes(planner: BuiltInPlanner, queries: list[tree.Query]) -> list[str]:
    """Across lists, one that has no record may be left out."""
    ours, found = planner.sure_queries, []
    for query in queries:
        bare = _unadorned(query, like=next((each for each in ours if each.list == query.list), query))
        try:
            selection = Selection(planner.person, bare, is_lenient=True, names=planner.names)
        except (Denied, NotUnderstood):
            found.append(repr(bare))
            continue
        if len(ours) == 1 or selection.records.exists():
            found.append(repr(outcome_of(selection)))
    return sorted(found)


def _unadorned(query: tree.Query, like: tree.Query) -> tree.Query:
    """Without what changes no answer to a question that reads as `like`: an order, a count, a plain yes."""
    query = replace(query, show=(), measures=tuple(each for each in query.measures if each != tree.COUNT))
    if query.test == ANY:
        query = replace(query, test=None)
    if not like.order and not query.limit:
        query = replace(query, order=None)
    if like.limit == 1 and not like.by:  # "The highest" is a record, its figure, or both.
        if query.measures and query.measures == like.measures and not query.order:
            query = replace(query, order=like.order, limit=1)
        query = replace(query, measures=())
    if like.by == query.by == tuple(map(tree.Field, like.show)) and not like.order:
        query = replace(query, by=())
    if like.order and not (like.limit or like.by or like.per):  # "Top risks" says no number.
        query = replace(query, limit=None)
    return query
