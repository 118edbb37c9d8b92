"""Columns and their values."""

from dataclasses import replace

from assistant.planner.builtin import columns, likeness
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import (
    Col,
    Cond,
    Has,
    Noun,
    Num,
    Text,
    Val,
)
from assistant.planner.builtin.lexicon import PARTICIPLES
from assistant.planner.builtin.tokens import key_of
from assistant.query import tree
from assistant.register.column_types import CHOICE, DATE, NUMBER, PERSON, TEXT
from assistant.register.lists import Column


@rule(tuple(columns.ROLES))
def column_by_role(match: Match) -> Meanings:
    for list_ in () if _is_still_valid(match) else match.context.lists:
        if column := list_.role(columns.ROLES[match.tag]):
            yield Costly(Col(column), 7 if match.tag == "event" else 4)


def _is_still_valid(match: Match) -> bool:
    """ "Encore valide" is a condition, where "valide jusqu'en mai" only names the date."""
    context = match.context
    is_still = context.words[match.start - 1] in ("still", "encore", "toujours")
    return is_still and "valid" in context.tags[match.start] and "until" not in context.tags[match.end]


@rule("who")
def who(match: Match) -> Meanings:
    for list_ in match.context.lists:
        for column in list_.columns_of(PERSON):
            yield Costly(Col(column, asks=match.tag), 3 if column is list_.role("owner") else 9)


@rule("lapse")
def how_long(match: Match) -> Meanings:
    for column in filter(None, map(columns.duration_of, match.context.lists)):
        if "how_much" in match.context.tags[match.start]:
            yield Costly(Col(column, asks="how_long"), 3)


@rule("last_time")
def the_last_time(match: Match) -> Meanings:
    """When was it done for the last time, where one date is headed `Last…`?"""
    for list_ in match.context.lists if match.spans[0].places[1:] else ():
        dates = [each for each in columns.dates_of(list_) if columns.is_a_last_time(each)]
        if len(dates) == 1:
            yield Costly(Col(dates[0], is_loose=True), 9)


@rule("where")
def where(match: Match) -> Meanings:
    for list_ in match.context.lists if match.start == 0 else ():
        for column in list_.shown:
            if column.type.has_values and not column.is_link and columns.is_about(column, "place"):
                yield Costly(Col(column, asks=match.tag), 3)


@rule(Col, Col)
def column_said_twice(match: Match, first: Col, second: Col) -> Meanings:
    """Who owns; contract … ends."""
    if first.column is second.column:
        yield Costly(Col(first.column, first.asks or second.asks), -3)


@rule(Col, "or", Col)
def either_word_for_an_owner(match: Match, first: Col, second: Col) -> Meanings:
    """Owns or investigates, where each list has its own word for who is in charge."""
    if all(each.column is each.list.role("owner") and not each.asks for each in (first, second)):
        yield from (Costly(Col(each.column), -4) for each in (first, second))


@either_way("owner", Val)
def held_by_a_team(match: Match, val: Val) -> Meanings:
    """Owned by Finance; assigned to a contractor."""
    if _can_hold_records(val.column) and val.doubt is not None:
        yield Costly(Cond.on(val.column, val.condition), 14)


@rule(Col, "owner")
def team_that_holds(match: Match, col: Col) -> Meanings:
    """Which squad owns it?"""
    if _can_hold_records(col.column) and not match.gap():
        yield Costly(col, 14)


def _can_hold_records(column: Column) -> bool:
    return column.type is CHOICE and columns.is_about(column, "holders")


@either_way("certified", Col)
def certified(match: Match, col: Col) -> Meanings:
    """Where a column of yes and no is headed with a standard's name alone."""
    if col.column.is_flag and not col.is_loose and not match.gap() and col.column.heading.isupper():
        yield Costly(col, 4)


@rule("whatever", Col, "and", Val)
def any_but(match: Match, col: Col, val: Val) -> Meanings:
    """Any site but Hull."""
    if val.column is col.column and match.begins_with("contrasts", 2):
        yield Cond.on(val.column, tree.Not(val.condition))


