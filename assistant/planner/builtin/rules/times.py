"""The time of history that a question is about: a day on which things stood, or a stretch of changes."""

from dataclasses import replace
from datetime import date

from dateutil.relativedelta import relativedelta

from assistant.planner.builtin import timing
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import Change, Col, Cond, Duration, Key, Part, Period, Time, Unit, When
from assistant.query import tree
from assistant.register.column_types import DATE

_NO_HISTORY = 16
"""With nothing recorded, a list's own dates come first. History is still read, to say when it begins."""
_STATES = ("open", "overdue", "alive")
_ENDS: dict[str, Unit] = {"month_end": "month", "quarter_end": "quarter", "year_end": "year"}


def _last_day(match: Match, period: Period) -> date | None:
    """Today, for a period that has yet to end."""
    today = match.context.today
    first, last = timing.days_of(When.between(period.first, period.last, period.has_year), today)
    return min(last, today) if first and last and first <= today else last if first else None


def _on(day: date | None, period: Period, is_said: bool = False) -> Time | None:
    return Time(day, day, period.has_year, is_a_state=True, is_said=is_said) if day else None


@rule("as_of", Period)
@rule(Period, "copy")
@rule("copy", Period)
def as_of(match: Match, period: Period) -> Meanings:
    day = _last_day(match, period)
    if day != match.context.today or period.first != period.last:
        yield Costly(_on(day, period, is_said=True), -6)


@rule(Period, ("month_end", "quarter_end"))
@rule(("month_end", "quarter_end"), Period)
def at_its_end(match: Match, period: Period) -> Meanings:
    """At March month end."""
    longest = 31 if match.tag == "month_end" else 92
    if period.first and period.last and (period.last - period.first).days < longest:
        yield Costly(_on(_last_day(match, period), period, is_said=True), -8)


@rule("standing")
def standing(match: Match) -> Meanings:
    if timing.is_timed(match.context):
        yield from (Part(list_, marks=frozenset([match.tag])) for list_ in match.context.lists)


@rule(Period)
def on_a_day(match: Match, period: Period) -> Meanings:
    """On 31 March, at the end of Q1; "in March", of a question in the past tense, is at its end."""
    context, day = match.context, _last_day(match, period)
    if not (day and period.first and period.last) or (day >= context.today and period.has_year):
        return
    is_at = any(context.has_at("at_a_day", match.start - back) for back in (1, 2))
    is_of_a_state = context.says("past") and timing.says(context, *_STATES)
    if period.is_edge or (period.first == period.last and is_at):
        yield Costly(_on(day, period, is_said=True), 2)
    elif period.first == period.last:
        is_a_state = is_of_a_state or _follows_a_state(match) or _follows(match, *_STATES)
        is_likely = timing.is_a_month_end(day) or timing.says(context, *_STATES)
        is_of_an_event = _follows(match, "finished", "done")
        yield Costly(
            _on(day, period, is_said=is_a_state),
            4 if is_a_state else 9 if is_likely and not is_of_an_event else 13,
        )
    elif context.says("past") and period.first.day == 1 and period.first.month == period.last.month:
        yield Costly(
            _on(day, period, is_of_a_state) if period.first.year == period.last.year else None,
            8 if is_of_a_state else 16,
        )


def _follows(match: Match, *tags: str) -> bool:
    """The last word before it that carries meaning is one of these."""
    context = match.context
    said = [at for at in range(match.start) if context.words[at] not in context.lexicon.small]
    return bool(said) and not context.tags[said[-1]].isdisjoint(tags)


def _follows_a_state(match: Match) -> bool:
    """Were critical on 3 March, and not "were there" or "were reported"."""
    context = match.context
    verbs = [at for at in range(match.start) if context.has_at("past", at)]
    since = range(verbs[-1] + 1, match.start) if verbs else ()
    nouns = {at for noun in context.nouns for at in noun}
    said = [at for at in since if context.words[at] not in context.lexicon.small and at not in nouns]
    is_an_event = any(
        context.lexicon.relates(context.words[at]) or context.tags[at] & {"finished", "done"}
        for at in said[-1:]
    )
    return bool(said) and not is_an_event and not any(at in nouns for at in since)


@rule(Duration, "ago")
@rule("ago", Duration)
def so_long_ago(match: Match, duration: Duration) -> Meanings:
    """Were open a year ago."""
    context = match.context
    is_an_age = any("since" in context.tags[span.start] for span in match.spans) or "old" in context.words
    if context.says("past") and not is_an_age and not context.tags[match.start - 1] & {"than", "at_least"}:
        day = context.today - duration.length
        yield Costly(Time(day, day, is_a_state=True), 12)


@rule("until", Period)
def by_a_day(match: Match, period: Period) -> Meanings:
    """Closed by the end of March."""
    if (
        "by" in match.context.tags[match.start]
        and (day := _last_day(match, period))
        and day < match.context.today
    ):
        yield Costly(_on(day, period), 8)


@rule(When)
def stretch(match: Match, when: When) -> Meanings:
    time = timing.stretch(when, match.context.today)
    is_of_a_change = timing.says(match.context, *timing.CHANGING, "slipped_weakly", "changed_weakly")
    yield Costly(time, 2 if is_of_a_change else 13 if time.first and time.first == time.last else 6)


