"""What "open", "overdue", "expired" and "off target" mean on a list, in terms of its columns' roles."""

from django.utils.translation import gettext as _

from assistant.query.errors import NotUnderstood, Unsettled
from assistant.query.tree import (
    Aggregate,
    All,
    Among,
    AnyOf,
    Compare,
    Condition,
    Empty,
    Field,
    Is,
    Not,
    Operator,
    State,
    Today,
    Value,
)
from assistant.register import meanings
from assistant.register.kinds import ColumnRole
from assistant.register.lists import List

LATEST_MEASUREMENT = Aggregate("latest", Field("value"), over="measurements.indicator")
_MISSES: dict[str, Operator] = {"lower": ">", "higher": "<"}
_MEETS: dict[str, Operator] = {"lower": "<=", "higher": ">="}


def meaning_of(list_: List, state: State, unsettled_are_finished: bool = False) -> Condition:
    """Raises NotUnderstood where the list has no column for it: "none" would be a false answer."""
    match state:
        case "finished":
            return _finished(list_, unsettled_are_finished)
        case "open":
            return Not(_finished(list_, unsettled_are_finished))
        case "overdue":
            if not (due := list_.role(ColumnRole.DUE)):
                raise _lacking(_("The {kinds} have no due dates."), list_)
            passed = Compare(Field(due.key), "<", Today())
            return All((Is("open"), passed)) if list_.can_finish else passed
        case "expired":
            if not (expiry := list_.role(ColumnRole.EXPIRY)):
                raise _lacking(_("The {kinds} have no expiry dates."), list_)
            return Compare(Field(expiry.key), "<", Today())
    return _against_target(list_, _MISSES if state == "off_target" else _MEETS)


def applies(list_: List, state: State) -> bool:
    try:
        meaning_of(list_, state)
    except NotUnderstood as error:
        return isinstance(error, Unsettled)
    return True


def _finished(list_: List, unsettled_are_finished: bool) -> Condition:
    if not list_.can_finish:
        raise _lacking(_("Nothing says which {kinds} are open or finished."), list_)
    status = list_.role(ColumnRole.STATUS)
    has_another_sign = list_.role(ColumnRole.CLOSED) or list_.role(ColumnRole.ACTIVE)
    if status and not (has_another_sign and not any(value.is_used for value in status.values.values())):
        verdicts = (True, None) if unsettled_are_finished else (True,)
        return Among(status.key, tuple(key for key, v in status.values.items() if v.is_finished in verdicts))
    if closed := list_.role(ColumnRole.CLOSED):
        return Not(Empty(closed.key))
    active = list_.columns[list_.roles[ColumnRole.ACTIVE]]
    if meanings.is_finished("", active.heading.rstrip(" ?")):  # `Done?`
        return Among(active.key, ("yes",))
    return Among(active.key, ("no",)) if "no" in active.values else Empty(active.key)


def actual_value(list_: List) -> Value | None:
    if actual := list_.role(ColumnRole.ACTUAL):
        return Field(actual.key)
    return LATEST_MEASUREMENT if list_.name == "indicators" else None


def _against_target(list_: List, operators: dict[str, Operator]) -> Condition:
    target, actual = list_.role(ColumnRole.TARGET), actual_value(list_)
    if not (target and actual):
        raise _lacking(_("The {kinds} have no target and actual value."), list_)
    tests = {better: Compare(actual, operator, Field(target.key)) for better, operator in operators.items()}
    if list_.name == "indicators" and any(value.is_used for value in list_.columns["better"].values.values()):
        sides = list_.columns["better"].values
        meant = {better: tuple(key for key, v in sides.items() if v.meaning == better) for better in tests}
        by_side = [All((Among("better", meant[better]), test)) for better, test in tests.items()]
        by_default = [All((Empty("better"), tests[list_.better]))] if list_.better in tests else []
        return AnyOf((*by_side, *by_default))
    if list_.better not in tests:
        message = _("Nothing says whether the {kinds} should be above or below their target.")
        raise Unsettled(message.format(kinds=list_.plural), list_.name)
    return tests[list_.better]


def _lacking(message: str, list_: List) -> NotUnderstood:
    return NotUnderstood(message.format(kinds=list_.plural))
