"""A column held against a number, a ranked value, another column, a record or the average."""

from assistant.planner.builtin import columns
from assistant.planner.builtin.building import narrowed_to
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import Bound, Col, Cond, Noun, Num, Subject, Term, Val
from assistant.planner.builtin.lexicon import PARTICIPLES
from assistant.planner.builtin.rules.numbers import COMPARISONS, EXTREMES, OPEN_ENDED, OPPOSITES
from assistant.query import tree
from assistant.query.paths import column_behind
from assistant.register.column_types import NUMBER
from assistant.register.lists import Column

_OF_DATES: dict[str, tree.Operator] = {"after": ">", "before": "<"}
_TO_THE_DAY: dict[str, tree.Operator] = {"same_day": "=", "until": "<=", "since": ">="}
_DEGREES: dict[str, tree.Operator] = {"more": ">", "less": "<"}
_OPERATORS: dict[str, tree.Operator] = {**COMPARISONS, **OPEN_ENDED, **_OF_DATES, **_DEGREES, "same": "="}
_INEQUALITIES = ("above", "below", "at_least", "at_most")
_AVERAGES = ("average", "median")
_ADJECTIVES: dict[str, tuple[str, tree.Operator]] = {
    "dearer": ("cost", ">"),
    "cheaper": ("cost", "<"),
    "older": ("age", ">"),
    "younger": ("age", "<"),
    "heavier": ("weight", ">"),
    "lighter": ("weight", "<"),
}
_UNITS = ({"minute": 1, "hour": 60, "day": 1440}, {"month": 1, "year": 12})
"""Those that convert exactly."""
_TOO_LARGE_FOR_THOUSANDS = 10_000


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


# Against a number


@rule(Term, Bound)
@rule(Term, "either", Bound)
def bounded(match: Match, term: Term, bound: Bound) -> Meanings:
    is_of_a_limit = match.context.has_operator("misses") or (
        term.column and columns.is_about(term.column, "limit")
    )
    if not (is_of_a_limit and match.gap_has("agents")):  # short of its target by more than 5
        yield within(term, bound)


@rule(Term, Bound, "or", Bound)
def bounded_either_way(match: Match, term: Term, first: Bound, second: Bound) -> Meanings:
    """Below 5 or above 12; of 5 or 12."""
    one, other = within(term, first), within(term, second)
    if one and other and (first.limits[0][0] == "=") == (second.limits[0][0] == "="):
        yield Cond(term.list, tree.any_of(one.condition, other.condition), term.column)


@rule(Term, "not", Bound)
def out_of_a_range(match: Match, term: Term, bound: Bound) -> Meanings:
    if bound.limits[1:]:
        sides = (Bound.of(OPPOSITES[operator], num) for operator, num in bound.limits)
        yield from bounded_either_way(match, term, *sides)
    elif bound.limits[0][0] == "=" and not match.begins_with("determiners", 1):
        yield Costly(within(term, Bound.of("!=", bound.last)), 2)


@rule(tuple(EXTREMES), Term, Num)
def bounded_by_an_extreme(match: Match, term: Term, num: Num) -> Meanings:
    """A minimum score of 12."""
    if match.gap_is_only("of", -1):
        yield Costly(within(term, Bound.of(EXTREMES[match.tag], num)), -2)


@rule(Term, Bound, tuple(unit for family in _UNITS for unit in family))
def bounded_in_a_unit(match: Match, term: Term, bound: Bound) -> Meanings:
    """Over two hours, of a column in minutes."""
    unit = term.column and columns.time_unit(term.column)
    for sizes in (each for each in _UNITS if unit in each and match.tag in each and not bound.has_a_unit):
        limits = ((op, Num(num.value * sizes[match.tag] / sizes[str(unit)])) for op, num in bound.limits)
        yield within(term, Bound(tuple(limits)))


@rule(Bound, ("minute", "hour"), Term)
def so_long_of(match: Match, bound: Bound, term: Term) -> Meanings:
    """Over an hour of delay."""
    if match.gap_is_only("in_quantities", -1):
        yield from bounded_in_a_unit(match, term, bound)


@rule(Bound, ("minute", "hour"))
def lasting_so_long(match: Match, bound: Bound) -> Meanings:
    """Outages over four hours, where one column holds how long they were."""
    for column in filter(None, map(columns.duration_of, match.context.lists)):
        yield from (Costly(each, 9) for each in bounded_in_a_unit(match, Term.of(column), bound))


@rule(Term, ("or", "and"), Term, Bound)
@rule(Term, "and", Term, "both", Bound)
def two_bounded(match: Match, first: Term, second: Term, bound: Bound) -> Meanings:
    """Likelihood or impact above 3."""
    one, other = within(first, bound), within(second, bound)
    if one and other and one.list is other.list and one != other:
        joint = tree.AnyOf if match.tag == "or" else tree.All
        yield Costly(Cond(one.list, joint((one.condition, other.condition))), 8)


