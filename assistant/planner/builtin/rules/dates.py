"""Periods against a date column: "due before June", "expired more than a year ago"."""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from assistant.planner.builtin.meaning import Period, Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.rules.date_words import SIDES, date_column, find_date_word, take_date_words
from assistant.planner.builtin.sentence import Sentence, Target, Unbindable, first_column, has
from assistant.register.kinds import Column, Kind

_DAY = timedelta(days=1)


def bind_periods(sentence: Sentence) -> None:
    previous: tuple[Target, Column] | None = None
    for at in sentence.free(lambda phrase: phrase.meaning.period):
        if at in sentence.names:
            continue
        if _only_says_now(sentence, at):
            sentence.take(at)
            continue
        candidates = ((t, column) for t in sentence.targets(at) if (column := _column_for(sentence, at, t)))
        if found := next(candidates, previous):
            previous = found
            _bind_period(sentence, at, *found)


def _only_says_now(sentence: Sentence, at: int) -> bool:
    """As in "which plans are overdue today?"."""
    today = timezone.localdate()
    is_today = sentence[at].meaning.period == Period(today, today)
    is_of_a_state = sentence.says(Role.OVERDUE, Role.OPEN, Role.VALID, Role.EXPIRED, Role.COUNT)
    is_a_date = sentence.beside(at, -1, has(Role.DUE, Role.ENDS, Role.HAPPENED, Role.FINISHED, *SIDES))
    return is_today and is_of_a_state and is_a_date is None


def _column_for(sentence: Sentence, at: int, target: Target) -> Column | None:
    if column := find_date_word(sentence, at, target):
        return column
    kind, period = target.kind, sentence[at].meaning.period
    assert period
    is_ahead = bool(period.first and period.first >= timezone.localdate())
    if "planned_date" in kind.columns and (is_ahead or _says_status(sentence, kind, "cancelled")):
        return kind.columns["planned_date"]
    # "Risks closed in 2026" asks for a date that the register does not keep.
    return first_column(kind, kind.happened, None if period.last else kind.due)


def _says_status(sentence: Sentence, kind: Kind, status: str) -> bool:
    return any([status] in phrase.values_in(kind).values() for phrase in sentence.phrases)


def _bind_period(sentence: Sentence, at: int, target: Target, column: Column) -> None:
    words = sentence.gather(at, -1, side=_is_side, negation=has(Role.NOT))
    if "negation" in words:
        raise Unbindable
    side = sentence[words["side"]] if "side" in words else None
    looks_back = column.name == target.kind.happened or bool(side and side.has(Role.SINCE))
    period = _dated(sentence[at].meaning.period, looks_back or sentence.says(Role.EXPIRED, Role.OVERDUE))

    is_joined = sentence.next_to(at, 1, has(Role.AND, Role.OR, Role.UNTIL))
    if is_joined and (second := sentence.beside(at + 1, 1, lambda phrase: phrase.meaning.period)):
        until = _dated(sentence[second].meaning.period, looks_back)
        opening = sentence.beside(at, -1, has(Role.BETWEEN, Role.SINCE))
        is_a_range = opening is not None or sentence[at + 1].has(Role.UNTIL)
        if not is_a_range and (side or not _are_neighbours(period, until)):
            raise Unbindable  # "in 2026 and 2028" leaves 2027 out
        period = Period(*_range(sentence[at].meaning.period, until))
        sentence.take(at + 1, second, opening)
    elif sentence.open_end(at):
        period = (
            Period(period.first, None) if sentence[at + 1].has(Role.OR_MORE) else Period(None, period.last)
        )
        sentence.take(at + 1)
    elif side:
        period = _to_one_side(period, side)
    if period.is_edge:
        raise Unbindable  # "at the end of March" is no day in particular

    sentence.take(at, *words.values())
    for suffix, day in (("from", period.first), ("to", period.last)):
        if day:
            target.set(f"{column.name}_{suffix}", day.isoformat())