@rule(Period, "to", Period)
@rule(Period, Period)
def from_one_to_another(match: Match, first: Period, last: Period) -> Meanings:
    """January to June 2025, Jan-Jun."""
    context, joint = match.context, match.spans[1].start
    is_dashed = context.text[: context.tokens[joint].start].rstrip().endswith("-")
    if first.first and last.last and ("and" not in context.tags[joint] if match.tags else is_dashed):
        start = (
            first.first
            if first.has_year
            else first.first.replace(year=last.last.year, day=min(first.first.day, 28))
        )
        if start < last.last:
            yield Costly(When.between(start, last.last, last.has_year), 1)


@rule(("since", "during", "above", "at_least", "by"), Duration)
@rule(("since", "by"), ("above", "at_least"), Duration)
@rule(("since", "by"), Duration, "or_more")
def for_so_long(match: Match, duration: Duration) -> Meanings:
    """Unchanged for six months."""
    today = match.context.today
    yield Costly(Time(today - duration.length, today, is_a_length=True), 4)


@rule(Period)
def in_so_long(match: Match, period: Period) -> Meanings:
    """Not changed in six months, which are not the coming ones."""
    context = match.context
    if (
        period.first == context.today
        and period.last
        and period.last > period.first
        and context.has_at("in_", match.start)
    ):
        length = relativedelta(period.last, period.first)
        yield Costly(Time(context.today - length, context.today, is_a_length=True), 4)


@rule(Time)
def of_the_question(match: Match, time: Time) -> Meanings:
    context = match.context
    for list_ in context.lists:
        is_plain = (
            timing.has_history(context, list_) or time.is_said or timing.says(context, *timing.CHANGING)
        )
        is_plain = is_plain or (_follows(match, "finished", "done") and not list_.role("closed"))
        placed = replace(time, start=match.start, end=match.end)
        # In "incidents in March that were reopened", it is when they took place.
        is_the_nouns = list_.role("event") and not time.is_a_state and _precedes_every_change(match)
        yield Costly(Part(list_, time=placed), (0 if is_plain else _NO_HISTORY) + 12 * bool(is_the_nouns))


def _precedes_every_change(match: Match) -> bool:
    changes = timing.places_of(match.context, *timing.CHANGING)
    return bool(changes) and changes[0] >= match.end and match.context.follows_a_noun(match.start)


@rule(Change, Time)
def of_one_change(match: Match, change: Change, time: Time) -> Meanings:
    """Added in February and closed in May."""
    if not (
        time.is_a_state
        or time.is_a_length
        or change.changed.first
        or change.needs_a_column
        or change.needs_a_value
    ):
        yield Costly(Cond(change.list, timing.during(change.changed, time, match.context.today)), 3)


@rule(Cond, Time)
def of_one_condition(match: Match, cond: Cond, time: Time) -> Meanings:
    """Open on 31 March and closed now; closed in May, of two things that are each said to be at some time."""
    context = match.context
    if not timing.has_history(context, cond.list) or tree.reads_history(cond.condition) or time.is_a_length:
        return
    if not time.is_a_state:
        changed = timing.as_a_change(context, cond.list, cond.condition)
        yield Costly(changed and Cond(cond.list, timing.during(changed, time, context.today)), 3)
    elif timing.is_also_of_now(context, match.end) or timing.says(context, *timing.CHANGING):
        then = tree.Query(cond.list.name, cond.condition, as_of=tree.Constant(str(time.last)))
        yield Costly(Cond(cond.list, tree.Within(then)), 3)


@either_way("then", Cond)
def afterwards(match: Match, cond: Cond) -> Meanings:
    """Closed and later reopened: to be reopened is to have been closed before."""
    if isinstance(cond.condition, tree.Changed) and cond.condition.how in ("reopened", "removed"):
        yield cond


@rule(Col, ("more", "less"), "than", Time)
@rule(("more", "less"), Col, "than", Time)
@rule(Col, ("above", "below", "differs"), Time)
def than_it_was(match: Match, col: Col, time: Time) -> Meanings:
    """A higher score than on 31 January."""
    column, operators = col.column, {"more": ">", "above": ">", "less": "<", "below": "<", "differs": "!="}
    is_a_month = time.first and time.last and (time.last - time.first).days < 31
    is_than = match.tag not in ("above", "below") or "than" in match.context.tags[match.spans[1].end - 1]
    if is_a_month and is_than and column.type is not DATE and timing.has_history(match.context, col.list):
        was = tree.Was(column.key, tree.Constant(str(time.last)))
        yield Costly(Cond(col.list, tree.Compare(tree.Field(column.key), operators[match.tag], was)), -6)  # type: ignore[arg-type]


@rule(tuple(_ENDS))
@rule(("each", "by"), tuple(_ENDS))
def at_each_end(match: Match) -> Meanings:
    for list_ in match.context.lists:
        key = Key(list_, None, _ENDS[match.tags[-1]])
        yield Costly(Part(list_, each=(key,), marks=frozenset(["at_ends"])), -4)


@rule(("over_time", "how"))
def over_time(match: Match) -> Meanings:
    for list_ in match.context.lists:
        cost = 0 if timing.has_history(match.context, list_) else _NO_HISTORY
        yield Costly(Part(list_, marks=frozenset([match.tag])), cost)
