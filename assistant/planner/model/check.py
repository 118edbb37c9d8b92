"""No plan of a model's runs unchecked: it gives the built-in planner's result, or is held to its quotes."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from assistant.planner import refusals
from assistant.planner.builtin.planner import BuiltInPlanner, label_of
from assistant.planner.model.quotes import Quotes
from assistant.planner.model.reply import Draft
from assistant.planner.plan import Option, Plan, Step, TwoReadings, parent_steps, tree_of
from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.footing import check_data
from assistant.query.results import Result
from assistant.query.run import QUERY, outcome_of
from assistant.query.selection import Selection
from assistant.query.serial import from_json, to_json
from assistant.query.topics import has_topic
from assistant.tools.catalog import COMPLIANCE_SUMMARY, SEMANTIC_SEARCH


def check_plan(planner: BuiltInPlanner, sure: Plan | None, draft: Draft, results: list[Result]) -> list[str]:
    """The notices to give with the answer. Raises NotUnderstood if it answers another question."""
    parents = parent_steps(draft.steps)
    answers = [
        result for number, result in enumerate(results, 1) if number not in parents and not result.error
    ]
    if not answers:
        return []
    if sure:
        return _against_the_built_in(planner, sure, draft, answers)
    if any(result.tool != QUERY for result in answers) or parents:
        raise (
            refusals.unknown_words(words) if (words := planner.parse.unknown_words) else refusals.no_search()
        )
    selections = [
        Selection(planner.person, from_json(step.arguments), names=planner.names, is_dry=True)
        for step in draft.steps
    ]
    for selection, result in zip(selections, results, strict=True):
        if not has_topic(selection.asked):
            check_data(selection.compiler, selection.list, selection.asked)
        if not result.total and any(isinstance(node, tree.Words) for node in tree.walk(selection.asked)):
            # A weak model searches for what it does not understand, and "none" would be a wrong answer.
            raise refusals.unknown_words(planner.parse.unknown_words or [result.reading[0]])
    planner.parse.spans.leaves(widely=False)
    return Quotes(planner.parse, selections, draft.small_talk or []).check()


def _against_the_built_in(
    planner: BuiltInPlanner, sure: Plan, draft: Draft, answers: list[Result]
) -> list[str]:
    if sure.steps[0].tool == COMPLIANCE_SUMMARY:
        names = sure.steps[0].arguments["reference"]
        if [(each.tool, [card.reference for card in each.records]) for each in answers] == [
            (COMPLIANCE_SUMMARY, names)
        ]:
            return sure.notices
        ours = [planner.sure_queries[0]]
    else:
        ours = [from_json(step.arguments) for step in sure.steps]
    theirs = [query for result in answers if (query := tree_of(result))]
    if any(map(has_topic, ours)):  # A topic may be worded otherwise, but its filters may not.
        if [_without_topics(query) for query in ours] == [_without_topics(query) for query in theirs] and all(
            map(_searches, answers)
        ):
            return sure.notices
    elif not any(map(has_topic, theirs)) and _outcomes(planner, ours, ours) == _outcomes(
        planner, theirs, ours
    ):
        return sure.notices
    if not theirs:
        raise refusals.no_search()
    labels = [
        label_of([Selection(planner.person, q, is_lenient=True, is_dry=True) for q in queries])
        for queries in (ours, theirs)
    ]
    steps = [Step(tool=QUERY, arguments=to_json(query)) for query in theirs]
    options = [Option(label=labels[0], steps=sure.steps), Option(label=labels[1], steps=steps)]
    raise TwoReadings(_("That can be read in more than one way. Which do you mean?"), options)


def _outcomes(planner: BuiltInPlanner, queries: list[tree.Query], ours: list[tree.Query]) -> list[Any]:
    """Without what only adorns an answer: the columns shown, an order that nobody asked for, a yes."""
    found = []
    for query in queries:
        like = next((each for each in ours if each.list == query.list), query)
        is_a_breakdown_of_shown = like.by == tuple(map(tree.Field, like.show)) and not like.order
        bare = replace(
            query,
            show=(),
            order=query.order if like.order or query.limit else None,
            measures=tuple(m for m in query.measures if m != tree.COUNT)
            if like.limit != 1 or like.by
            else (),
            by=() if is_a_breakdown_of_shown and query.by == like.by else query.by,
            test=None if query.test == tree.Compare(tree.COUNT, ">", tree.Constant(0)) else query.test,
        )
        if like.order and not like.limit and not like.by and not like.per:  # "Top risks" says no number.
            bare = replace(bare, limit=None)
        try:
            outcome = outcome_of(Selection(planner.person, bare, is_lenient=True, names=planner.names))
        except (Denied, NotUnderstood):
            outcome = bare
        if len(ours) == 1 or not isinstance(outcome, tuple) or outcome[1]:
            found.append(outcome)
    return sorted(found, key=repr)


def _without_topics(query: tree.Query) -> Any:
    return query.list, {
        each for each in tree.conjuncts(query.where) if not isinstance(each, tree.About | tree.Words)
    }


def _searches(result: Result) -> bool:
    query = tree_of(result)
    return result.tool == SEMANTIC_SEARCH or bool(
        query and result.total and any(isinstance(n, tree.About | tree.Words) for n in tree.walk(query))
    )
