"""A follow-up is an edit of the previous query: narrow, exclude, widen, swap or regroup."""

from dataclasses import replace

from assistant.planner.builtin.building import query_of
from assistant.planner.builtin.building.draft import Unusable
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Rank, Subject
from assistant.planner.builtin.merging import either
from assistant.planner.builtin.retiming import in_its_time
from assistant.query import tree
from assistant.query.paths import hops
from assistant.register.lists import Column, List

_ONLY_AFTER_AN_ANSWER = frozenset({"also", "and", "previous"})
_EDITING = _ONLY_AFTER_AN_ANSWER | {"instead"}


def needs_an_earlier_answer(subject: Subject) -> bool:
    marks = _EDITING | {"only"} if subject.head == "none" else _ONLY_AFTER_AN_ANSWER
    return bool(subject.dropped or subject.marks & marks)


def is_a_follow_up(context: Context, subject: Subject) -> bool:
    if subject.head == "them" or "them" in subject.marks:
        return True
    if not context.previous:
        return False
    if subject.head == "none":
        return subject.list is context.previous_list and not subject.marks & {"noun", "everything"}
    is_linked_to_them = any(node == tree.selection_of(context.previous) for node in tree.walk(subject.where))
    narrows = "only" in subject.marks and context.has_at("narrowing", context.opening)
    return bool(subject.marks & _EDITING or narrows) and not is_linked_to_them


def edited(context: Context, subject: Subject) -> tree.Query | None:
    """None if it is no edit that can be made: a fragment is never a whole new question."""

    def edit(said: Subject) -> tree.Query | None:
        return context.previous and _edited(context, said, _without(context.previous, said.dropped))

    try:
        return in_its_time(context, subject, edit)
    except Unusable:
        return None


def through_their_link(context: Context, list_: List) -> tree.Query | None:
    """ "And the related plans?" are those of the last answer's records."""
    ways = [hop for hop in hops(list_) if hop.to is context.previous_list and hop.link.key != "scope"]
    if not context.previous or len(ways) != 1:
        return None
    return tree.Query(list_.name, tree.Linked(ways[0].name, "some", tree.selection_of(context.previous)))


def _edited(context: Context, subject: Subject, previous: tree.Query) -> tree.Query:
    if "previous" in subject.marks:
        return _one_earlier(previous, subject)
    if subject.list.name != previous.list:
        return _on_another_list(context, subject, previous)
    if subject.limit and subject == Subject(
        subject.list, limit=subject.limit, head="none", marks=subject.marks
    ):
        return replace(previous, limit=subject.limit, measures=previous.measures if previous.by else ())
    if subject.head == "record":
        return _with_another_record(subject, _said(context, subject), previous)
    if subject.head == "noun" and not (subject.where or subject.rank or "only" in subject.marks):
        return replace(_said(context, subject), where=previous.where)

    said = _said(context, _with_the_previous_key(subject, previous))
    is_reshaped = any((said.by, said.measures, said.order, said.test, said.show, "count" in subject.marks))
    is_a_swap = bool(subject.marks & {"instead", "and"}) and "only" not in subject.marks
    is_a_fragment = subject.head == "none" and "them" not in subject.marks
    is_a_ranking = previous.limit and not previous.by
    within = tree.all_of(tree.selection_of(previous), said.where)
    if "also" in subject.marks and not said.where and len(said.by) == len(previous.by) == 1:
        return replace(previous, by=previous.by + said.by)
    if "also" in subject.marks and said.where:
        where = _widened(previous.where, said.where)
    elif (
        is_a_swap
        or (said.order and not said.where)
        or (is_a_fragment and _clashes(previous.where, said.where))
    ):
        where = _swapped(previous.where, said.where)
    elif is_a_ranking and (subject.head == "them" or "them" in subject.marks or is_reshaped):
        return replace(
            said, where=within, order=said.order or (None if said.by or said.measures else previous.order)
        )
    elif is_a_ranking and not isinstance(said.where, tree.Not):
        return replace(previous, where=within, limit=None, per=None, measures=())
    else:
        where = tree.all_of(previous.where, said.where)
    if not is_reshaped and subject.head == "none" and not (said.where or subject.dropped):
        raise Unusable  # Its words changed nothing.
    if not is_reshaped:
        return replace(previous, where=where, test=previous.test if is_a_swap else None)
    is_only_sorted = is_a_ranking and not said.where and not said.limit
    reranks_them = previous.limit and subject.head == "them" and said.order != previous.order
    return _reshaped(
        previous, replace(said, where=within if said.order and (is_only_sorted or reranks_them) else where)
    )


def _said(context: Context, subject: Subject) -> tree.Query:
    if query := query_of(context, subject, context.is_yes_or_no):
        return query
    raise Unusable


def _reshaped(previous: tree.Query, said: tree.Query) -> tree.Query:
    """New groups keep the figure, and a new figure keeps the groups."""
    if said.order or previous.limit or bool(said.by) == bool(said.measures):
        return said
    return replace(said, by=said.by or previous.by, measures=said.measures or previous.measures)


