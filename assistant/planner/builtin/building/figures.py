"""What is computed: sums and averages, shares, and yes or no."""

from dataclasses import replace

from assistant.planner.builtin import columns
from assistant.planner.builtin.building.draft import Draft, Unusable
from assistant.planner.builtin.lexicon import PARTICIPLES
from assistant.query import tree
from assistant.register.column_types import DATE, NUMBER
from assistant.register.lists import Column
from assistant.tools.compliance import compliance_rate


def lapse(draft: Draft) -> None:
    """How many days does it take, on average, to close one?"""
    if "lapse" not in draft.marks:
        return
    dates, said = draft.take(lambda column: column.type is DATE), draft.subject.functions
    dates.sort(key=lambda column: draft.context.places.get(column, 0))
    if dates == [draft.list.role("closed")] and (event := draft.list.role("event")):
        dates = [event, *dates]
    if len(dates) != 2 or not said or "sum" in said:
        raise Unusable
    days = tree.Difference(tree.Field(dates[1].key), tree.Field(dates[0].key))
    draft.set(measures=(*draft.query.measures, *(tree.Aggregate(function, days) for function in said)))
    draft.subject = replace(draft.subject, functions=())


def functions(draft: Draft) -> None:
    """A function that was said apart from its column: "what do they cost in total?"."""
    subject, said = draft.subject, list(draft.subject.functions)
    has_a_figure = draft.query.measures or draft.marks & {"share", "compliance"}
    asks_how_much = "how_much" in draft.marks or any(each.asks == "how_much" for each in draft.mentions)
    is_of_all = "every" in draft.marks and draft.context.says("supposing")  # "What would it cost to fix all?"
    asks_how_much |= (is_of_all or _asks_for_one_amount(draft)) and any(
        columns.is_money(each.column) for each in draft.mentions
    )
    asks_how_much |= _opens_with_a_quantity(draft)
    if asks_how_much and not (said or has_a_figure or draft.is_one_record or subject.rank):
        if not any(each.column.type is NUMBER for each in draft.mentions):
            raise Unusable
        said = ["sum"]
    if not said or (said == ["sum"] and subject.rank and subject.rank.by):
        return
    if "distinct" in draft.marks or any(each.asks == "distinct" for each in draft.mentions):
        raise Unusable
    numbers = draft.take(lambda column: column.type is NUMBER)
    if _bounds_each_group(draft, said, numbers):
        return
    is_a_count = has_a_figure or "count" in draft.marks or subject.threshold
    if not numbers and draft.list.name == "measurements" and not is_a_count:
        numbers = [draft.list.columns["value"]]
    counts_records = is_a_count or draft.by or draft.each or subject.rank or subject.head == "noun"
    if not numbers and said == ["sum"] and counts_records and not _is_of_an_amount(draft):  # "in total"
        return
    if not numbers or (numbers[1:] and said[1:]) or _asks_for_a_remainder(draft, numbers):
        raise Unusable
    made = (tree.Aggregate(function, tree.Field(column.key)) for column in numbers for function in said)
    draft.set(measures=(*draft.query.measures, *made))


def _bounds_each_group(draft: Draft, said: list[tree.Function], numbers: list[Column]) -> bool:
    """Who has over £200k in total? The bound is then the group's, and not each record's."""
    asked = [each.column for each in draft.mentions if each.asks in ("which", "who")]
    asked += [key.column for key in draft.by if key.column and key.via and "which" in draft.context.tags[0]]
    if said[1:] or len(asked) != 1 or not columns.is_groupable(asked[0]) or draft.subject.rank:
        return False
    conditions = tree.conjuncts(draft.query.where)
    match [each for each in conditions if isinstance(each, tree.Compare)]:
        case [tree.Compare(tree.Field() as field, _, tree.Constant(int() | float())) as bound]:
            if any(each.key != field.column for each in numbers):
                return False
            figure = tree.Aggregate(said[0], field)
            draft.set(where=tree.all_of(*(each for each in conditions if each != bound)), measures=(figure,))
            draft.subject = replace(draft.subject, having=replace(bound, left=figure))
            return True
    return False


def _asks_for_a_remainder(draft: Draft, numbers: list[Column]) -> bool:
    """The loss that was not recovered is more than the loss of the cases that recovered nothing."""
    amounts = (column for column in draft.list.columns_of(NUMBER) if columns.is_money(column))
    taken = [
        each for each in amounts if each.label.lower().split()[0].endswith((*PARTICIPLES, "spent", "paid"))
    ]
    lacks = {tree.Not(columns.some_of(each)) for each in taken}
    return any(map(columns.is_money, numbers)) and not lacks.isdisjoint(tree.conjuncts(draft.query.where))


