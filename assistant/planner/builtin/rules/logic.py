"""Not, or, and, neither, either but not both."""

from assistant.planner.builtin.grammar import Costly, Match, Meanings, rule
from assistant.planner.builtin.items import Cond, Has
from assistant.planner.builtin.merging import contradict
from assistant.query import tree
from assistant.register.column_types import PERSON
from assistant.register.lists import Column


def opposite(cond: Cond | Has) -> tree.Condition:
    """What was never measured is neither on nor off target, and "N/A" or "Partly" is not a no."""
    match cond.condition:
        case tree.Is("off_target"):
            return tree.Is("on_target")
        case tree.Is("on_target"):
            return tree.Is("off_target")
        case tree.Among(key, ("yes",)) if {"no", "yes"} < cond.list.columns[key].values.keys():
            return tree.Among(key, ("no",))
    return tree.negation(cond.condition)


@rule(("not", "except"), Cond)
def negation(match: Match, cond: Cond) -> Meanings:
    context = match.context
    # "No open risks" are not risks that are not open.
    follows = cond.follows or match.begins_with("determiners") or isinstance(cond.condition, tree.Linked)
    # Nor is "not covered by a key control" covered by another.
    is_of_the_verb = any(map(context.lexicon.relates, match.gap())) and context.begins_a_noun(match.end)
    is_a_wait = "until" in context.words[match.start : match.end]  # "Not closed until May" was closed then.
    cost = 12 * (is_of_the_verb or is_a_wait or _has_another_clause(match))
    yield Costly(Cond(cond.list, opposite(cond), cond.column, follows), cost)


@rule("except", Cond, "and", ("everything", "them"), Cond)
@rule("except", Cond, "them", "and", ("everything", "them"), Cond)
def two_exceptions(match: Match, first: Cond, second: Cond) -> Meanings:
    """Leaving out closed ones and anything of Ann's."""
    if first.list is second.list:
        yield Costly(Cond(first.list, tree.All((opposite(first), opposite(second)))), -8)


@rule(Cond, "excluded")
def left_out(match: Match, cond: Cond) -> Meanings:
    """Risks, closed ones excluded."""
    if match.context.words[match.start - 1 : match.start] == [","]:
        yield Cond(cond.list, opposite(cond), cond.column)


@rule(Cond, "rather_than", Cond)
def one_and_not_the_other(match: Match, first: Cond, second: Cond) -> Meanings:
    if first.list is second.list and _tested(first) and _tested(first) is _tested(second):
        yield Costly(first, -4)


def _has_another_clause(match: Match) -> bool:
    """In "not vetted or with a low score", the denial stops at "or"."""
    context = match.context
    after_or = (at + 1 for at in match.spans[1].places if "or" in context.tags[at])
    return any(
        context.tags[at] & {"with", "not"} or context.has_at("copulas", at) or context.has_at("relatives", at)
        for at in after_or
    )


@rule("not", Has)
def lacking(match: Match, has: Has) -> Meanings:
    names_one = match.gap() in (["the"], ["le"], ["la"])
    is_someone_else = match.begins_with("otherness") or (names_one and _is_of_a_person(has))
    if not is_someone_else:  # "Other than the owner" and "not the owner" lack none.
        yield Cond(has.list, opposite(has))


def _is_of_a_person(has: Has) -> bool:
    return any(has.condition == tree.Not(tree.Empty(column.key)) for column in has.list.columns_of(PERSON))


@rule("with", Has)
def having(match: Match, has: Has) -> Meanings:
    yield Costly(Cond(has.list, has.condition, follows=True), 4)


@rule("with", Cond)
def having_one_that(match: Match, cond: Cond) -> Meanings:
    """At least one critical risk."""
    if cond.follows and isinstance(cond.condition, tree.Linked) and len(match.spans[0].places) > 1:
        yield cond


