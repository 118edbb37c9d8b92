"""Not, or, and, neither, either but not both."""

from collections.abc import Iterator
from typing import Any

from assistant.planner.builtin.chart import Costly, Match, rule
from assistant.planner.builtin.items import Cond, Has
from assistant.query import tree
from assistant.register.column_types import CHOICES

_OPPOSITE_STATES = {"off_target": "on_target", "on_target": "off_target"}


def opposite(cond: Cond | Has) -> tree.Condition:
    match cond.condition:
        case tree.Is(state) if state in _OPPOSITE_STATES:  # What was never measured is neither.
            return tree.Is(_OPPOSITE_STATES[state])  # type: ignore[arg-type]
        case tree.Among(key, ("yes",)) if {"no", "yes"} < cond.list.columns[key].values.keys():
            return tree.Among(key, ("no",))  # Nor is "N/A" or "Partly" a no.
    return tree.negation(cond.condition)


@rule("not", Has)
@rule(("not", "except"), Cond)
def negation(match: Match, _not: str, cond: Cond | Has) -> Iterator[Any]:
    yield Cond(cond.list, opposite(cond), getattr(cond, "column", None), getattr(cond, "follows", False))


@rule("with", Has)
def having(match: Match, _with: str, has: Has) -> Iterator[Any]:
    yield Costly(Cond(has.list, has.condition, follows=True), 4)


@rule(Has, ("or", "nor"), Has)
def either_column(match: Match, first: Has, _or: str, second: Has) -> Iterator[Any]:
    if first.list is second.list:
        yield Has(first.list, tree.any_of(first.condition, second.condition))


@rule(Cond, "or", Cond)
def disjunction(match: Match, first: Cond, _or: str, second: Cond) -> Iterator[Any]:
    """ "Not A or B" mostly denies both."""
    if first.list is second.list and first.condition != second.condition:
        is_denied = isinstance(first.condition, tree.Not) and first.column is second.column
        column = first.column if first.column is second.column else None
        either = Cond(first.list, tree.any_of(first.condition, second.condition), column, first.follows)
        yield Costly(either, 6 * is_denied + 3 * (column is None))


@rule(Cond, "comma", Cond, "or", Cond)
def disjunction_of_three(
    match: Match, first: Cond, _comma: str, second: Cond, _or: str, third: Cond
) -> Iterator[Any]:
    if first.list is second.list is third.list:
        yield Costly(Cond(first.list, tree.any_of(first.condition, second.condition, third.condition)), -1)


@rule(Cond, "and", Cond)
def conjunction(match: Match, first: Cond, _and: str, second: Cond) -> Iterator[Any]:
    is_a_link = first.column and first.column.is_link and not first.column.declared  # which may hold both
    if first.list is second.list and (
        is_a_link or not contradict(first.list, (first.condition, second.condition))
    ):
        yield Costly(
            Cond(first.list, tree.All((first.condition, second.condition)), follows=first.follows), 4
        )


@rule(("either", "both"), Cond)
def announced(match: Match, tag: str, cond: Cond) -> Iterator[Any]:
    is_either = isinstance(cond.condition, tree.AnyOf) or len(getattr(cond.condition, "values", ())) > 1
    if is_either if tag == "either" else isinstance(cond.condition, tree.All):
        yield cond


@rule(("neither", "not"), (Cond, Has), "nor", (Cond, Has))
def neither(match: Match, _neither: str, first: Any, _nor: str, second: Any) -> Iterator[Any]:
    if first.list is second.list:
        column = getattr(first, "column", None)
        both = tree.All((opposite(first), opposite(second)))
        if (
            isinstance(first.condition, tree.Among)
            and isinstance(second.condition, tree.Among)
            and column is second.column
        ):
            both = tree.Not(
                tree.Among(first.condition.column, first.condition.values + second.condition.values)
            )  # type: ignore[assignment]
        yield Cond(first.list, both, column if column is getattr(second, "column", None) else None)


@rule(Cond, "not_both")
def exactly_one(match: Match, cond: Cond, _not_both: str) -> Iterator[Any]:
    if isinstance(cond.condition, tree.AnyOf) and len(parts := cond.condition.of) == 2:
        yield Cond(cond.list, tree.All((cond.condition, tree.Not(tree.All(parts)))), follows=cond.follows)


def contradict(list_: Any, conditions: tuple[tree.Condition, ...]) -> bool:
    """Two values of a column that holds one: no reading gives "none" for that reason."""
    keys = [
        c.column
        for c in set(conditions)
        if isinstance(c, tree.Among) and list_.columns[c.column].type is not CHOICES
    ]
    return len(set(keys)) < len(keys)