def _is_of_an_amount(draft: Draft) -> bool:
    """ "Total cost of…", "a share of the total cost" and "over 500 in all" count no records."""
    context = draft.context
    places = (at for column, at in context.places.items() if column and column.type is NUMBER)
    totals = [at - 1 for at in places if at and "sum" in context.tags[at - 1]]
    bounds = (each for each in tree.walk(draft.query.where) if isinstance(each, tree.Compare))
    has_a_bound = any(isinstance(getattr(each.right, "value", ""), int | float) for each in bounds)
    is_loose = has_a_bound and not (totals or draft.marks & {"count", "share"} or draft.query.measures)
    return context.opening in totals or bool(totals and "share" in draft.marks) or is_loose


def _asks_for_one_amount(draft: Draft) -> bool:
    """What do we spend on them? What is the cost of the open actions?"""
    context, subject = draft.context, draft.subject
    is_one = any(tuple(context.words[: len(each)]) == each for each in context.lexicon.cues["one_thing"])
    is_one |= any(context.places.get(each.column) == 0 for each in draft.mentions) and context.says("of_any")
    is_of_several = subject.head == "noun" and not subject.is_singular and len(draft.mentions) == 1
    is_ours = context.says("spending") and context.says("us")
    return (is_ours or (is_one and is_of_several)) and "every" not in draft.marks


def _opens_with_a_quantity(draft: Draft) -> bool:
    """Days lost to slips."""
    context, subject = draft.context, draft.subject
    match draft.mentions:
        case [only] if subject.head == "none" and subject.where and not context.previous:
            return context.places.get(only.column) == 0 and columns.adds_up(only.column) and not draft.marks
    return False


def rivalry(draft: Draft) -> None:
    """Has Marc more risks than Priya?"""
    if not draft.subject.rival:
        return
    operator, rival = draft.subject.rival
    conditions, key = draft.subject.all_conditions, rival.column and rival.column.key
    own = [each for each in conditions if isinstance(each, tree.Among) and each.column == key]
    if (
        len(own) != 1
        or own[0] == rival.condition
        or not replace(draft.subject, rival=None).is_plain("compare")
    ):
        raise Unusable
    first, second = tree.Aggregate(where=own[0]), tree.Aggregate(where=rival.condition)
    where = tree.all_of(
        *(each for each in conditions if each not in own), tree.any_of(own[0], rival.condition)
    )
    draft.set(where=where, measures=(first, second), test=tree.Compare(first, operator, second))


def share(draft: Draft) -> None:
    query, context = draft.query, draft.context
    if "compliance" in draft.marks:
        is_of_all = not query.by and not query.where and context.catalog["frameworks"] in context.filled
        draft.set(
            measures=(compliance_rate(draft.list),), by=(tree.Field("framework"),) if is_of_all else query.by
        )
    elif "share" in draft.marks:
        base, predicate = _split(draft)
        has_no_whole = (
            draft.subject.head == "none" and isinstance(predicate, tree.Linked) and not context.named
        )
        if (
            not predicate
            or draft.names_one
            or query.measures
            or query.order
            or (has_no_whole and not context.previous)
        ):
            raise Unusable
        draft.set(where=base, measures=(tree.Share(predicate),))


def yes_or_no(draft: Draft) -> None:
    query = draft.query
    if not draft.is_yes_or_no or query.test or query.by or query.measures or "count" in draft.marks:
        return
    base, predicate = _split(draft)
    is_of_each = "every" in draft.marks or draft.is_one_record
    # A heading said in two parts gives its test twice, and it must not choose the records that it tests.
    base = tree.all_of(*(each for each in tree.conjuncts(base) if each not in tree.conjuncts(predicate)))
    if query.order or (is_of_each and not predicate) or "only" in draft.marks:
        raise Unusable
    has_some = tree.Compare(tree.COUNT, ">", tree.Constant(0))
    if is_of_each and predicate:
        has_no_other = tree.Compare(tree.Aggregate(where=tree.negation(predicate)), "=", tree.Constant(0))
        draft.set(where=base, test=tree.All((has_some, has_no_other)))
    else:
        draft.set(test=has_some)


def _split(draft: Draft) -> tuple[tree.Condition | None, tree.Condition | None]:
    """The records that are asked about, and what is asked of them."""
    subject = draft.subject
    if subject.base is not None and (subject.base or not subject.predicate or not subject.has_verb):
        return tree.all_of(*subject.base), tree.all_of(*subject.conditions, *subject.predicate)
    places = (
        e for e in subject.predicate if isinstance(e, tree.Among) and draft.list.columns[e.column].is_link
    )
    if subject.conditions and not subject.has_verb and "share" in draft.marks and any(places):
        return tree.all_of(*subject.predicate), tree.all_of(*subject.conditions)  # …of late plans in the labs
    if subject.predicate:
        return tree.all_of(*subject.conditions), tree.all_of(*subject.predicate)
    if draft.is_one_record:
        return subject.conditions[-1], tree.all_of(*subject.conditions[:-1])
    return None, tree.all_of(*subject.conditions)
