"""Conditions through a link: some, none, every, only, so many, and the most."""

from collections.abc import Iterator
from dataclasses import replace

from assistant.planner.builtin import columns
from assistant.planner.builtin.building import narrowed_to
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import (
    Bound,
    Col,
    Cond,
    Has,
    Key,
    Keys,
    Noun,
    Num,
    Part,
    Rank,
    Rec,
    Subject,
    Term,
)
from assistant.planner.builtin.rules.bounds import within
from assistant.query import tree
from assistant.query.paths import Hop, column_behind, hops
from assistant.register.lists import Column, List
from assistant.register.text import name_key


def _hops_to(match: Match, list_: List) -> Iterator[tuple[List, Hop]]:
    """Each list that the question can be about, and its way to this one."""
    return ((hop.to, hop.back) for hop in hops(list_) if hop.to in match.context.lists)


def _links_to(match: Match, list_: List) -> Iterator[Column]:
    """The columns of other lists that lead to this one."""
    return (link for link in list_.incoming if link.of in match.context.lists and link.of is not list_)


def _cost(hop: Hop) -> int:
    """Where two links would do, the record's own is meant: a scope's parent, and not its children."""
    return 2 + 8 * (hop.is_incoming and hop.to is hop.link.linked)


@rule(Rec)
def linked_to_a_record(match: Match, rec: Rec) -> Meanings:
    if rec.is_vague:
        return
    # "Which scope is it under?" asks for its parent, and "which scopes" for its children.
    asks_for_one = not any(match.context.words[noun.stop - 1].endswith("s") for noun in match.context.nouns)
    for list_, hop in _hops_to(match, rec.list):
        if hop.link.key == "scope" and list_ is rec.list:
            continue
        if not hop.is_incoming:
            cost = (15 if asks_for_one else 5) * (list_ is rec.list)
            yield Costly(Cond.on(hop.link, tree.Among(hop.name, rec.references)), cost)
        elif hop.link.key != "scope" or list_ in match.context.named:
            yield Costly(Cond(list_, tree.Linked(hop.name, "some", rec.condition)), _cost(hop))
    yield from _through_a_junction(match, rec.list, rec.condition)


@rule(Subject)
def linked_to_a_subject(match: Match, subject: Subject) -> Meanings:
    if subject.head not in ("noun", "them") or subject.marks - {"every", "only", "distinct"}:
        return
    selected = narrowed_to(match.context, replace(subject, threshold=None, marks=frozenset()))
    if not selected:
        return
    where = selected.where
    if subject.list.name == "measurements" and subject.rank and not match.context.previous:
        return  # "A latest value" is each indicator's own, and not the last of all.
    for list_, hop in _hops_to(match, subject.list):
        condition = _quantified(subject, hop, where)
        if not condition or _goes_back(hop, where):
            continue
        cond = Cond(list_, condition, None if hop.is_incoming else hop.link, follows=subject.head != "them")
        if where or subject.threshold or subject.head == "them":
            yield Costly(cond, _cost(hop))
        elif "which" in match.context.tags[match.start - 1] and match.context.previous:
            continue  # "…à quelles exigences ?" asks for them.
        elif hop.link.key != "scope" or hop.is_incoming:
            yield Costly(cond, _cost(hop) + 2 + 10 * (hop.link is list_.parent))
            yield Costly(Has(list_, condition), _cost(hop))
    if not subject.threshold and not subject.marks:
        yield from _through_a_junction(match, subject.list, where)


def _quantified(subject: Subject, hop: Hop, where: tree.Condition | None) -> tree.Condition | None:
    if subject.threshold and "distinct" in subject.marks and not hop.is_incoming:
        return None  # Actions in three different blocks are not each in three.
    if subject.threshold:
        return subject.threshold.on(tree.Aggregate(where=where, over=hop.name))
    if "only" in subject.marks:
        return tree.Linked(hop.name, "every", where) if where else None
    return tree.Linked(hop.name, "some", where)


def _goes_back(hop: Hop, where: tree.Condition | None) -> bool:
    """The risks of the plans of those risks, or of plans that have no risk: nobody means that."""
    return any(
        (isinstance(each, tree.Linked) and each.link == hop.back.name) or each == tree.Empty(hop.back.name)
        for each in tree.conjuncts(where)
    )


