"""Periods against a date column: "due before June", "expired more than a year ago"."""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from assistant.planner.builtin.meaning import Period, Phrase, Role
from assistant.planner.builtin.sentence import Sentence, Target, Unbindable, has
from assistant.register.kinds import Column, Kind, Type

_DAY = timedelta(days=1)
_SIDES = (Role.BEFORE, Role.AFTER, Role.SINCE, Role.UNTIL, Role.BETWEEN)


def date_column(phrase: Phrase, kind: Kind) -> Column | None:
    """The date that a phrase names, or points to with a verb: "due", "expires", "held"."""
    if column := phrase.column_in(kind, Type.DATE):
        return column
    pointed = {
        Role.PLANNED: ["planned_date", kind.due],
        Role.HAPPENED: [kind.happened],
        Role.DUE: [kind.due, kind.expiry, "planned_date", "end_date"],
        Role.ENDS: [kind.expiry, "end_date", kind.due],
        Role.EXPIRED: [kind.expiry],
    }
    if phrase.has(Role.PLANNED) and "planned_date" not in kind.columns and phrase.values_in(kind):
        return None  # "planned" is this kind's status
    names = (name for role, names in pointed.items() if phrase.has(role) for name in names)
    return next((kind.columns[name] for name in names if name in kind.columns), None)


def find_date_word(sentence: Sentence, at: int, target: Target) -> Column | None:
    """The column of the nearest date word about `target`. It is taken, with any that repeat it."""
    kind = target.kind
    words = [w for w in sentence.free(lambda p: date_column(p, kind)) if target in sentence.targets(w)]
    # A state that is not said right beside the date is a condition of its own.
    words = [w for w in words if not _is_state(sentence[w], kind) or _is_joined(sentence, w, at, target)]
    if not words:
        return None
    column = date_column(sentence[min(words, key=lambda word: abs(word - at))], kind)
    words = [word for word in words if date_column(sentence[word], kind) is column]
    sentence.echo(
        *(
            w
            for w in words
            if sentence[w].has(Role.ENDS) or not (kind.expiry and sentence[w].has(Role.EXPIRED))
        )
    )
    return column


def _is_state(phrase: Phrase, kind: Kind) -> bool:
    statuses = phrase.values_in(kind).get(kind.columns["status"], []) if kind.finished else []
    if any(kind.happened == f"{status}_date" for status in statuses):
        return False  # a review that was "held" may be closed by now
    return bool(phrase.values_in(kind)) or (
        phrase.has(Role.EXPIRED, Role.FINISHED) and not phrase.has(Role.ENDS)
    )


def _is_joined(sentence: Sentence, word: int, at: int, target: Target) -> bool:
    between = range(min(word, at) + 1, max(word, at))
    if sentence.says(Role.WHEN):
        return True
    return all(
        sentence[each].is_soft
        or sentence[each].has(*_SIDES)
        or date_column(sentence[each], target.kind)
        or each in sentence.taken - {target.at}
        for each in between
    )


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
    is_a_date = sentence.beside(at, -1, has(Role.DUE, Role.ENDS, Role.HAPPENED, Role.FINISHED, *_SIDES))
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
    return kind.columns.get(kind.happened or "") or (
        kind.columns.get(kind.due or "") if not period.last else None
    )


def _says_status(sentence: Sentence, kind: Kind, status: str) -> bool:
    return any([status] in phrase.values_in(kind).values() for phrase in sentence.phrases)


def _bind_period(sentence: Sentence, at: int, target: Target, column: Column) -> None:
    words = sentence.gather(at, -1, side=_is_side, negation=has(Role.NOT))
    said = sentence[words["side"]] if "side" in words else None
    if "negation" in words:
        raise Unbindable
    looks_back = column.name == target.kind.happened or bool(said and said.has(Role.SINCE))
    period = _dated(sentence[at].meaning.period, looks_back or sentence.says(Role.EXPIRED, Role.OVERDUE))
    joint = at + 1 if sentence.next_to(at, 1, has(Role.AND, Role.OR, Role.UNTIL)) else None
    second = joint and sentence.beside(joint, 1, lambda phrase: phrase.meaning.period)
    opens_range = sentence.beside(at, -1, has(Role.BETWEEN, Role.SINCE))

    first, last = period.first, period.last
    if second and joint:
        until = _dated(sentence[second].meaning.period, looks_back)
        first, last = _range(sentence[at].meaning.period, until)
        is_a_range = opens_range is not None or sentence[joint].has(Role.UNTIL)
        if not is_a_range and (said or not _are_neighbours(period, until)):
            raise Unbindable  # "in 2026 and 2028" leaves 2027 out
        sentence.take(joint, second, opens_range)
    elif sentence.open_end(at):
        first, last = (first, None) if sentence[at + 1].has(Role.OR_MORE) else (None, last)
        sentence.take(at + 1)
    elif said and said.has(Role.BEFORE) and first:
        last = first if period.is_edge and (first + _DAY).day == 1 else first - _DAY
        first = None
    elif said and said.has(Role.AFTER) and last:
        first = last + _DAY
        last = None
    elif said and said.has(Role.SINCE) and not (said.is_soft and first != last):
        last = None  # but "from 2025" alone is in 2025
    elif said and said.has(Role.UNTIL):
        first = None
    elif period.is_edge:
        raise Unbindable
    sentence.take(at, *words.values())
    for suffix, day in (("from", first), ("to", last)):
        if day:
            target.set(f"{column.name}_{suffix}", day.isoformat())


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
        if sentence.says(Role.OVERDUE):
            column = target.kind.columns.get(target.kind.due or "")
        elif sentence.says(Role.EXPIRED) and target.kind.expiry:
            column = target.kind.columns[target.kind.expiry]
        elif sentence.says(Role.AGO, Role.PAST):
            column = find_date_word(sentence, at, target) or target.kind.columns.get(
                target.kind.happened or ""
            )
        else:
            continue
        if column:
            last = (
                timezone.localdate()
                - duration
                - (timedelta() if sentence[bound].has(Role.AT_LEAST) else _DAY)
            )
            target.set(f"{column.name}_to", last.isoformat())
            sentence.take(
                at, bound, sentence.beside(at, 1, has(Role.AGO)), sentence.beside(bound, -1, has(Role.SINCE))
            )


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


def take_date_words(sentence: Sentence, column: Column) -> None:
    """Once a column is bound, other words for it add nothing: "overdue for review"."""
    kind = column.kind
    sentence.echo(*sentence.free(lambda p: date_column(p, kind) is column and not _is_state(p, kind)))