@rule(Col, "about")
def told_about(match: Match, col: Col) -> Meanings:
    if col.column.is_flag and match.typed(1).lower() == "about" and not match.gap():
        yield Costly(col, 4)


@either_way((Col, Val), "generic")
def generic_noun(match: Match, thing: Col | Val) -> Meanings:
    """Priority level, Hardware type."""
    if isinstance(thing, Val) and match.begins_with("also_verbs", 0 if match.is_turned else 1):
        return  # A completion rate is a share.
    if match.begins_with("dates", 0 if match.is_turned else 1) == (thing.column.type is DATE):
        yield Costly(thing, 8)


@either_way(Noun, Col)
def column_of_its_list(match: Match, noun: Noun, col: Col) -> Meanings:
    """Risk owner, niveau de risque."""
    if noun.list is col.list and len(match.gap()) <= 1 and match.gap_is_only("in_compounds"):
        yield Costly(col, 5)


@rule("will", Col)
def future(match: Match, col: Col) -> Meanings:
    if col.column.type.is_ordered:
        yield col


@either_way(Col, "nothing")
def none_of_it(match: Match, col: Col) -> Meanings:
    """Recovered nothing."""
    if columns.is_additive(col.column):
        yield Cond.on(col.column, tree.Not(columns.some_of(col.column)))


@rule((Cond, Col), ("yearly", "monthly"))
def a_year(match: Match, thing: Cond | Col) -> Meanings:
    if thing.column and columns.is_for_a(match.tag, thing.column):
        yield Costly(thing, -4)


@either_way("financial", Col)
def financial(match: Match, col: Col) -> Meanings:
    if col.column.type is NUMBER and columns.is_money(col.column):
        yield Costly(col, -2)


@either_way(Col, Val)
@rule(Col, "equals", Val)
def value_with_its_column(match: Match, col: Col, val: Val) -> Meanings:
    if val.column is col.column and not col.asks:
        yield Costly(replace(val, doubt=0), -2)


@rule(Val, ("or", "and", "comma", "versus"), Val)
def several_values(match: Match, first: Val, second: Val) -> Meanings:
    """A record has one status, so "open and blocked" means either."""
    means_both = match.tag == "and" and (first.column.type.is_several or match.begins_with("contrasts", 1))
    if first.column is second.column and not means_both:
        doubts = [each.doubt for each in (first, second) if each.doubt is not None]
        values = tuple(dict.fromkeys(first.values + second.values))
        yield Costly(Val(first.column, values, min(doubts, default=None)), -2)


@rule(Val)
def value(match: Match, val: Val) -> Meanings:
    # Who approved or raised a record need not be its owner.
    context = match.context
    is_an_agent = (
        context.has_at("agents", match.start - 1)
        and match.start > 1
        and _is_a_participle(match, match.start - 2)
    )
    if val.doubt is not None and not (is_an_agent and val.column.type is PERSON):
        yield Costly(Cond.on(val.column, val.condition), val.doubt)


@rule(Col, ("not", "except", "differs"), Val)
@rule(Val, "not", Col, turned=True)
def other_values(match: Match, col: Col, val: Val) -> Meanings:
    if val.column is col.column and "," not in (*match.gap(), *match.gap(-1)):
        yield Cond.on(val.column, tree.Not(val.condition))


@rule(Val, Col, "not")
def not_theirs(match: Match, val: Val, col: Col) -> Meanings:
    """Que Marc ne porte pas."""
    if val.column is col.column and match.gap()[:1] in (["ne"], ["n"]) and not match.gap(-1):
        yield Cond.on(val.column, tree.Not(val.condition))


@rule(Col, (Text, Num))
def typed_value(match: Match, col: Col, given: Text | Num) -> Meanings:
    """A text column has no list of values to find it in."""
    if col.column.type is TEXT and (
        any(map(str.isdigit, match.typed(1))) if isinstance(given, Num) else given.is_quoted
    ):
        yield Costly(Cond.on(col.column, tree.Among(col.column.key, (match.typed(1),))), 6)