@rule("neither", Term, "nor", Term, Bound)
def neither_bounded(match: Match, first: Term, second: Term, bound: Bound) -> Meanings:
    one, other = within(first, bound), within(second, bound)
    if one and other and one.list is other.list and one != other:
        yield Costly(Cond(one.list, tree.Not(tree.AnyOf((one.condition, other.condition)))), -4)


@rule(Bound, Term)
def bounded_before(match: Match, bound: Bound, term: Term) -> Meanings:
    is_an_article = len(match.spans[0].places) == 1 and match.begins_with("indefinite")
    if match.gap_is_only("in_quantities") and not is_an_article:
        # "5 highest scores" and "top 10 by cost" test nothing.
        is_bare = bound.limits[0][0] == "=" and not bound.has_a_unit
        yield Costly(within(term, bound), 7 if is_bare else 1)


@rule(Bound, "to", Term)
def so_many_days_to(match: Match, bound: Bound, term: Term) -> Meanings:
    """Over 90 days to answer, of `Response Time (days)`."""
    if bound.last.unit == "days" and term.column:
        yield Costly(within(term, bound), 2)


@rule(tuple(COMPARISONS), Term, Num)
@rule(tuple(_DEGREES), Term, "than", Num)
@rule(Num, Term, tuple(OPEN_ENDED), turned=True)
def bounded_around(match: Match, term: Term, num: Num) -> Meanings:
    """Above level 12; a greater weight than 10; 4 days or more."""
    if match.gap_is_only("of", -1):
        yield within(term, Bound.of(_OPERATORS[match.tag], num))


@rule(tuple(_ADJECTIVES), Num)
def bounded_by_an_adjective(match: Match, num: Num) -> Meanings:
    """Dearer than 500, where a column holds a cost."""
    concept, operator = _ADJECTIVES[match.tag]
    for list_ in match.context.lists:
        for column in columns.numbers_about(list_, concept):
            yield within(Term.of(column), Bound.of(operator, num))


@rule(Bound, ("done", "finished"))
def so_far_done(match: Match, bound: Bound) -> Meanings:
    for list_ in match.context.lists if bound.last.unit == "%" else ():
        yield from (within(Term.of(column), bound) for column in columns.numbers_about(list_, "progress"))


@rule(Bound)
def bounded_by_rank(match: Match, bound: Bound) -> Meanings:
    """Risks above 15."""
    context, num = match.context, bound.last
    is_last = match.end == len(context.words) or context.tags[match.end]
    is_plain = bound.limits[0][0] != "=" and num.unit in ("", "%") and not num.is_scaled
    for list_ in context.lists if is_plain and is_last else ():
        column = list_.role("rank")
        if column and (column.key == "value" or not num.unit):
            yield Costly(within(Term.of(column), bound), 20)


@rule(Bound)
def bounded_by_unit(match: Match, bound: Bound) -> Meanings:
    """Over £100k needs no column, where one alone holds money."""
    num = bound.last
    if num.unit == "%" and match.context.tags[match.start - 1] & {"highest", "lowest", "worst", "best"}:
        return  # the top 10%
    if (
        num.unit == "%"
        and match.context.has_at("of", match.end)
        and "their" in match.context.tags[match.end + 1]
    ):
        return  # 75% of their budget
    for list_ in match.context.lists if num.unit in ("%", "money") or num.is_scaled else ():
        for column in list_.columns_of(NUMBER):
            if column.unit == "%" if num.unit == "%" else columns.is_money(column):
                yield Costly(within(Term.of(column), bound), 9)


def within(term: Term, bound: Bound) -> Cond | None:
    if term.sort != "number" or not all(_is_in(term, num.unit) for _operator, num in bound.limits):
        return None
    tests = tuple(
        tree.Compare(term.value, operator, tree.Constant(_in_its_unit(term.column, num)))
        for operator, num in bound.limits
    )
    return Cond(term.list, tree.All(tests) if tests[1:] else tests[0], term.column)


def _is_in(term: Term, unit: str) -> bool:
    if not unit or not term.column:
        return unit in ("", "days")
    if unit == "%":
        return term.column.unit == "%" or not (term.column.unit or columns.is_money(term.column))
    return columns.is_money(term.column) if unit == "money" else columns.counts_days(term.column)


def _in_its_unit(column: Column | None, num: Num) -> float:
    is_in_full = num.is_scaled or num.unit or num.value >= _TOO_LARGE_FOR_THOUSANDS
    return num.value / columns.magnitude(column) if column and is_in_full else num.value


