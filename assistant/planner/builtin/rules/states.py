"""Open, overdue, expired, and on or off target."""

from assistant.planner.builtin import columns, likeness
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import Col, Cond, Noun, Rec, Val
from assistant.planner.builtin.merging import is_finished
from assistant.query import tree
from assistant.query.states import applies
from assistant.register.column_types import CHOICE
from assistant.register.lists import Column, List
from assistant.register.text import name_key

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
_TESTED = {"overdue": "due", "expired": "expiry", "off_target": "actual", "on_target": "actual"}
_UNANSWERABLE = 26
"""A state that the list cannot have is still read, so that the refusal can give the reason."""


@rule(tuple(_STATES))
def state(match: Match) -> Meanings:
    name, cost = _STATES[match.tag]
    if _is_a_preposition(match):
        return
    for list_ in match.context.lists:
        if match.context.has_at("colours", match.end - 1) and _has_colours(list_):
            continue
        if match.tag != "done" or not _has_other_endings(list_):
            column = list_.role(_TESTED[name]) if name in _TESTED else None
            yield Costly(
                Cond(list_, tree.Is(name), column), cost + _UNANSWERABLE * (not applies(list_, name))
            )


@rule("valid")
def not_expired(match: Match) -> Meanings:
    is_a_verb = match.typed(0).lower().endswith(("é", "és", "ée", "ées"))  # validé
    for list_ in () if is_a_verb else match.context.lists:
        if expiry := list_.role("expiry"):
            yield Costly(Cond.on(expiry, columns.not_passed(expiry)), 12)


@rule("owing", (Val, Cond))
def still_to_be_done(match: Match, end: Val | Cond) -> Meanings:
    """What someone has to complete is not `Complete`."""
    is_a_verb = match.gap() == ["be"] or not (match.gap() or match.typed(1).endswith("ed"))
    if is_a_verb and is_finished(end.list, end.condition):
        yield Costly(Cond(end.list, tree.Is("open")), -14)


def _is_a_preposition(match: Match) -> bool:
    """The risks behind them."""
    context = match.context
    ends_a_clause = match.end == len(context.words) or context.tags[match.end] & {"and", "or", "comma", "by"}
    return context.has_at("also_prepositions", match.end - 1) and not ends_a_clause


def _has_colours(list_: List) -> bool:
    """Then "in the red" is its owner's red."""
    values = (value for column in list_.columns_of(CHOICE) for value in column.values.values())
    return any(likeness.means(value.text, "colours") for value in values)


def _has_other_endings(list_: List) -> bool:
    """What was cancelled is finished, and yet not done."""
    status = list_.role("status")
    values = status.values.values() if status else ()
    return sum(bool(value.is_finished and value.is_used) for value in values) > 1


@either_way(("misses", "meets"), Col)
@rule(("misses", "meets"), "their", Col)
def against_the_target(match: Match, col: Col) -> Meanings:
    yield _held_to(col.column, misses=match.tag == "misses")


@rule("misses", Col)
def not_within(match: Match, col: Col) -> Meanings:
    """Out of appetite, where a column says `Within Appetite?`."""
    if col.column.is_flag and name_key(col.column.heading).startswith(("within ", "in ", "dans ")):
        yield Cond.on(col.column, tree.Among(col.column.key, ("no",)))


@rule("not", "to", Col)
def not_at_the_target(match: Match, col: Col) -> Meanings:
    if match.context.has_at("on_a_day", match.spans[1].start) and col.column is col.list.role("target"):
        yield _held_to(col.column, misses=True)


@rule(Col, "not", "meets")
@rule("meets", "not", Col)
@rule("meets", "not", "their", Col)
@rule("misses", "meets", Col)
@rule("misses", "meets", "their", Col)
def target_not_met(match: Match, col: Col) -> Meanings:
    yield _held_to(col.column, misses=True)


def _held_to(limit: Column, misses: bool) -> Costly | Cond | None:
    list_ = limit.of
    if limit is list_.role("target") or (misses and limit is list_.role("actual") and list_.role("target")):
        return Costly(Cond(list_, tree.Is("off_target" if misses else "on_target"), list_.role("actual")), -3)
    if columns.is_about(limit, "ceiling") and (actual := columns.measured_against(limit)):
        return Cond(list_, tree.Compare(actual, ">" if misses else "<=", tree.Field(limit.key)))
    return None


@rule(Col, Col)
def target_of_a_figure(match: Match, first: Col, second: Col) -> Meanings:
    """The restore target, objectif de reprise."""
    target, actual = first.list.role("target"), first.list.role("actual")
    if target and {first.column, second.column} == {target, actual} and len(match.gap()) <= 1:
        yield Costly(Col(target), 2)


@rule("latest", Noun, Rec)
def last_measurement_of(match: Match, noun: Noun, rec: Rec) -> Meanings:
    """Held against its target, an indicator's latest value is the indicator."""
    is_tested = match.context.has_operator("target") and match.context.is_yes_or_no
    if is_tested and (rec.list.name, noun.list.name) == ("indicators", "measurements"):
        yield rec


@rule(Cond, "latest", Noun)
def at_the_last_measurement(match: Match, cond: Cond, noun: Noun) -> Meanings:
    """It goes without saying: an indicator's latest value is the one held against its target."""
    is_on_or_off = cond.condition in (tree.Is("on_target"), tree.Is("off_target"))
    if is_on_or_off and (cond.list.name, noun.list.name) == ("indicators", "measurements"):
        yield Costly(cond, -4)