def _to_one_side(period: Period, side: Phrase) -> Period:
    first, last = period.first, period.last
    if side.has(Role.BEFORE) and first:
        is_an_end = period.is_edge and (first + _DAY).day == 1
        return Period(None, first if is_an_end else first - _DAY)
    if side.has(Role.AFTER) and last:
        return Period(last + _DAY, None)
    if side.has(Role.SINCE):
        # "From 1 March" has no end, but "from 2025" is in 2025.
        return period if side.is_soft and first != last else Period(first, None)
    return Period(None, last) if side.has(Role.UNTIL) else period


def _is_side(phrase: Phrase) -> bool:
    """The words "to", "à" and "au" end a range, and say nothing on their own."""
    is_mere_joint = phrase.has(Role.UNTIL) and phrase.is_soft and not phrase.has(Role.BY)
    return phrase.has(Role.BEFORE, Role.AFTER, Role.SINCE, Role.UNTIL) and not is_mere_joint


def _dated(period: Period | None, looks_back: bool) -> Period:
    """With no year, March is the last one for what has happened, and the next one for what is due."""
    assert period
    today = timezone.localdate()
    if period.has_year or not (period.first and period.last):
        return period
    years = -(period.first > today) if looks_back else int(period.last < today)
    return replace(
        period, first=_shifted(period.first, years), last=_shifted(period.last + _DAY, years) - _DAY
    )


def _range(start: Period | None, end: Period) -> tuple[date | None, date | None]:
    assert start
    if start.has_year or not (start.first and end.last):
        return start.first, end.last
    first = _shifted(start.first, end.last.year - start.first.year)
    return (first if first <= end.last else _shifted(first, -1)), end.last


def _are_neighbours(one: Period, next_one: Period) -> bool:
    if not (one.last and next_one.first):
        return False
    following = one.last + _DAY
    return following == (next_one.first if one.has_year else next_one.first.replace(year=following.year))


def _shifted(day: date, years: int) -> date:
    return day + relativedelta(years=years)


def bind_durations(sentence: Sentence) -> None:
    """As in "more than 30 days overdue", "il y a plus d'un an"."""
    for at in sentence.free(lambda phrase: phrase.meaning.duration):
        target, duration = sentence.targets(at)[0], sentence[at].meaning.duration
        bound = sentence.beside(at, -1, has(Role.ABOVE, Role.AT_LEAST, Role.BEFORE))
        if bound is None or not duration:
            continue
        if column := _column_of_lateness(sentence, at, target):
            last = timezone.localdate() - duration
            target.set(
                f"{column.name}_to", (last if sentence[bound].has(Role.AT_LEAST) else last - _DAY).isoformat()
            )
            sentence.take(at, bound)
            sentence.take(sentence.beside(at, 1, has(Role.AGO)), sentence.beside(bound, -1, has(Role.SINCE)))


def _column_of_lateness(sentence: Sentence, at: int, target: Target) -> Column | None:
    kind = target.kind
    if sentence.says(Role.OVERDUE):
        return first_column(kind, kind.due)
    if sentence.says(Role.EXPIRED) and kind.expiry:
        return kind.columns[kind.expiry]
    if sentence.says(Role.AGO, Role.PAST):
        return find_date_word(sentence, at, target) or first_column(kind, kind.happened)
    return None


def bind_past_dates(sentence: Sentence) -> None:
    """As in "past its end of life", "dont l'échéance est dépassée"."""
    for at in sentence.free(has(Role.PAST)):
        for target in sentence.targets(at):
            kind = target.kind
            is_date_word = partial(date_column, kind=kind)
            words = sentence.gather(at, -1, negation=has(Role.NOT), date=is_date_word)
            word = words.get("date", sentence.beside(at, 1, is_date_word))
            if word is None or not (column := date_column(sentence[word], kind)):
                continue
            if flag := {kind.due: "overdue", kind.expiry: "expired"}.get(column.name):
                target.set(flag, "negation" not in words)
            elif "negation" in words:
                target.set(f"{column.name}_from", timezone.localdate().isoformat())
            else:
                target.set(f"{column.name}_to", (timezone.localdate() - _DAY).isoformat())
            sentence.take(at, word, *words.values())
            take_date_words(sentence, column)
            break