@rule(Has, ("or", "nor"), Has)
def either_column(match: Match, first: Has, second: Has) -> Meanings:
    if first.list is second.list:
        yield Has(first.list, tree.any_of(first.condition, second.condition))


@rule(Cond, "or", Cond)
@rule(Cond, "comma", Cond, "or_both")
def disjunction(match: Match, first: Cond, second: Cond) -> Meanings:
    if first.list is second.list and second.condition not in (first.condition, opposite(first)):
        # "Not A or B" mostly denies both.
        is_denied = isinstance(first.condition, tree.Not) and first.column is second.column
        column = first.column if first.column is second.column else None
        either = Cond(first.list, tree.any_of(first.condition, second.condition), column, first.follows)
        yield Costly(either, 6 * is_denied + 3 * (column is None))


@rule(Cond, "comma", Cond, "or", Cond)
def disjunction_of_three(match: Match, first: Cond, second: Cond, third: Cond) -> Meanings:
    is_apart = _tested(second) is _tested(third) is not _tested(first)  # Ann's, open or closed
    if first.list is second.list is third.list and not (is_apart and _tested(third)):
        yield Costly(Cond(first.list, tree.any_of(first.condition, second.condition, third.condition)), -1)


def _tested(cond: Cond) -> Column | None:
    return (
        cond.list.role("status") if cond.condition in (tree.Is("open"), tree.Is("finished")) else cond.column
    )


@rule(Cond, Cond, "or", Cond, Cond)
@rule(Cond, "and", Cond, "or", Cond, "and", Cond)
def two_pairs(match: Match, first: Cond, second: Cond, third: Cond, fourth: Cond) -> Meanings:
    """Critical with a level below 10, or low with a level above 3."""
    are_alike = _tested(first) is _tested(third) and (
        _tested(second) is _tested(fourth) or "and" in match.tags
    )
    are_two = _tested(first) and _tested(second) and _tested(first) is not _tested(second)
    if are_alike and are_two and first.list is second.list is fourth.list:
        pairs = (tree.All((a.condition, b.condition)) for a, b in ((first, second), (third, fourth)))
        yield Costly(Cond(first.list, tree.any_of(*pairs)), -8)


@rule(Cond, "and", Cond)
def conjunction(match: Match, first: Cond, second: Cond) -> Meanings:
    both = (first.condition, second.condition)
    may_hold_both = first.column and first.column.is_link and not first.column.declared
    if first.list is second.list and (may_hold_both or not contradict(first.list, both)):
        yield Costly(Cond(first.list, tree.All(both), follows=first.follows), 4)
    elif first.column is second.column and all(isinstance(c, tree.All) and tree.is_range(c) for c in both):
        yield Cond(first.list, tree.AnyOf(both), first.column)  # due in Q1 and Q3


@rule("either", Cond)
@rule(Cond, "or_both")
def either(match: Match, cond: Cond) -> Meanings:
    match cond.condition:
        case tree.AnyOf() | tree.Among(_, (_, _, *_)):
            yield cond


@rule("both", Cond)
def both(match: Match, cond: Cond) -> Meanings:
    if isinstance(cond.condition, tree.All) and not tree.is_range(cond.condition):
        yield cond


@rule(("neither", "not"), (Cond, Has), "nor", (Cond, Has))
def neither(match: Match, first: Cond | Has, second: Cond | Has) -> Meanings:
    if first.list is not second.list:
        return
    match first.condition, second.condition:
        case tree.Among(key, some), tree.Among(other_key, others) if key == other_key:
            yield Cond.on(first.list.columns[key], tree.Not(tree.Among(key, some + others)))
        case _:
            yield Cond(first.list, tree.All((opposite(first), opposite(second))))


@rule(Cond, "not_both")
def exactly_one(match: Match, cond: Cond) -> Meanings:
    match cond.condition:
        case tree.AnyOf((_, _) as two):
            yield Cond(cond.list, tree.All((cond.condition, tree.Not(tree.All(two)))), follows=cond.follows)
