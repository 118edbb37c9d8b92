"""A column held against another column, a record or the average."""

from assistant.planner.builtin import columns
from assistant.planner.builtin.building import narrowed_to
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import Bound, Col, Cond, Noun, Subject, Term
from assistant.planner.builtin.lexicon import PARTICIPLES
from assistant.planner.builtin.rules.bounds import (
    ADJECTIVES,
    DEGREES,
    INEQUALITIES,
    OF_DATES,
    OPERATORS,
    within,
)
from assistant.planner.builtin.rules.numbers import COMPARISONS, OPPOSITES
from assistant.query import tree
from assistant.query.paths import column_behind
from assistant.register.column_types import NUMBER

_TO_THE_DAY: dict[str, tree.Operator] = {"same_day": "=", "until": "<=", "since": ">="}
_AVERAGES = ("average", "median")


@rule(Col)
def term(match: Match, col: Col) -> Meanings:
    if not col.asks:
        yield Term.of(col.column)


@either_way(Noun, Term)
def through_a_link(match: Match, noun: Noun, term: Term) -> Meanings:
    """The review date of their risk."""
    if noun.list is term.list and isinstance(term.value, tree.Field) and not term.value.via:
        for link in (link for link in noun.list.incoming if link.of in match.context.named):
            yield Costly(Term(link.of, tree.Field(term.value.column, (link.key,)), term.column), 7)


@rule(("day", "how_much"), "between", Term, "to", Term)
def days_between(match: Match, first: Term, last: Term) -> Meanings:
    if first.list is last.list and first != last and first.sort == last.sort == "date":
        yield Term(first.list, tree.Difference(last.value, first.value))


@rule("day", Term)
def days_to_close(match: Match, last: Term) -> Meanings:
    first = last.list.role("event")
    if first and last.column and last.column is last.list.role("closed") and last.sort == "date":
        yield Costly(Term(last.list, tree.Difference(last.value, tree.Field(first.key))), 14)


# Against another column


@rule(Term, (*COMPARISONS, *OF_DATES, "same"), Term)
@rule(tuple(DEGREES), Term, "than", Term)
@rule("same", Term, ("and", "as"), Term)
@rule(Term, (*COMPARISONS, *OF_DATES), "their", Term)
def two_columns(match: Match, left: Term, right: Term) -> Meanings:
    is_a_participle = not match.spans[0].places[1:] and match.typed(0).lower().endswith(PARTICIPLES)
    is_a_state = is_a_participle and match.gap_has("copulas")  # soldées ont dépassé
    if not is_a_state and (match.tag not in OF_DATES or left.sort == "date"):
        yield _compared(left, OPERATORS[match.tag], right)


@rule(Term, "not", (*COMPARISONS, *OF_DATES), Term)
def two_columns_denied(match: Match, left: Term, right: Term) -> Meanings:
    if match.tags[1] not in OF_DATES or left.sort == "date":
        yield _compared(left, OPPOSITES[OPERATORS[match.tags[1]]], right)


@rule(Term, ("above", "reaches"), "not", Term)
def does_not_exceed_another(match: Match, left: Term, right: Term) -> Meanings:
    yield _compared(left, OPPOSITES[OPERATORS[match.tag]], right)


@rule(Term, "above", Term, Bound)
@rule(Term, "above", "their", Term, Bound)
def above_by_so_much(match: Match, left: Term, right: Term, margin: Bound) -> Meanings:
    """Impact exceeds likelihood by at least 3."""
    is_a_margin = match.gap_has("agents", -1) or match.gap_has("of", -1)
    if is_a_margin and left.list is right.list and left != right and left.sort == right.sort == "number":
        yield within(Term(left.list, tree.Difference(left.value, right.value)), margin)


@rule(Term, Bound, ("above", "below"), Term)
@rule(Term, Bound, ("above", "below"), "their", Term)
def so_much_above(match: Match, left: Term, margin: Bound, right: Term) -> Meanings:
    """Residual is at least 10 points below inherent."""
    if left.list is right.list and left != right and left.sort == right.sort == "number":
        higher, lower = (left, right) if match.tag == "above" else (right, left)
        yield within(Term(left.list, tree.Difference(higher.value, lower.value)), margin)


@rule(Term, ("to", "meets"), Term)
def on_the_same_day(match: Match, left: Term, right: Term) -> Meanings:
    """Held on the planned date."""
    is_on = match.context.has_at("on_a_day", match.spans[1].start)
    if is_on and left.sort == "date" and left.column and right.column and columns.looks_ahead(right.column):
        yield Costly(_compared(left, "=", right), -2)


@rule(Term, ("same_day", "until", "since"), Term)
@rule(Term, ("same_day", "until", "since"), "their", Term)
@rule(Term, "and", Term, "same_day")
def up_to_the_same_day(match: Match, left: Term, right: Term) -> Meanings:
    """Resolved the same day they were opened; completed on or before the target date."""
    tag = "same_day" if "same_day" in match.tags else match.tag
    is_a_deadline = tag == "until" and right.column and columns.looks_ahead(right.column)
    is_plain = tag == "same_day" or match.spans[1].places[1:] or is_a_deadline
    if left.sort == "date" and is_plain and not (left.column and columns.looks_ahead(left.column)):
        yield _compared(left, _TO_THE_DAY[tag], right)


