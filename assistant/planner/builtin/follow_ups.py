"""A follow-up is an edit of the previous query: narrow, exclude, widen, swap or regroup."""

from dataclasses import replace

from assistant.planner.builtin.building import query_of
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Subject
from assistant.query import tree
from assistant.query.paths import hops

FOLLOWING = frozenset({"only", "also", "instead", "and", "previous"})


def is_a_follow_up(context: Context, subject: Subject) -> bool:
    if subject.head == "them" or "them" in subject.marks:
        return True
    if not context.previous:
        return False
    if subject.head == "none":
        return subject.list.name == context.previous.list and not subject.marks & {"noun", "everything"}
    is_linked = any(
        each == tree.selection_of(context.previous) for c in subject.all_conditions for each in tree.walk(c)
    )
    opens_so = context.words[: context.opening + 1][-1:] in (
        ["only"],
        ["just"],
        ["seulement"],
        ["uniquement"],
        ["juste"],
    )
    return (
        bool(subject.marks & (FOLLOWING - {"only"}) or (opens_so and "only" in subject.marks))
        and not is_linked
    )


def edited(context: Context, subject: Subject) -> tree.Query | None:
    """None if it is no edit that can be made: a fragment is never a whole new question."""
    previous = context.previous
    if not previous:
        return None
    if "previous" in subject.marks:
        return _one_earlier(previous, subject)
    if subject.list.name != previous.list:
        return _on_another_list(context, subject, previous)
    if subject.limit and subject == Subject(
        subject.list, limit=subject.limit, head="none", marks=subject.marks
    ):
        return replace(previous, limit=subject.limit, measures=previous.measures if previous.by else ())
    if (
        subject.head == "record"
        or "only" not in subject.marks
        and subject.head == "noun"
        and not subject.all_conditions
        and not subject.rank
    ):
        return _with_another_record(context, subject, previous)
    if not (said := query_of(context, _with_the_previous_key(subject, previous), context.is_yes_or_no)):
        return None
    is_swap = bool(subject.marks & {"instead", "and"}) and "only" not in subject.marks
    is_reshaped = said.by or said.measures or said.order or said.test or said.show or "count" in subject.marks
    if "also" in subject.marks and said.where:
        where = _widened(previous.where, said.where)
    elif is_swap or (said.order and not said.where):
        where = _swapped(previous.where, said.where)
    elif (
        subject.head == "none"
        and not subject.marks & {"only", "them"}
        and said.where
        and _clashes(context, previous, said.where)
    ):
        where = _swapped(previous.where, said.where)
    elif (
        previous.limit
        and not previous.by
        and (subject.head == "them" or is_reshaped or "them" in subject.marks)
    ):
        where = tree.all_of(tree.selection_of(previous), said.where)
        return replace(
            said, where=where, order=said.order or (None if said.by or said.measures else previous.order)
        )
    elif previous.limit and not previous.by and not isinstance(said.where, tree.Not):
        return replace(
            previous,
            where=tree.all_of(tree.selection_of(previous), said.where),
            limit=None,
            per=None,
            measures=(),
        )
    else:
        where = tree.all_of(previous.where, said.where)
    if where is False:
        return None
    if not is_reshaped:
        return replace(previous, where=where, test=previous.test if is_swap else None)
    if said.by and not said.measures and not said.order and not previous.limit:
        said = replace(said, measures=previous.measures)
    if said.measures and not said.by and not said.order and previous.by and not previous.limit:
        said = replace(said, by=previous.by)
    if previous.limit and said.order and not said.where and not said.limit and not previous.by:
        where = tree.selection_of(previous)
    elif previous.limit and said.order and said.order != previous.order and subject.head == "them":
        where = tree.all_of(tree.selection_of(previous), said.where)
    return replace(said, where=where)


def through_their_link(context: Context, query: tree.Query) -> tree.Query | None:
    """ "And the related plans?" are those of the last answer's records."""
    previous, list_ = context.previous, context.catalog[query.list]
    ways = [
        hop for hop in hops(list_) if previous and hop.to.name == previous.list and hop.link.key != "scope"
    ]
    if not previous or len(ways) != 1:
        return None
    return replace(query, where=tree.Linked(ways[0].name, "some", tree.selection_of(previous)))


def _with_the_previous_key(subject: Subject, previous: tree.Query) -> Subject:
    """ "Just the top 3" keeps the order that the list had."""
    rank, order = subject.rank, previous.order
    if (
        rank
        and not rank.by
        and not subject.by
        and order
        and not previous.by
        and rank.sort == "size"
        and rank.descending
    ):
        return replace(subject, rank=replace(rank, by=order.by, descending=order.descending))
    return subject