def _through_a_junction(match: Match, far: List, where: tree.Condition | None) -> Iterator[Costly]:
    """A list that does nothing but pair the records of two others."""
    for link in (link for link in far.incoming if not link.of.kind and not link.of.role("title")):
        others = (each for each in link.of.columns.values() if each.is_link and each is not link)
        for other in others:
            if other.key != "scope" and other.linked in match.context.lists:
                paired = tree.Linked(Hop(other, True).name, "some", tree.Linked(link.key, "some", where))
                yield Costly(Cond(other.linked, paired, follows=True), 8)


@rule(Noun, Subject)
def compound(match: Match, noun: Noun, subject: Subject) -> Meanings:
    """Supplier risks."""
    is_a_compound = noun.is_singular and not match.gap() and match.context.language == "en"
    if is_a_compound and subject.head == "noun" and not subject.conditions:
        for link in (link for link in noun.list.incoming if link.of is subject.list):
            is_always_so = link is link.of.parent
            yield Costly(replace(subject, conditions=() if is_always_so else (tree.Linked(link.key),)), 9)


@rule("every", Subject, Cond)
@rule(Subject, ("every", "only"), Cond)
@rule(Subject, "and", ("every", "only"), Cond)
def every(match: Match, subject: Subject, cond: Cond) -> Meanings:
    """All of whose plans are completed; whose plans are all completed."""
    context = match.context
    has_a_parent = context.previous or any(noun.stop <= match.start for noun in context.nouns)
    is_bare = subject.head == "noun" and subject.is_plain() and not subject.predicate
    if not (has_a_parent and is_bare and subject.list is cond.list):
        return
    for list_, hop in _hops_to(match, subject.list):
        condition: tree.Condition = tree.Linked(hop.name, "every", cond.condition)
        if subject.where:
            no_other = tree.Linked(
                hop.name, "none", tree.all_of(subject.where, tree.negation(cond.condition))
            )
            condition = tree.All((tree.Linked(hop.name, "some", subject.where), no_other))
        if hop.is_incoming:
            yield Costly(Cond(list_, condition, follows=True), -4)


@rule(Subject, "and", "not", Cond, "them")
@rule(Subject, "and", "none_of_them", Cond)
@rule(Subject, "none_of_them", Cond)
def some_but_none_that(match: Match, subject: Subject, cond: Cond) -> Meanings:
    """Have plans, but no open ones; have plans, none of which is done."""
    is_some = subject.list is cond.list and subject.head == "noun" and subject.is_plain()
    is_none = "not" not in match.tags or match.begins_with("determiners", 2)
    is_joined = "and" in match.tags or match.gap_has("possessives") or "," in match.gap()
    if is_some and is_none and is_joined:
        for list_, hop in _hops_to(match, subject.list):
            both = (
                tree.Linked(hop.name, "some", subject.where),
                tree.Linked(hop.name, "none", cond.condition),
            )
            if hop.is_incoming:
                yield Costly(Cond(list_, tree.All(both), follows=True), -8)


@rule("some_not_all", Subject, Cond)
@rule("some_not_all", "their", Subject, Cond)
def some_but_not_all(match: Match, subject: Subject, cond: Cond) -> Meanings:
    for list_, hop in _hops_to(match, cond.list) if subject == Subject(cond.list) else ():
        sides = (
            tree.Linked(hop.name, "some", each) for each in (cond.condition, tree.negation(cond.condition))
        )
        yield Costly(Cond(list_, tree.All(tuple(sides)), follows=True), -8)


@rule(Subject, Bound)
def adding_up_to(match: Match, subject: Subject, bound: Bound) -> Meanings:
    """Suppliers with incidents whose total cost is over 5,000."""
    if subject.head != "noun" or len(subject.measures) != 1 or not replace(subject, measures=()).is_plain():
        return
    [measure] = subject.measures
    column = column_behind(subject.list, measure.of) if measure.of else None
    for list_, hop in _hops_to(match, subject.list):
        total = Term(list_, replace(measure, where=subject.where, over=hop.name), column)
        if hop.is_incoming and list_ in match.context.named and (test := within(total, bound)):
            yield Costly(Cond(list_, test.condition, follows=True), -4)