@rule(Term, ("not", "by"), Term)
@rule(Term, "who", "not", Term)
def is_its_or_not(match: Match, left: Term, right: Term) -> Meanings:
    """Whose owner is not the risk's owner; owned by the risk's owner."""
    is_through_a_link = isinstance(right.value, tree.Field) and right.value.via
    if is_through_a_link and left.column and right.column and left.column.key == right.column.key:
        yield Costly(_compared(left, "!=" if "not" in match.tags else "=", right), -14)


@rule(Term, (*DEGREES, "above", "below"), Term, "than", Term)
def more_of_it_than(match: Match, verb: Term, left: Term, right: Term) -> Meanings:
    """Granted fewer days than requested."""
    if verb == left:
        yield _compared(left, OPERATORS[match.tag], right)


@rule(Term, "and", Term, ("same", "equals", "differs"))
def are_the_same(match: Match, left: Term, right: Term) -> Meanings:
    yield _compared(left, OPERATORS[match.tags[1]], right)


@rule("same", Col, Noun)
def the_same_as_its(match: Match, col: Col, noun: Noun) -> Meanings:
    """The same owner as their risk."""
    key = col.column.key
    for link in noun.list.incoming:
        if link.of is col.list and key in noun.list.columns:
            yield Cond(col.list, tree.Compare(tree.Field(key), "=", tree.Field(key, (link.key,))))


@rule(INEQUALITIES, Term)
@rule(INEQUALITIES, "their", Term)
def against_a_limit(match: Match, limit: Term) -> Meanings:
    """Over budget, below target: the actual value goes without saying."""
    list_, operator = limit.list, OPERATORS[match.tag]
    if not limit.column or limit != Term.of(limit.column):
        return
    if actual := columns.measured_against(limit.column):
        column = column_behind(list_, actual) if isinstance(actual, tree.Field) else None
        yield Costly(_compared(Term(list_, actual, column), operator, limit), 5)
    if list_.name == "indicators" and limit.column is list_.role("target"):
        test = tree.Compare(tree.Field("value"), operator, tree.Field("target", ("indicator",)))
        yield Costly(Cond.on(match.context.catalog["measurements"].columns["value"], test), 9)


@rule(("above", "below"), Term, Bound)
@rule(("above", "below"), "their", Term, Bound)
def beyond_a_limit_by(match: Match, limit: Term, margin: Bound) -> Meanings:
    """Over budget by more than 500."""
    is_a_margin = match.gap_has("agents", -1) or match.gap_has("of", -1)
    actual = limit.column and limit == Term.of(limit.column) and columns.measured_against(limit.column)
    if actual and is_a_margin and margin.last.unit != "%" and margin.limits[0][0] in (">", ">="):
        ends = (actual, limit.value) if match.tag == "above" else (limit.value, actual)
        yield within(Term(limit.list, tree.Difference(*ends), limit.column), margin)


@rule("overspent")
def overspent(match: Match) -> Meanings:
    for list_ in match.context.lists:
        for budget in columns.numbers_about(list_, "budget"):
            if spent := columns.measured_against(budget):
                yield Costly(Cond(list_, tree.Compare(spent, ">", tree.Field(budget.key))), 3)


def _compared(left: Term, operator: tree.Operator, right: Term) -> Cond | None:
    sides = [each for each in (left.column, right.column) if each and each.type is NUMBER]
    if any(map(columns.is_money, sides)) and any(map(columns.counts_days, sides)):
        return None
    if left.list is not right.list or left.value == right.value or left.sort != right.sort:
        return None
    are_alike = left.column and right.column and left.column.type is right.column.type
    if left.sort == "label" and not (are_alike and operator in ("=", "!=")):
        return None
    return Cond(left.list, tree.Compare(left.value, operator, right.value), left.column)


# Against other records


@rule(Term, ("above", "below"), _AVERAGES)
@rule(("above", "below"), _AVERAGES, Term)
@rule(tuple(DEGREES), Term, "than", _AVERAGES)
def against_the_average(match: Match, term: Term) -> Meanings:
    if term.sort == "number":
        yield _against_the(term, OPERATORS[match.tag], "median" if "median" in match.tags else "average")


@rule(tuple(ADJECTIVES), "average")
def dearer_than_average(match: Match) -> Meanings:
    concept, operator = ADJECTIVES[match.tag]
    for list_ in match.context.lists:
        for column in columns.numbers_about(list_, concept):
            yield _against_the(Term.of(column), operator, "average")


@rule(tuple(DEGREES), Term, "than", Subject)
@rule(Term, tuple(DEGREES), "than", Subject)
@rule(Term, (*COMPARISONS, *OF_DATES), Subject)
def against_a_record(match: Match, term: Term, other: Subject) -> Meanings:
    """A higher level than RISK-10; due before AP-3."""
    if other.list is not term.list or term.sort != ("date" if match.tag in OF_DATES else "number"):
        return
    match other.where:
        case tree.Among("reference", (_,)) if other.is_plain():
            yield _against_the(term, OPERATORS[match.tag], "max", other.where)
        case _ if other.rank and other.is_singular and (best := narrowed_to(match.context, other)):
            yield _against_the(term, OPERATORS[match.tag], "max", best.where)


def _against_the(
    term: Term, operator: tree.Operator, function: tree.Function, where: tree.Condition | None = None
) -> Cond:
    overall = tree.Overall(tree.Aggregate(function, term.value, where))
    return Cond(term.list, tree.Compare(term.value, operator, overall), term.column)