@either_way(Col, Cond)
def condition_with_its_column(match: Match, col: Col, cond: Cond) -> Meanings:
    """Shares payment data; more than 5,000 customers affected."""
    if "," in match.gap() and isinstance(cond.condition, tree.Not):  # "With no owner, excluding Ann's"
        return
    if cond.column is col.column and not col.asks and not (col.column.is_link and match.gap_has("relatives")):
        said = replace(cond, follows=cond.follows and not match.is_turned)
        yield Costly(said, -5 if col.is_loose or col.column.is_link else -1)


@rule(Col)
def flag(match: Match, col: Col) -> Meanings:
    # "For the trustees" is not `Trustees briefed`.
    is_for = col.is_loose and any(match.context.has_at("purposes", match.start - back) for back in (1, 2))
    if col.column.is_flag and not is_for:
        yield Costly(Cond.on(col.column, tree.Among(col.column.key, ("yes",))), 1)


@rule(Col)
def some_of_it(match: Match, col: Col) -> Meanings:
    """A fine of 0 is no fine, but a score of 0 is a score."""
    column, is_a_number = col.column, col.column.type is NUMBER
    is_a_verb = col.is_loose and _is_a_participle(match, match.end - 1)
    if column.is_flag or col.asks or column.key == "reference":
        return
    context = match.context
    if col.is_loose and context.lexicon.relates(match.typed(0)) and context.has_at("agents", match.end):
        return  # "Not found by an audit" denies who found it.
    is_ours = match.typed(0).lower() == "own" and context.has("us", context.words[: match.start][-3:])
    if column.type is PERSON and (is_ours or _an_agent_follows(match)):
        return  # Neither "not covered by a control" nor "we don't own" lacks an owner.
    if match.typed(0).lower() == "due" and not context.has_at("determiners", match.start - 1):
        return  # What is "not due" has a date.
    if is_a_verb and (is_a_number or columns.looks_ahead(column)):  # A next review tells nothing of the last.
        return
    if columns.adds_up(column) or (is_a_number and columns.is_about(column, "progress")):
        yield Costly(Has(col.list, columns.some_of(column)), 7)
    elif column.declared or not (is_a_number and _is_a_participle(match, match.end - 1)):  # not occupied
        values = match.context.names.values(column) if column.type is CHOICE else ()
        absent = tuple(each.text for each in values if key_of(each.text) in likeness.listed("absence"))
        lacks = tree.any_of(tree.Empty(column.key), *([tree.Among(column.key, absent)] if absent else []))
        yield Costly(Has(col.list, tree.Not(lacks)), 17 if columns.is_naming(column) else 7)


def _an_agent_follows(match: Match) -> bool:
    context = match.context
    after = next((at + 1 for at in (match.end - 1, match.end) if context.has_at("agents", at)), None)
    is_a_verb = any(_is_a_participle(match, at) for at in match.spans[0].places) or after == match.end
    ends = after == len(context.words) or (after and context.tags[after] & {"and", "or", "comma"})
    return bool(after and is_a_verb and not ends)


def _is_a_participle(match: Match, at: int) -> bool:
    is_a_noun = any(at in noun for noun in match.context.plain_nouns)
    return match.context.tokens[at].text.lower().endswith(PARTICIPLES) and not is_a_noun


@rule(Col, ("empty", "filled"))
@rule("empty", Col)
def empty_column(match: Match, col: Col) -> Meanings:
    empty = tree.Empty(col.column.key)
    if not col.asks and not (col.column.is_link and match.gap_has("us")):  # "Which KPIs are we missing?"
        condition = empty if match.tag == "empty" else tree.Not(empty)
        is_missed = col.column is col.list.role("target") and "misses" in match.context.tags[match.start]
        yield Costly(Cond.on(col.column, condition), 3 * col.column.is_flag + 8 * is_missed)


@rule("unowned")
def unowned(match: Match) -> Meanings:
    for list_ in match.context.lists:
        if owner := list_.role("owner"):
            yield Costly(Cond.on(owner, tree.Empty(owner.key)), 2)


@either_way("section", Cond)
def section(match: Match, cond: Cond) -> Meanings:
    if isinstance(cond.condition, tree.Starts):
        yield cond