def _subject_matter(condition: tree.Condition) -> object:
    """What two conditions share if one can take the other's place."""
    match condition:
        case (
            tree.Among(column)
            | tree.Empty(column)
            | tree.Starts(column)
            | tree.Compare(tree.Field(column, ()))
        ):
            return column
        case tree.Compare(left):
            return left
        case tree.All((first, *_)) | tree.AnyOf((first, *_)):
            return _subject_matter(first)
        case tree.Is("open" | "finished"):
            return "status"
        case tree.Is("off_target" | "on_target"):
            return "target"
        case tree.Linked(link):
            return link
        case tree.Words() | tree.About():
            return "words"
    return condition


def _clashes(context: Context, previous: tree.Query, said: tree.Condition) -> bool:
    """ "In Germany" after "in France" can only mean instead."""
    before = {each.column: each for each in tree.conjuncts(previous.where) if isinstance(each, tree.Among)}
    return any(
        isinstance(each, tree.Among)
        and each.column in before
        and each.column != "scope"
        and not set(each.values) <= set(before[each.column].values)
        for each in tree.conjuncts(said)
    )


def _swapped(before: tree.Condition | None, said: tree.Condition | None) -> tree.Condition | None:
    replaced = set(map(_subject_matter, tree.conjuncts(said)))
    return tree.all_of(
        *(each for each in tree.conjuncts(before) if _subject_matter(each) not in replaced), said
    )


def _widened(before: tree.Condition | None, said: tree.Condition) -> tree.Condition | None:
    """False if it is not clear which condition is to give way."""
    kept = list(tree.conjuncts(before))
    for new in tree.conjuncts(said):
        like = [at for at, old in enumerate(kept) if _subject_matter(old) == _subject_matter(new)]
        if len(like) != 1:
            return tree.any_of(kept[0], said) if len(kept) == 1 and not like else False  # type: ignore[return-value]
        old = kept[like[0]]
        is_among = isinstance(old, tree.Among) and isinstance(new, tree.Among)
        kept[like[0]] = replace(old, values=old.values + new.values) if is_among else tree.any_of(old, new)  # type: ignore[union-attr, call-arg]
    return tree.all_of(*kept)


def _on_another_list(context: Context, subject: Subject, previous: tree.Query) -> tree.Query | None:
    """ "Same for risks". Whether the other list has those columns is found when it is resolved."""
    if (
        subject.head != "noun"
        or "also" in subject.marks
        or "only" in subject.marks
        or not (said := query_of(context, subject))
    ):
        return None
    if said != tree.Query(said.list):
        return said
    is_bare_and = context.words[0] in ("and", "et") and not set(context.words) & {"for", "pour", "de", "d"}
    return None if is_bare_and or previous.limit else replace(previous, list=said.list, show=())


def _with_another_record(context: Context, subject: Subject, previous: tree.Query) -> tree.Query | None:
    if not (said := query_of(context, subject, context.is_yes_or_no)) or subject.head != "record":
        return said and replace(said, where=previous.where)
    is_a_lookup = isinstance(previous.where, tree.Among) and previous.where.column == "reference"
    if "also" in subject.marks and previous.where and said.where:
        return replace(previous, where=tree.any_of(previous.where, said.where))
    return (
        replace(previous, where=said.where)
        if is_a_lookup and said == tree.Query(said.list, said.where)
        else said
    )


def _one_earlier(previous: tree.Query, subject: Subject) -> tree.Query | None:
    """ "And the previous review?" moves the one ranking of the query on by a place."""

    def moved(query: tree.Query) -> tree.Query:
        first = tree.Within(tree.Query(query.list, query.where, order=query.order, limit=1))
        return replace(query, where=tree.all_of(query.where, tree.Not(first)))

    if subject.all_conditions or subject.rank:
        return None
    if previous.limit == 1 and previous.list == subject.list.name and not previous.by:
        return moved(previous)
    conditions = list(tree.conjuncts(previous.where))
    for at, condition in enumerate(conditions):
        match condition:
            case tree.Linked(link, "some", tree.Within(query)) if query.limit == 1 and subject.list.name in (
                query.list,
                previous.list,
            ):
                conditions[at] = tree.Linked(link, "some", tree.Within(moved(query)))
                return replace(previous, where=tree.all_of(*conditions))
    return None