@rule(Num, "only", Subject)
def a_single(match: Match, num: Num, subject: Subject) -> Meanings:
    """Un seul risque."""
    if num.value == 1 and subject.head == "noun" and not subject.threshold:
        yield Costly(replace(subject, threshold=Bound.of("=", num)), -12)


@rule(Subject, "and", Subject)
def said_again(match: Match, first: Subject, second: Subject) -> Meanings:
    """Have plans, but only planned ones."""
    if first == Subject(second.list, is_singular=first.is_singular) and "only" in second.marks:
        yield second


@rule(Subject, Subject)
def the_most_linked(match: Match, head: Subject, counted: Subject) -> Meanings:
    """The supplier with the most open risks."""
    rank = counted.rank
    if not rank or rank.sort != "count" or head.head not in ("noun", "them") or head.list.name == "scopes":
        return
    if head.rank in (None, Rank("size", True)) and replace(counted, rank=None).is_plain():
        for hop in (hop for list_, hop in _hops_to(match, counted.list) if list_ is head.list):
            count = tree.Aggregate(where=counted.where, over=hop.name)
            yield replace(head, rank=Rank("size", rank.descending, count))


@rule(Noun)
def link_by_its_noun(match: Match, noun: Noun) -> Meanings:
    """A list's name is also that of each column that links to it."""
    yield from (Costly(Col(link, is_a_noun=True), 6) for link in _links_to(match, noun.list))


@either_way(Noun, Keys)
def key_of_a_linked_record(match: Match, noun: Noun, keys: Keys) -> Meanings:
    """Incidents by vendor tier."""
    [key, *others] = keys.keys
    if key.list is noun.list and key.column and not key.via and not others and len(match.gap()) <= 2:
        for link in _links_to(match, noun.list):
            yield Costly(
                Keys((Key(link.of, key.column, key.unit, (link.key,)),)), 7 + 6 * len(match.gap()[1:])
            )


@rule(("by", "each"), Col)
def by_a_column_of_a_linked_record(match: Match, col: Col) -> Meanings:
    """Incidents by region, where sites have regions."""
    if not match.begins_with("weak_by"):
        yield from column_of_a_linked_record(match, col)


@rule("which", Col)
def column_of_a_linked_record(match: Match, col: Col) -> Meanings:
    """Which region has the most incidents, where sites have regions."""
    if (
        match.context.is_wide
        and columns.is_groupable(col.column)
        and not (col.is_loose or col.column.declared)
    ):
        for link in _links_to(match, col.list):
            yield Costly(Part(link.of, by=(Key(link.of, col.column, via=(link.key,)),)), 10)


@rule("their", Subject)
def of_the_last_answer(match: Match, subject: Subject) -> Meanings:
    """And their treatment plans?"""
    previous = match.context.previous_list
    if not previous or subject.head != "noun":
        return
    for made in linked_to_a_subject(match, Subject(previous, head="them")):
        if isinstance(made, Costly) and isinstance(made.value, Cond) and made.value.list is subject.list:
            conditions = (made.value.condition, *subject.conditions)
            yield Costly(replace(subject, conditions=conditions, is_singular=False), made.cost - 2)


@rule(Cond)
def implied_link(match: Match, cond: Cond) -> Meanings:
    """A column that only the linked list has: "incidents at tier 1", "vans that have had a collision"."""
    is_own = (
        cond.column and not cond.column.declared and isinstance(cond.condition, tree.Among | tree.Compare)
    )
    if not is_own or not match.context.is_wide:
        return
    values = cond.condition.values if isinstance(cond.condition, tree.Among) else ()
    if all(name_key(value) in name_key(match.context.text) for value in values):
        context = match.context
        has_a_verb = context.says("perfect") or any(
            map(context.lexicon.relates, context.words[: match.start])
        )
        for list_, hop in _hops_to(match, cond.list):
            is_an_event_of_theirs = list_ in context.named and has_a_verb and values
            if list_ is not cond.list and (not hop.is_incoming or is_an_event_of_theirs):
                yield Costly(Cond(list_, tree.Linked(hop.name, "some", cond.condition)), 22)
