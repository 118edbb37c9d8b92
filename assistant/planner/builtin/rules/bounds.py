"""A column held against a number or a ranked value."""

from assistant.planner.builtin import columns
from assistant.planner.builtin.grammar import Costly, Match, Meanings, rule
from assistant.planner.builtin.items import Bound, Cond, Num, Term, Val
from assistant.planner.builtin.rules.numbers import COMPARISONS, EXTREMES, LIMITS, OPEN_ENDED, OPPOSITES
from assistant.query import tree
from assistant.register.column_types import NUMBER
from assistant.register.lists import Column

OF_DATES: dict[str, tree.Operator] = {"after": ">", "before": "<"}
DEGREES: dict[str, tree.Operator] = {"more": ">", "less": "<"}
OPERATORS: dict[str, tree.Operator] = {**LIMITS, **OF_DATES, **DEGREES, "same": "="}
INEQUALITIES = ("above", "below", "at_least", "at_most")
ADJECTIVES: dict[str, tuple[str, tree.Operator]] = {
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


@rule(Term, Bound)
@rule(Term, "either", Bound)
def bounded(match: Match, term: Term, bound: Bound) -> Meanings:
    is_a_margin = match.gap_has("agents") and (  # short of its target by more than 5
        match.context.has_operator("misses") or (term.column and columns.is_about(term.column, "limit"))
    )
    if not is_a_margin:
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
@rule(tuple(DEGREES), Term, "than", Num)
@rule(Num, Term, tuple(OPEN_ENDED), turned=True)
def bounded_around(match: Match, term: Term, num: Num) -> Meanings:
    """Above level 12; a greater weight than 10; 4 days or more."""
    if match.gap_is_only("of", -1):
        yield within(term, Bound.of(OPERATORS[match.tag], num))


@rule(tuple(ADJECTIVES), Num)
def bounded_by_an_adjective(match: Match, num: Num) -> Meanings:
    """Dearer than 500, where a column holds a cost."""
    concept, operator = ADJECTIVES[match.tag]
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
@rule(INEQUALITIES, Val)
def by_rank(match: Match, val: Val) -> Meanings:
    """High or above. Of numbered values, "above" could mean either way."""
    is_unclear = any(map(str.isdigit, val.values[0])) and match.tag not in OPEN_ENDED
    if val.column.is_ranked and len(val.values) == 1 and not is_unclear:
        test = tree.Compare(tree.Field(val.column.key), OPERATORS[match.tag], tree.Constant(val.values[0]))
        yield Costly(Cond.on(val.column, test), val.doubt or 0)