@rule(Val, tuple(OPEN_ENDED))
@rule(_INEQUALITIES, Val)
def by_rank(match: Match, val: Val) -> Meanings:
    """High or above. Of numbered values, "above" could mean either way."""
    is_unclear = any(map(str.isdigit, val.values[0])) and match.tag not in OPEN_ENDED
    if val.column.is_ranked and len(val.values) == 1 and not is_unclear:
        test = tree.Compare(tree.Field(val.column.key), _OPERATORS[match.tag], tree.Constant(val.values[0]))
        yield Costly(Cond.on(val.column, test), val.doubt or 0)


# Against another column


@rule(Term, (*COMPARISONS, *_OF_DATES, "same"), Term)
@rule(tuple(_DEGREES), Term, "than", Term)
@rule("same", Term, ("and", "as"), Term)
@rule(Term, (*COMPARISONS, *_OF_DATES), "their", Term)
def two_columns(match: Match, left: Term, right: Term) -> Meanings:
    is_a_participle = not match.spans[0].places[1:] and match.typed(0).lower().endswith(PARTICIPLES)
    is_a_state = is_a_participle and match.gap_has("copulas")  # soldées ont dépassé
    if not is_a_state and (match.tag not in _OF_DATES or left.sort == "date"):
        yield _compared(left, _OPERATORS[match.tag], right)


@rule(Term, "not", (*COMPARISONS, *_OF_DATES), Term)
def two_columns_denied(match: Match, left: Term, right: Term) -> Meanings:
    if match.tags[1] not in _OF_DATES or left.sort == "date":
        yield _compared(left, OPPOSITES[_OPERATORS[match.tags[1]]], right)


@rule(Term, ("above", "reaches"), "not", Term)
def does_not_exceed_another(match: Match, left: Term, right: Term) -> Meanings:
    yield _compared(left, "<=" if match.tag == "above" else "<", right)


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


@rule(Term, (*_DEGREES, "above", "below"), Term, "than", Term)
def more_of_it_than(match: Match, verb: Term, left: Term, right: Term) -> Meanings:
    """Granted fewer days than requested."""
    if verb == left:
        yield _compared(left, _OPERATORS[match.tag], right)


@rule(Term, "and", Term, ("same", "equals", "differs"))
def are_the_same(match: Match, left: Term, right: Term) -> Meanings:
    yield _compared(left, _OPERATORS[match.tags[1]], right)


@rule("same", Col, Noun)
def the_same_as_its(match: Match, col: Col, noun: Noun) -> Meanings:
    """The same owner as their risk."""
    key = col.column.key
    for link in noun.list.incoming:
        if link.of is col.list and key in noun.list.columns:
            yield Cond(col.list, tree.Compare(tree.Field(key), "=", tree.Field(key, (link.key,))))


@rule(_INEQUALITIES, Term)
@rule(_INEQUALITIES, "their", Term)
def against_a_limit(match: Match, limit: Term) -> Meanings:
    """Over budget, below target: the actual value goes without saying."""
    list_, operator = limit.list, _OPERATORS[match.tag]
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
@rule(tuple(_DEGREES), Term, "than", _AVERAGES)
def against_the_average(match: Match, term: Term) -> Meanings:
    if term.sort == "number":
        yield _against_the(term, _OPERATORS[match.tag], "median" if "median" in match.tags else "average")


@rule(tuple(_ADJECTIVES), "average")
def dearer_than_average(match: Match) -> Meanings:
    concept, operator = _ADJECTIVES[match.tag]
    for list_ in match.context.lists:
        for column in columns.numbers_about(list_, concept):
            yield _against_the(Term.of(column), operator, "average")


@rule(tuple(_DEGREES), Term, "than", Subject)
@rule(Term, tuple(_DEGREES), "than", Subject)
@rule(Term, (*COMPARISONS, *_OF_DATES), Subject)
def against_a_record(match: Match, term: Term, other: Subject) -> Meanings:
    """A higher level than RISK-10; due before AP-3."""
    if other.list is not term.list or term.sort != ("date" if match.tag in _OF_DATES else "number"):
        return
    match other.where:
        case tree.Among("reference", (_,)) if other.is_plain():
            yield _against_the(term, _OPERATORS[match.tag], "max", other.where)
        case _ if other.rank and other.is_singular and (best := narrowed_to(match.context, other)):
            yield _against_the(term, _OPERATORS[match.tag], "max", best.where)


def _against_the(
    term: Term, operator: tree.Operator, function: tree.Function, where: tree.Condition | None = None
) -> Cond:
    overall = tree.Overall(tree.Aggregate(function, term.value, where))
    return Cond(term.list, tree.Compare(term.value, operator, overall), term.column)
