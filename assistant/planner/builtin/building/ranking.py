"""The order and the limit: of records, of groups, or of the records of each group."""

from assistant.planner.builtin import columns
from assistant.planner.builtin.building.draft import Draft, Unusable, value_of
from assistant.planner.builtin.items import Key, Rank
from assistant.query import tree
from assistant.query.paths import column_behind, sort_of
from assistant.register.column_types import DATE, NUMBER
from assistant.register.lists import Column


def ranking(draft: Draft) -> None:
    rank = draft.subject.rank
    if not rank:
        if draft.subject.limit:
            raise Unusable
        return
    is_of_one = draft.is_one_record and draft.names_one
    if is_of_one and (draft.is_yes_or_no or (not rank.by and rank.sort == "time")):
        raise Unusable
    if "share" in draft.marks and not rank.by:
        _by_share(draft, rank)
        return
    by = _summed_if_of_groups(draft, rank, rank.by or _key(draft, rank))
    order = tree.Order(by, _is_descending(draft, rank, by))
    if rank.sort == "next":
        column = column_behind(draft.list, by)
        if draft.is_of_finished or (column and columns.is_a_last_time(column)):
            raise Unusable
        if not is_of_one:  # Its next review is that, even if it is late.
            draft.set(where=tree.all_of(draft.query.where, tree.Compare(by, ">=", tree.Today())))
    if tree.is_measure(by):
        _of_groups(draft, rank, order)
    elif rank.sort != "sorted" and _has_keys(draft):
        _within_groups(draft, order)
    else:
        _of_records(draft, rank, order)


def _by_share(draft: Draft, rank: Rank) -> None:
    """Which site has the highest percentage of open findings?"""
    where = draft.subject.where
    if rank.sort != "size" or rank.descending is None or len(tree.conjuncts(where)) != 1 or not where:
        raise Unusable
    draft.marks -= {"share"}
    draft.set(where=None, measures=(tree.Share(where),))
    _of_groups(draft, rank, tree.Order(tree.Share(where), rank.descending))


def _has_keys(draft: Draft) -> bool:
    """ "In each" and "each" may stand apart from their column."""
    if draft.marks & {"grouped", "every"} and not (draft.each or draft.by):
        unasked = {each.column for each in draft.mentions if each.asks in ("", "who")}
        named = draft.take(lambda column: column in unasked and columns.is_groupable(column))
        draft.each = [Key(draft.list, column) for column in named]
    owner = draft.list.role("owner")
    if ("grouped" in draft.marks or draft.context.says("each_one")) and not (draft.each or draft.by):
        if not (owner and draft.context.says("each_one")):
            raise Unusable
        draft.each = [Key(draft.list, owner)]
    return bool(draft.each or draft.by)


def _key(draft: Draft, rank: Rank) -> tree.Value:
    """What to rank by, where the superlative does not say."""
    if rank.sort == "count" or ("count" in draft.marks and rank.sort in ("size", "worst", "sorted")):
        return tree.COUNT
    for key in draft.by:
        if key.column and not key.unit and _can_rank(key.column, rank):
            draft.by.remove(key)
            draft.marks -= {"weakly"}
            return value_of(key)
    if rank.sort in ("time", "next"):
        return tree.Field(draft.the_date(looks_ahead=rank.sort == "next").key)
    if len(draft.query.measures) == 1 and any(each.asks == "which" for each in draft.mentions):
        return draft.query.measures[0]  # Which site has the highest total of its costs?
    offered = (each for each in draft.mentions if not each.is_asked or each.asks == "how_much")
    unasked = [each.column for each in offered if _can_rank(each.column, rank)]
    if len(unasked) == 1:
        draft.take(lambda column: column is unasked[0])
        return tree.Field(unasked[0].key)
    list_, context = draft.list, draft.context
    if context.says("lengths") and (duration := columns.duration_of(list_)):
        return tree.Field(duration.key)
    column = list_.role("rank") or list_.columns.get("priority") or list_.columns.get("criticality")
    if not column or context.says("lengths") or (draft.by and rank.sort == "sorted"):
        raise Unusable
    amounts = [each for each in list_.columns_of(NUMBER) if columns.is_money(each)]
    if context.says("sizes") and list_.name == "suppliers" and len(amounts) == 1:
        return tree.Field(amounts[0].key)
    if context.says("sizes") and column.type is not NUMBER and list_.name != "risks":
        raise Unusable
    return tree.Field(column.key)


def _can_rank(column: Column, rank: Rank) -> bool:
    if rank.sort in ("time", "next"):
        return column.type is DATE
    return rank.sort == "sorted" or column.type is NUMBER or column.is_ranked


