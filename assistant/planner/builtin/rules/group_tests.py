"""What a whole group must meet, and not each of its records."""

from dataclasses import replace

from assistant.planner.builtin import columns
from assistant.planner.builtin.grammar import Costly, Match, Meanings, rule
from assistant.planner.builtin.items import Bound, Subject, Term
from assistant.planner.builtin.rules.comparisons import within
from assistant.query import tree
from assistant.query.paths import column_behind


@rule(Subject, Bound)
def figure_within(match: Match, subject: Subject, bound: Bound) -> Meanings:
    """Which sites have a total cost over 500? Is the average score of risks below 8?"""
    is_a_test = match.context.is_yes_or_no or _asks_for_groups(subject)
    match subject.measures:
        case (measure,) if measure.of and is_a_test and not (subject.having or subject.rank):
            figure = Term(subject.list, measure, column_behind(subject.list, measure.of))
            if test := within(figure, bound):
                yield Costly(replace(subject, having=test.condition), -6)


@rule(Subject, ("not", "only"), Subject)
def with_none_or_only(match: Match, groups: Subject, members: Subject) -> Meanings:
    """Which sites have no open findings? Who has only closed ones?"""
    is_bare = groups.head == "none" and groups == Subject(groups.list, mentions=groups.mentions, head="none")
    are_some = members.list is groups.list and members.head == "noun" and members.is_plain()
    is_had = any("with" in match.context.tags[at] for at in range(match.start, match.spans[1].start))
    if is_bare and are_some and is_had and _asks_for_groups(groups) and (where := members.where):
        unwanted = tree.Aggregate(where=where if match.tag == "not" else tree.negation(where))
        yield Costly(replace(groups, having=tree.Compare(unwanted, "=", tree.Constant(0))), -14)


def _asks_for_groups(subject: Subject) -> bool:
    """A link's records are asked for as those of their own list, which takes in those with no group."""
    match subject.mentions:
        case (only,) if subject.head == "none":
            return columns.is_groupable(only.column) and not only.column.is_link
    return False