def _with_the_previous_key(subject: Subject, previous: tree.Query) -> Subject:
    """ "Just the top 3" keeps the order that the list had."""
    order = previous.order
    if order and subject.rank == Rank("size", True) and not subject.by and not previous.by:
        return replace(subject, rank=Rank("size", order.descending, order.by))
    return subject


def _subject_matter(condition: tree.Condition) -> object:
    """What two conditions share if one can take the other's place."""
    match condition:
        case (
            tree.Among(key)
            | tree.Empty(key)
            | tree.Starts(key)
            | tree.Compare(tree.Field(key, ()))
            | tree.Linked(key)
        ):
            return key
        case tree.Compare(left):
            return left
        case tree.All((first, *_)) | tree.AnyOf((first, *_)):
            return _subject_matter(first)
        case tree.Is("open" | "finished"):
            return "status"
        case tree.Is("off_target" | "on_target"):
            return "target"
        case tree.Words() | tree.About():
            return "words"
    return condition


def _without(previous: tree.Query, dropped: tuple[Column, ...]) -> tree.Query:
    keys, conditions = {column.key for column in dropped}, tree.conjuncts(previous.where)
    kept = [each for each in conditions if _subject_matter(each) not in keys]
    if dropped and len(kept) == len(conditions):
        raise Unusable
    return replace(previous, where=tree.all_of(*kept)) if dropped else previous


def _clashes(before: tree.Condition | None, said: tree.Condition | None) -> bool:
    """ "In Germany" after "in France" can only mean instead, and so can "2028" after "in 2027"."""
    return any(_excludes(old, new) for old in tree.conjuncts(before) for new in tree.conjuncts(said))


def _excludes(old: tree.Condition, new: tree.Condition) -> bool:
    if _subject_matter(old) != _subject_matter(new):
        return False
    match old, new:
        case tree.Among(key, some), tree.Among(_, others):
            return key != "scope" and not set(others) <= set(some)
        case tree.All((tree.Compare(_, _, first), tree.Compare(_, _, last))), tree.All(
            (tree.Compare(_, _, start), tree.Compare(_, _, end))
        ):
            return not _is_in_order(first, start, end, last)
    return False


def _is_in_order(*bounds: tree.Value) -> bool:
    values = [str(each.value) for each in bounds if isinstance(each, tree.Constant)]
    return len(values) == len(bounds) and values == sorted(values)


def _swapped(before: tree.Condition | None, said: tree.Condition | None) -> tree.Condition | None:
    replaced = set(map(_subject_matter, tree.conjuncts(said)))
    return tree.all_of(
        *(each for each in tree.conjuncts(before) if _subject_matter(each) not in replaced), said
    )


def _widened(before: tree.Condition | None, said: tree.Condition) -> tree.Condition | None:
    kept = list(tree.conjuncts(before))
    for new in tree.conjuncts(said):
        like = [at for at, old in enumerate(kept) if _subject_matter(old) == _subject_matter(new)]
        if len(kept) == 1 and not like:
            return tree.any_of(kept[0], said)
        if len(like) != 1:  # It is not clear which condition is to give way.
            raise Unusable
        kept[like[0]] = either(kept[like[0]], new)
    return tree.all_of(*kept)


def _on_another_list(context: Context, subject: Subject, previous: tree.Query) -> tree.Query:
    """ "Same for risks". Whether the other list has those columns is found when it is resolved."""
    if subject.head != "noun" or subject.marks & {"also", "only"}:
        raise Unusable
    said = _said(context, subject)
    if said != tree.Query(said.list):
        return said
    # "And their plans?" asks for linked records. A bare "and" swaps the list only where none can be.
    is_a_bare_and = "and" in context.tags[0] and not context.says("prepositions")
    is_a_bare_and &= any(
        hop.to is context.previous_list for hop in hops(subject.list)
    ) or context.has_operator("their")
    if is_a_bare_and or previous.limit:
        raise Unusable
    return replace(previous, list=said.list, show=())


def _with_another_record(subject: Subject, said: tree.Query, previous: tree.Query) -> tree.Query:
    if "also" in subject.marks and previous.where and said.where:
        return replace(previous, where=tree.any_of(previous.where, said.where))
    was_a_lookup = isinstance(previous.where, tree.Among) and previous.where.column == "reference"
    return (
        replace(previous, where=said.where)
        if was_a_lookup and said == tree.Query(said.list, said.where)
        else said
    )


def _one_earlier(previous: tree.Query, subject: Subject) -> tree.Query:
    """ "And the previous review?" moves the one ranking of the query on by a place."""

    def moved(query: tree.Query) -> tree.Query:
        first = tree.Within(tree.Query(query.list, query.where, order=query.order, limit=1))
        return replace(query, where=tree.all_of(query.where, tree.Not(first)))

    if subject.where or subject.rank:
        raise Unusable
    if previous.limit == 1 and previous.list == subject.list.name and not previous.by:
        return moved(previous)
    conditions = list(tree.conjuncts(previous.where))
    for at, condition in enumerate(conditions):
        match condition:
            case tree.Linked(link, "some", tree.Within(tree.Query(limit=1) as query)):
                if subject.list.name in (query.list, previous.list):
                    conditions[at] = tree.Linked(link, "some", tree.Within(moved(query)))
                    return replace(previous, where=tree.all_of(*conditions))
    raise Unusable
