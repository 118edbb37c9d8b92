"""Columns, their values, and states such as "overdue"."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from assistant.planner.builtin import likeness
from assistant.planner.builtin.chart import Costly, Match, rule
from assistant.planner.builtin.items import Col, Cond, Has, Noun, Num, Text, Val
from assistant.query import tree
from assistant.query.states import applies
from assistant.register.column_types import DATE, NUMBER, PERSON, TEXT
from assistant.register.lists import Column

ROLES = {
    "owner": "owner",
    "due": "due",
    "expiry": "expiry",
    "event": "event",
    "closing": "closed",
    "status": "status",
    "target": "target",
}
_STATES: dict[str, tuple[tree.State, int]] = {
    "open": ("open", 1),
    "alive": ("open", 12),
    "finished": ("finished", 12),
    "done": ("finished", 16),
    "overdue": ("overdue", 1),
    "expired": ("expired", 1),
    "off_target": ("off_target", 1),
    "on_target": ("on_target", 1),
}
_UNANSWERABLE = 26
"""A state that the list cannot have is still read, so that the refusal can give the reason."""


@rule(tuple(ROLES))
def column_by_role(match: Match, tag: str) -> Iterator[Any]:
    for list_ in match.context.lists:
        if column := list_.role(ROLES[tag]):
            yield Costly(Col(column), 7 if tag == "event" else 4)


@rule("who")
def who(match: Match, tag: str) -> Iterator[Any]:
    for list_ in match.context.lists:
        for column in list_.columns_of(PERSON):
            yield Costly(Col(column, asks=tag), 3 if column is list_.role("owner") else 9)


@rule("where")
def where(match: Match, tag: str) -> Iterator[Any]:
    for list_ in match.context.lists if match.spans[0].start == 0 else ():
        for column in list_.shown:
            if (
                column.type.has_values
                and not column.is_link
                and likeness.means(column.heading or column.key, "place")
            ):
                yield Costly(Col(column, asks=tag), 3)


@rule(Col, Col)
def column_said_twice(match: Match, first: Col, second: Col) -> Iterator[Any]:
    """Who owns; contract … ends."""
    if first.column is second.column:
        yield Costly(Col(first.column, first.asks or second.asks), -3)


@rule((Col, Val), "generic")
@rule("generic", (Col, Val))
def generic_noun(match: Match, *said: Any) -> Iterator[Any]:
    """Priority level, Hardware type."""
    thing = next(each for each in said if not isinstance(each, str))
    words = [match.context.words[span.start] for span in match.spans if span.value == "generic"]
    is_a_date = words[0].startswith("date")
    if is_a_date == (thing.column.type is DATE):
        yield Costly(thing, 8)


@rule(Noun, Col)
@rule(Col, Noun)
def column_of_its_list(match: Match, first: Any, second: Any) -> Iterator[Any]:
    """Risk owner, niveau de risque."""
    col = first if isinstance(first, Col) else second
    if first.list is second.list and match.gap(1) in ([], ["de"], ["du"], ["d"]):
        yield Costly(col, 5)


@rule("will", Col)
def future(match: Match, _will: str, col: Col) -> Iterator[Any]:
    if col.column.type is DATE:
        yield col


@rule(Col, Val)
@rule(Val, Col)
def value_with_its_column(match: Match, first: Any, second: Any) -> Iterator[Any]:
    val, col = (first, second) if isinstance(first, Val) else (second, first)
    if val.column is col.column and not col.asks:
        yield Costly(replace(val, doubt=0), -2)


@rule(Col, "equals", Val)
def value_equal_to(match: Match, col: Col, _equals: str, val: Val) -> Iterator[Any]:
    yield from value_with_its_column(match, col, val)


@rule(Val, ("or", "and", "comma", "versus"), Val)
def several_values(match: Match, first: Val, joint: str, second: Val) -> Iterator[Any]:
    """A record has one status, so "open and blocked" means either."""
    if first.column is second.column and not (joint == "and" and first.column.type.is_several):
        doubts = [each.doubt for each in (first, second) if each.doubt is not None]
        yield Costly(
            Val(first.column, tuple(dict.fromkeys(first.values + second.values)), min(doubts, default=None)),
            -2,
        )


@rule(Val)
def value(match: Match, val: Val) -> Iterator[Any]:
    if val.doubt is not None:
        yield Costly(Cond(val.column.of, tree.Among(val.column.key, val.values), val.column), val.doubt)


@rule(Col, ("not", "except", "differs"), Val)
@rule(Val, "not", Col)
def other_values(match: Match, first: Any, _not: str, second: Any) -> Iterator[Any]:
    val, col = (first, second) if isinstance(first, Val) else (second, first)
    if val.column is col.column:
        yield Cond(col.list, tree.Not(tree.Among(val.column.key, val.values)), val.column)


@rule(Col, (Text, Num))
def typed_value(match: Match, col: Col, given: Text | Num) -> Iterator[Any]:
    """A text column has no list of values to find it in."""
    typed = match.context.typed(match.spans[1].start, match.spans[1].end)
    if col.column.type is TEXT and (isinstance(given, Num) or given.is_quoted):
        yield Costly(Cond(col.list, tree.Among(col.column.key, (typed,)), col.column), 6)


@rule(Col, Cond)
@rule(Cond, Col)
def condition_with_its_column(match: Match, first: Any, second: Any) -> Iterator[Any]:
    """Shares payment data; more than 5,000 customers affected."""
    cond, col = (first, second) if isinstance(first, Cond) else (second, first)
    if cond.column is col.column and not col.asks:
        yield Costly(
            replace(cond, follows=cond.follows and first is col),
            -5 if col.is_loose or col.column.is_link else -1,
        )


@rule(Col)
def flag(match: Match, col: Col) -> Iterator[Any]:
    if col.column.is_flag:
        yield Costly(Cond(col.list, tree.Among(col.column.key, ("yes",)), col.column), 1)
    elif (
        not col.asks
        and col.column.key != "reference"
        and not (col.is_loose and col.column.type is NUMBER and _is_a_verb(match))
    ):
        yield Costly(Has(col.list, tree.Not(tree.Empty(col.column.key))), 7)


def _is_a_verb(match: Match) -> bool:
    return match.context.words[match.spans[0].start].endswith(("ed", "ing", "ent"))


@rule(Col, ("empty", "filled"))
@rule("empty", Col)
def empty_column(match: Match, first: Any, second: Any) -> Iterator[Any]:
    col, tag = (first, second) if isinstance(first, Col) else (second, first)
    empty = tree.Empty(col.column.key)
    if not col.asks:
        yield Costly(
            Cond(col.list, empty if tag == "empty" else tree.Not(empty), col.column), 3 * col.column.is_flag
        )


@rule("unowned")
def unowned(match: Match, _tag: str) -> Iterator[Any]:
    for list_ in match.context.lists:
        if owner := list_.role("owner"):
            yield Costly(Cond(list_, tree.Empty(owner.key), owner), 2)


@rule(tuple(_STATES))
def state(match: Match, tag: str) -> Iterator[Any]:
    name, cost = _STATES[tag]
    for list_ in match.context.lists:
        if tag == "done" and _has_other_endings(list_.role("status")):
            continue
        column = list_.role(
            {"overdue": "due", "expired": "expiry", "open": "status", "finished": "status"}.get(
                name, "actual"
            )
        )
        yield Costly(
            Cond(list_, tree.Is(name), column if name not in ("open", "finished") else None),
            cost if applies(list_, name) else cost + _UNANSWERABLE,
        )


def _has_other_endings(status: Column | None) -> bool:
    """What was cancelled is finished, and yet not done."""
    return (
        bool(status)
        and sum(bool(value.is_finished and value.is_used) for value in status.values.values()) > 1
    )  # type: ignore[union-attr]


@rule(("misses", "meets"), Col)
@rule(Col, ("misses", "meets"))
def against_the_target(match: Match, first: Any, second: Any) -> Iterator[Any]:
    col, tag = (first, second) if isinstance(first, Col) else (second, first)
    if col.column is col.list.role("target"):
        state = tree.Is("off_target" if tag == "misses" else "on_target")
        yield Costly(Cond(col.list, state, col.list.role("actual")), -3)


@rule(Col, "not", "meets")
@rule("meets", "not", Col)
def target_not_met(match: Match, *said: Any) -> Iterator[Any]:
    yield from against_the_target(match, "misses", next(each for each in said if isinstance(each, Col)))