def _summed_if_of_groups(draft: Draft, rank: Rank, by: tree.Value) -> tree.Value:
    """The department that costs the most is not that of the dearest record."""
    subject, column = draft.subject, column_behind(draft.list, by)
    if tree.is_measure(by) or sort_of(draft.list, by) != "number":
        return by
    is_unsaid = subject.head == "none"
    names_groups = any(columns.is_groupable(m.column) and (m.is_asked or is_unsaid) for m in draft.mentions)
    adds_up = rank.sort == "amount" or (column and columns.is_additive(column))
    is_a_total = "sum" in subject.functions and (
        is_unsaid or (subject.head == "noun" and not subject.is_singular)
    )
    is_of_groups = is_a_total or (adds_up and (is_unsaid or _asks_which_sort(draft)))
    return tree.Aggregate("sum", by) if names_groups and is_of_groups else by


def _asks_which_sort(draft: Draft) -> bool:
    """Which family of suppliers…?"""
    context = draft.context
    return "which" in context.tags[0] and context.has_at("of", 2) and context.begins_a_noun(3)


def _is_descending(draft: Draft, rank: Rank, by: tree.Value) -> bool:
    column = column_behind(draft.list, by)
    if rank.descending is None:
        counts_upwards = column and (columns.is_an_identifier(column) or columns.is_about(column, "upwards"))
        return sort_of(draft.list, by) in ("number", "ranked") and not counts_upwards
    if rank.sort != "worst" or by == tree.COUNT:
        return rank.descending
    if (
        column
        and columns.is_about(column, "worse_when_low")
        and not columns.is_about(column, "worse_when_high")
    ):
        return not rank.descending
    if column and (
        columns.is_about(column, "worse_when_high") or column.is_ranked or draft.list.name == "risks"
    ):
        return rank.descending
    if column and column is draft.list.role("actual") and draft.list.better:
        return rank.descending == (draft.list.better == "lower")
    raise Unusable


def _of_groups(draft: Draft, rank: Rank, order: tree.Order) -> None:
    asked = {each.column for each in draft.mentions if each.asks == "which" and each.column.type is NUMBER}
    named = draft.take(lambda column: columns.is_groupable(column) or column in asked)
    keys = {*(Key(draft.list, column) for column in named), *draft.take_keys()}
    if len(keys) != 1 or draft.is_one_record:
        raise Unusable
    by = value_of(keys.pop())
    if by == getattr(order.by, "of", None):  # "The total cost of the top 3 by cost" has no groups.
        raise Unusable
    # "Who has the most, Marc or Priya?" shows both.
    tests = (each for each in tree.conjuncts(draft.query.where) if isinstance(each, tree.Among))
    shows_all = rank.sort == "sorted" or any(
        tree.Field(each.column) == by and each.values[1:] for each in tests
    )
    draft.set(by=(by,), order=order, limit=draft.subject.limit or (None if shows_all else 1))


def _within_groups(draft: Draft, order: tree.Order) -> None:
    subject, [key, *others] = draft.subject, draft.take_keys()
    if others or "weakly" in draft.marks or draft.query.measures:
        raise Unusable
    is_a_figure = subject.head == "none" and not subject.limit and not draft.context.previous
    is_a_figure &= not any(
        "which" in tags for at, tags in draft.context.tags.items() if at > 1
    )  # …which firm?
    if is_a_figure and sort_of(draft.list, order.by) != "ranked":
        draft.set(by=(value_of(key),), measures=(_extreme(order),))
    else:
        draft.set(order=order, per=value_of(key), limit=subject.limit or 1)


def _of_records(draft: Draft, rank: Rank, order: tree.Order) -> None:
    subject = draft.subject
    is_one = subject.is_singular or (subject.head == "none" and not draft.context.previous)
    limit = subject.limit or (1 if is_one and rank.sort != "sorted" else None)
    if limit == 1 and any(getattr(each, "function", "") == "average" for each in draft.query.measures):
        raise Unusable  # One record has no average.
    if "who" in draft.context.tags[0] and (subject.functions or draft.query.measures):
        raise Unusable  # "Whose risks add up to the most?" ranks people.
    draft.set(order=order, limit=limit)
    has_a_figure = isinstance(order.by, tree.Field) and sort_of(draft.list, order.by) in ("number", "date")
    asks_for_it = rank.by or (
        subject.head != "none" and ("when" in draft.marks or draft.context.says("dates"))
    )
    if limit == 1 and has_a_figure and (asks_for_it or draft.list.name == "measurements"):
        draft.set(measures=draft.query.measures or (_extreme(order),))


def _extreme(order: tree.Order) -> tree.Aggregate:
    return tree.Aggregate("max" if order.descending else "min", order.by)
