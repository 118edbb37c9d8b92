"""By, per and for each."""

from assistant.planner.builtin import columns
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import Col, Key, Keys, Part, Unit
from assistant.register.column_types import DATE, PROSE

_UNITS: dict[str, Unit] = {"month": "month", "quarter": "quarter", "year": "year"}
_ADVERBS = {f"by_{tag}": unit for tag, unit in _UNITS.items()}


@rule(Col)
def key(match: Match, col: Col) -> Meanings:
    is_an_adjective = col.column.is_flag and match.context.begins_a_noun(match.end)  # per critical supplier
    is_a_verb = col.is_loose and match.context.lexicon.relates(match.typed(0))  # logged against
    is_a_verb &= col.column.type is DATE and match.context.follows_a_noun(match.start)
    if col.column.type is not PROSE and not (col.asks or is_an_adjective or is_a_verb):
        yield Keys((Key(col.list, col.column),))


@rule(tuple(_UNITS))
def unit(match: Match) -> Meanings:
    yield from (Keys((Key(list_, None, _UNITS[match.tag]),)) for list_ in match.context.lists)


@either_way(tuple(_UNITS), Col)
def unit_of_a_date(match: Match, col: Col) -> Meanings:
    if col.column.type is DATE:
        yield Costly(Keys((Key(col.list, col.column, _UNITS[match.tag]),)), -1)


@rule(tuple(_ADVERBS))
def monthly(match: Match) -> Meanings:
    unit = _ADVERBS[match.tag]
    for list_ in match.context.lists:
        yield Costly(Part(list_, each=(Key(list_, None, unit),)), 8 * (unit == "year"))


@rule(Keys, ("and", "cross", "comma"), Keys)
def two_keys(match: Match, first: Keys, second: Keys) -> Meanings:
    [one, *more], [other, *others] = first.keys, second.keys
    if one.list is not other.list or one == other or more or others:
        return
    yield Keys((one, other))
    is_a_figure = (
        one.column and one.column.type.is_ordered and "by" in match.context.tags[match.spans[1].start]
    )
    if match.tag == "cross" and not is_a_figure:
        yield Costly(Part(one.list, by=(one, other), marks=frozenset(["grouped"])), 5)


@rule(Keys, "axis")
def along_an_axis(match: Match, keys: Keys) -> Meanings:
    """Owner down the side."""
    yield Part(keys.list, by=keys.keys, marks=frozenset(["grouped"]))


@rule("each", Keys)
def each(match: Match, keys: Keys) -> Meanings:
    is_of_things = any(key.column and columns.is_a_count(key.column) for key in keys.keys)
    if not (is_of_things and "every" in match.context.tags[match.start]):  # every bed
        yield Costly(Part(keys.list, each=keys.keys), -6)


@rule(("each", "by"), Col)
def per_person(match: Match, col: Col) -> Meanings:
    if col.asks == "who" and match.begins_with("persons", 1) and col.column is col.list.role("owner"):
        yield Costly(Part(col.list, each=(Key(col.list, col.column),)), -6)


@rule("by", Keys)
@rule("by", "their", Keys)
def by(match: Match, keys: Keys) -> Meanings:
    list_ = keys.list
    if match.begins_with("weak_by"):  # They give a ranking its key, but ask for no breakdown.
        yield Costly(Part(list_, by=keys.keys, marks=frozenset(["weakly"])), 8)
    elif not match.context.has("indefinite", match.gap()[:1]):
        yield Part(list_, by=keys.keys)
