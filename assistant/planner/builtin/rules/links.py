"""Conditions through a link: some, none, every, only, so many, and the most."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from assistant.planner.builtin.building import narrowed_to
from assistant.planner.builtin.chart import Costly, Match, rule
from assistant.planner.builtin.items import Col, Cond, Has, Key, Keys, Noun, Part, Rank, Rec, Subject
from assistant.planner.builtin.rules.subjects import is_plain
from assistant.query import tree
from assistant.query.paths import Hop, hops
from assistant.register.lists import List
from assistant.register.text import name_key


def _hops_to(match: Match, list_: List) -> Iterator[tuple[List, Hop]]:
    """Each list that the question can be about, and its way to this one."""
    return ((hop.to, hop.back) for hop in hops(list_) if hop.to in match.context.lists)


def _column_of(hop: Hop) -> Any:
    return None if hop.is_incoming else hop.link


def _cost(hop: Hop) -> int:
    """Where two links would do, the record's own is meant: a scope's parent, and not its children."""
    return 8 * (hop.is_incoming and hop.to is hop.link.linked)


@rule(Rec)
def linked_to_a_record(match: Match, rec: Rec) -> Iterator[Any]:
    if rec.is_vague:
        return
    for list_, hop in _hops_to(match, rec.list):
        if hop.link.key == "scope" and hop.is_incoming and not match.context.names_a(list_):
            continue
        if not hop.is_incoming:
            yield Costly(Cond(list_, tree.Among(hop.name, rec.references), hop.link), 5 * (list_ is rec.list))
        else:
            yield Costly(
                Cond(list_, tree.Linked(hop.name, "some", tree.Among("reference", rec.references))),
                2 + _cost(hop),
            )
    yield from _through_a_junction(match, rec.list, tree.Among("reference", rec.references))


@rule(Subject)
def linked_to_a_subject(match: Match, subject: Subject) -> Iterator[Any]:
    if subject.head not in ("noun", "them") or subject.marks - {"every", "only", "distinct"}:
        return
    if (selected := narrowed_to(match.context, replace(subject, threshold=None, marks=frozenset()))) is None:
        return
    where = selected.where
    for list_, hop in _hops_to(match, subject.list):
        condition: tree.Condition = tree.Linked(hop.name, "some", where)
        if subject.threshold:
            count = tree.Aggregate("count", where=where, over=hop.name)
            tests = (
                tree.Compare(count, operator, tree.Constant(num.value))
                for operator, num in subject.threshold.limits
            )
            condition = tree.all_of(*tests) or condition
        elif "only" in subject.marks:
            if not where:
                continue
            condition = tree.Linked(hop.name, "every", where)
        is_scope = hop.link.key == "scope" and not where and not subject.threshold and not hop.is_incoming
        cond = Cond(list_, condition, _column_of(hop), follows=subject.head != "them")
        if _goes_back(hop, where):
            continue
        if where or subject.threshold or subject.head == "them":
            yield Costly(cond, 2 + _cost(hop))
        elif not is_scope:
            yield Costly(cond, 4 + _cost(hop) + 10 * (hop.link is list_.parent))
            yield Costly(Has(list_, condition), 2 + _cost(hop))
    if not subject.threshold and not subject.marks:
        yield from _through_a_junction(match, subject.list, where)


def _goes_back(hop: Hop, where: tree.Condition | None) -> bool:
    """The risks of the plans of those risks: nobody means that."""
    return any(isinstance(each, tree.Linked) and each.link == hop.back.name for each in tree.conjuncts(where))


def _through_a_junction(match: Match, far: List, where: tree.Condition | None) -> Iterator[Any]:
    """A list that does nothing but pair the records of two others."""
    for link in (link for link in far.incoming if not link.of.kind and not link.of.role("title")):
        for other in link.of.columns.values():
            if (
                other.is_link
                and other is not link
                and other.key != "scope"
                and other.linked in match.context.lists
            ):
                inner = tree.Linked(link.key, "some", where)
                yield Costly(
                    Cond(other.linked, tree.Linked(Hop(other, True).name, "some", inner), follows=True), 8
                )


@rule(Noun, Subject)
def compound(match: Match, noun: Noun, subject: Subject) -> Iterator[Any]:
    """Supplier risks."""
    if (
        noun.is_singular
        and not match.gap(1)
        and match.context.language == "en"
        and subject.head == "noun"
        and not subject.conditions
    ):
        for link in (link for link in noun.list.incoming if link.of is subject.list):
            is_always_so = link is link.of.parent
            yield Costly(replace(subject, conditions=() if is_always_so else (tree.Linked(link.key),)), 9)


@rule("every", Subject, Cond)
@rule(Subject, ("every", "only"), Cond)
def every(match: Match, first: Any, second: Any, cond: Cond) -> Iterator[Any]:
    """All of whose plans are completed; whose plans are all completed."""
    subject = first if isinstance(first, Subject) else second
    if subject.list is cond.list and subject.head == "noun" and is_plain(subject) and not subject.predicate:
        among = tree.all_of(*subject.all_conditions)
        for list_, hop in _hops_to(match, subject.list):
            condition: tree.Condition = tree.Linked(hop.name, "every", cond.condition)
            if among:
                exception = tree.Linked(hop.name, "none", tree.all_of(among, tree.negation(cond.condition)))
                condition = tree.All((tree.Linked(hop.name, "some", among), exception))
            if hop.is_incoming:
                yield Costly(Cond(list_, condition, follows=True), -4)


@rule(Subject, "and", ("every", "only"), Cond)
def and_all_of_them(match: Match, subject: Subject, _and: str, tag: str, cond: Cond) -> Iterator[Any]:
    """Have findings, and all of them closed."""
    yield from every(match, subject, tag, cond)


@rule(Subject, "and", Subject)
def said_again(match: Match, first: Subject, _and: str, second: Subject) -> Iterator[Any]:
    """Have plans, but only planned ones."""
    if (
        first.list is second.list
        and first == Subject(first.list, is_singular=first.is_singular)
        and "only" in second.marks
    ):
        yield second


@rule(Subject, Subject)
def the_most_linked(match: Match, head: Subject, counted: Subject) -> Iterator[Any]:
    """The supplier with the most open risks."""
    rank = counted.rank
    if not rank or rank.sort != "count" or head.head not in ("noun", "them") or head.list.name == "scopes":
        return
    if (head.rank and head.rank != Rank("size", True)) or not is_plain(replace(counted, rank=None)):
        return
    for list_, hop in _hops_to(match, counted.list):
        if list_ is head.list:
            count = tree.Aggregate("count", where=tree.all_of(*counted.all_conditions), over=hop.name)
            yield replace(head, rank=Rank("size", rank.descending, count))


@rule(Noun)
def link_by_its_noun(match: Match, noun: Noun) -> Iterator[Any]:
    """A list's name is also that of each column that links to it."""
    for list_, hop in _hops_to(match, noun.list):
        if not hop.is_incoming and list_ is not noun.list:
            yield Costly(Col(hop.link, is_a_noun=True), 6)


