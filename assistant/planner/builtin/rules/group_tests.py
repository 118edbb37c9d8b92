"""What a whole group must meet, and not each of its records."""

from dataclasses import replace

from assistant.planner.builtin import columns
from assistant.planner.builtin.grammar import Costly, Match, Meanings, rule
from assistant.planner.builtin.items import Bound, Subject, Term, Val
from assistant.planner.builtin.rules.bounds import within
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
    if _are_of(groups, members) and _is_had(match) and (where := members.where):
        yield _without(groups, where if match.tag == "not" else tree.negation(where))


@rule(Subject, "not", Val)
def with_no_such(match: Match, groups: Subject, val: Val) -> Meanings:
    """Which sites have had no injuries?"""
    is_a_noun = match.begins_with("determiners", 1) and not match.gap(-1) and val.doubt is not None
    if is_a_noun and _is_had(match) and val.list is groups.list:
        yield _without(groups, val.condition)


@rule(Subject, "every", Subject)
def with_no_exception(match: Match, groups: Subject, members: Subject) -> Meanings:
    """At which sites are all the findings closed?"""
    is_a_clause = members.has_verb or match.gap_has("copulas")
    if _are_of(groups, members) and is_a_clause and (wanted := tree.all_of(*members.predicate)):
        yield _without(groups, tree.all_of(*members.conditions, tree.negation(wanted)))


def _without(groups: Subject, unwanted: tree.Condition | None) -> Costly | None:
    if not _asks_for_groups(groups) or groups != Subject(groups.list, mentions=groups.mentions, head="none"):
        return None
    test = tree.Compare(tree.Aggregate(where=unwanted), "=", tree.Constant(0))
    return Costly(replace(groups, having=test), -14)


def _are_of(groups: Subject, members: Subject) -> bool:
    return members.list is groups.list and members.head == "noun" and members.is_plain()


def _is_had(match: Match) -> bool:
    context, before = match.context, range(match.start, match.spans[1].start)
    return any("with" in context.tags[at] or context.lexicon.relates(context.words[at]) for at in before)


def _asks_for_groups(subject: Subject) -> bool:
    """A link's records are asked for as those of their own list, which takes in those with no group."""
    match subject.mentions:
        case (only,) if subject.head == "none":
            return columns.is_groupable(only.column) and not only.column.is_link
    return False
