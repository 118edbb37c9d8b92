"""Each number and date of the question is in the plan, the right way round, and the plan has no other."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from assistant.planner.builtin.items import Duration, Num, Period
from assistant.planner.model.quotes.bounds import COMPLEMENTS, is_denied, operator_of
from assistant.planner.model.quotes.claims import Quoting
from assistant.planner.model.quotes.faults import Demand, added
from assistant.planner.model.quotes.names import BOUNDS
from assistant.planner.model.quotes.wording import Figure, Phrase
from assistant.query import tree

_DAY = timedelta(days=1)
_SCALES = {"thousand": 1e3, "million": 1e6}
_NEED_NO_WORD = {0, 1, 100}
"""None, any, and all of a percentage."""
_ARTICLES = ("one", "ones", "un", "une", "uns", "unes")
_MONTHS_THAT_ARE_WORDS = ("may", "mar", "sept")

Cut = tuple[date, bool]
"""A bound on dates: the first day of its later side, and whether that is the side kept."""


def demands(plan: Quoting) -> Iterator[Demand]:
    for phrase in plan.wording.figures:
        is_met = _is_in_the_plan(plan, phrase)
        if is_met or _needs_a_use(plan, phrase):
            yield Demand(phrase.places, is_met)


def check_none_is_invented(plan: Quoting) -> None:
    today = plan.wording.context.today
    said = [phrase for phrase in plan.wording.figures if not phrase.places <= plan.remarks]
    numbers = _NEED_NO_WORD | {number for phrase in said for number in _numbers_meant(plan, phrase)}
    numbers |= {2} if plan.wording.tagged({"several", "both"}) else set()
    numbers |= {number for node in plan.inherited for number in _numbers_in(node)}
    days = {today, *(day for phrase in said for day in _days_meant(phrase.meaning, today))}
    for claim in plan.claims:
        day = _day_of(claim.node, today)
        is_a_rank = isinstance(claim.written, tree.Constant) and isinstance(claim.written.value, str)
        if claim.node in plan.inherited:
            continue
        if day and not any(abs(day - each) <= _DAY for each in days):
            raise added(day.isoformat())
        if not is_a_rank and (invented := set(_numbers_in(claim.node)) - numbers):
            raise added(f"{min(invented):g}")


def _needs_a_use(plan: Quoting, phrase: Phrase[Figure]) -> bool:
    wording, today = plan.wording, plan.wording.context.today
    text = " ".join(wording.words[phrase.start : phrase.end])
    if text in _ARTICLES:
        return bool(wording.tags({phrase.start - 1}) & {"only", "equals", *BOUNDS})
    return text not in _MONTHS_THAT_ARE_WORDS and phrase.meaning != Period(today, today)


def _is_in_the_plan(plan: Quoting, phrase: Phrase[Figure]) -> bool:
    figure, today = phrase.meaning, plan.wording.context.today
    numbers = {number for claim in plan.claims for number in _numbers_in(claim.node)}
    if numbers & _numbers_meant(plan, phrase):
        return True
    if isinstance(figure, Period):
        return any(_has_period(plan, phrase, period) for period in _in_any_year(figure))
    days = filter(None, (_day_of(claim.node, today) for claim in plan.claims))
    return any(abs(day - meant) <= _DAY for day in days for meant in _days_meant(figure, today))


def _has_period(plan: Quoting, phrase: Phrase[Figure], period: Period) -> bool:
    """It has each bound that the words set."""
    wording, today = plan.wording, plan.wording.context.today
    opening, closing = period.first, period.last and period.last + _DAY
    before = wording.previous_word(phrase.start)
    tags = wording.tags(set(range(0 if before is None else before, phrase.start)))
    by_tag = {
        "before": (opening, False),
        "after": (closing, True),
        "since": (opening, True),
        "until": (closing, False),
        "between": (opening, True),
        "to": (closing, False),
    }
    sides = [side for tag, side in by_tag.items() if tag in tags]
    is_open_ended = bool(tags & {"before", "after"} or (sides and not _may_be_glue(plan, phrase)))

    cuts = _cuts(plan)
    if is_denied(plan, phrase.start):
        cuts = {(day, not is_later) for day, is_later in cuts} | (set() if sides else cuts)
    slack = _DAY if period.is_edge or today in (period.first, period.last) else timedelta()

    def has(day: date | None, is_later: bool) -> bool:
        return day is None or any(abs(day - cut) <= slack and side == is_later for cut, side in cuts)

    if any(has(*side) for side in sides):
        return True
    if is_open_ended:
        return False
    deadlines = {list_.role(role) for list_ in plan.lists for role in ("due", "expiry")}
    can_be_later = period.last != today or not deadlines.isdisjoint(plan.columns)  # No event is after today.
    has_both = has(opening, True) and (has(closing, False) or not can_be_later)
    return has_both or _has_whole_part(plan, period)


def _may_be_glue(plan: Quoting, phrase: Phrase[Figure]) -> bool:
    """As "from" is in "incidents from 2026", or "and" between two years."""
    return phrase.start - 1 in plan.wording.glue or "and" in plan.wording.tags({phrase.start - 1})


def _cuts(plan: Quoting) -> set[Cut]:
    today, found = plan.wording.context.today, set()
    if any(claim.node.state in ("overdue", "expired") for claim in plan.of_type(tree.Is)):
        found.add((today, False))
    for claim in plan.of_type(tree.Compare):
        if day := _day_of(claim.node.right, today):
            by_operator = {
                ">": {(day + _DAY, True)},
                ">=": {(day, True)},
                "<": {(day, False)},
                "<=": {(day + _DAY, False)},
                "=": {(day, True), (day + _DAY, False)},
            }
            operator = operator_of(claim)
            found |= by_operator.get(operator) or by_operator[COMPLEMENTS[operator]]
    return found


def _has_whole_part(plan: Quoting, period: Period) -> bool:
    if not (period.first and period.last):
        return False
    first, months = period.first, round((period.last - period.first).days / 30.4)
    names = {1: f"{first:%Y-%m}", 3: f"{first.year}-Q{(first.month + 2) // 3}", 12: str(first.year)}
    compares = (claim.node for claim in plan.of_type(tree.Compare) if claim.node.operator in ("=", "!="))
    return any(compare.right == tree.Constant(names.get(months, "")) for compare in compares)


def _in_any_year(period: Period) -> Iterator[Period]:
    for years in (0,) if period.has_year else (0, -1, 1):
        first, last = (day and day + relativedelta(years=years) for day in (period.first, period.last))
        yield Period(first, last, is_edge=period.is_edge)


def _numbers_meant(plan: Quoting, phrase: Phrase[Figure]) -> set[float]:
    figure, today = phrase.meaning, plan.wording.context.today
    if isinstance(figure, Num):
        scales = [scale for tag, scale in _SCALES.items() if tag in plan.wording.tags({phrase.end})]
        # A column may be in thousands.
        return {figure.value * scale / unit for scale in scales for unit in (1, 1e3)} or {figure.value}
    if isinstance(figure, Duration):
        length = figure.length
        usual = length.days + 30 * length.months + 365 * length.years
        exact = (abs(day - today).days for day in _days_meant(figure, today))
        return {
            float(each) for each in (usual, *exact, 12 * length.years + length.months, length.years) if each
        }
    if figure.first and figure.last and today in (figure.first, figure.last):
        return {float((figure.last - figure.first).days)} - {0.0}
    return set()


def _days_meant(figure: Figure, today: date) -> list[date]:
    if isinstance(figure, Duration):
        return [today + figure.length, today - figure.length]
    periods = _in_any_year(figure) if isinstance(figure, Period) else ()
    return [day for period in periods for day in (period.first, period.last) if day]


def _numbers_in(node: tree.Node) -> Iterator[float]:
    if isinstance(node, tree.Query) and node.limit:
        yield node.limit
    elif isinstance(node, tree.Constant) and not isinstance(node.value, str):
        yield node.value


def _day_of(node: tree.Node, today: date) -> date | None:
    if isinstance(node, tree.Today):
        return today + relativedelta(months=node.months, days=node.days)
    if isinstance(node, tree.Constant) and isinstance(node.value, str) and "-" in node.value:
        with suppress(ValueError):
            day = date.fromisoformat(node.value)
            return min(day, date.max - 2 * _DAY)
    return None