@rule(Noun, Keys)
@rule(Keys, Noun)
def key_of_a_linked_record(match: Match, first: Any, second: Any) -> Iterator[Any]:
    """Incidents by vendor tier."""
    noun, keys = (first, second) if isinstance(first, Noun) else (second, first)
    [key, *others] = keys.keys
    if key.list is noun.list and key.column and not key.via and not others and len(match.gap(1)) <= 1:
        for list_, hop in _hops_to(match, noun.list):
            if not hop.is_incoming and list_ is not noun.list:
                yield Costly(Keys((Key(list_, key.column, key.unit, (hop.name,)),)), 7)


@rule("their", Subject)
def of_the_last_answer(match: Match, _their: str, subject: Subject) -> Iterator[Any]:
    """And their treatment plans?"""
    previous = match.context.previous
    if previous and subject.head == "noun" and previous.list in match.context.catalog:
        them = Subject(match.context.catalog[previous.list], head="them")
        for made in linked_to_a_subject(match, them):
            if isinstance(made.value, Cond) and made.value.list is subject.list:
                yield Costly(
                    replace(
                        subject, conditions=(made.value.condition, *subject.conditions), is_singular=False
                    ),
                    made.cost - 2,
                )


@rule(Cond)
def implied_link(match: Match, cond: Cond) -> Iterator[Any]:
    """A column that only the linked list has: "incidents at tier 1", "students with a cat"."""
    if not all(
        name_key(value) in name_key(match.context.text) for value in getattr(cond.condition, "values", ())
    ):
        return
    is_own = (
        cond.column and not cond.column.declared and isinstance(cond.condition, tree.Among | tree.Compare)
    )
    for list_, hop in _hops_to(match, cond.list) if is_own and match.context.is_wide else ():
        if not hop.is_incoming and list_ is not cond.list:
            yield Costly(Cond(list_, tree.Linked(hop.name, "some", cond.condition)), 22)


@rule("section", Cond)
@rule(Cond, "section")
def section(match: Match, first: Any, second: Any) -> Iterator[Any]:
    cond = first if isinstance(first, Cond) else second
    if isinstance(cond.condition, tree.Starts):
        yield cond


@rule("compliance")
def compliance(match: Match, _tag: str) -> Iterator[Any]:
    requirements = match.context.catalog["requirements"]
    if requirements in match.context.lists:
        yield Costly(Part(requirements, marks=frozenset(["compliance"])), 4)
