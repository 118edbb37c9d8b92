"""A question's readings: the queries that account for every word of it, the likeliest first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from assistant.planner.builtin import follow_ups, mood, rules  # noqa: F401  (importing rules registers them)
from assistant.planner.builtin.aim import Aim
from assistant.planner.builtin.building import query_of
from assistant.planner.builtin.chart import Chart
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import Span
from assistant.planner.builtin.items import (
    Several,
    Subject,
)
from assistant.planner.builtin.spans import Spans
from assistant.planner.builtin.spans.leaves import leaves_of
from assistant.planner.builtin.spans.skips import skips_of
from assistant.query import tree
from assistant.query.paths import column_behind
from assistant.query.topics import has_topic
from assistant.register.lists import Column, List

_BY_LINK = 8
"""Counting what each record is linked to beats grouping by the link, which misses those with none."""
_OWN_QUESTION, _FRAGMENT = 8, -14
"""After an answer, words with no noun are likelier a follow-up than a question of their own."""
_ACROSS = 14
"""How much dearer than the best a list's reading may be, for a question across lists to take it in."""


@dataclass(frozen=True)
class Reading:
    queries: tuple[tree.Query, ...]
    cost: int
    subject: Subject
    strain: int
    """How far the words had to be bent: what it costs beyond any reading of as many."""
    asides: tuple[str, ...]
    follows_on: bool = False
    is_across: bool = False


class Parse:
    def __init__(self, context: Context, glosses: Mapping[str, str]):
        self.context, self.spans = context, Spans(context, glosses)
        context.is_yes_or_no = mood.is_yes_or_no(self.spans)

    def readings(self, widely: bool) -> list[Reading]:
        skips = skips_of(self.spans)
        chart = Chart(self.context, leaves_of(self.spans, skips, widely), skips)
        aim = Aim(self.spans)
        found = sorted(
            filter(None, (self._reading(aim, s) for s in chart.whole(Subject, Several))), key=_cost
        )
        return sorted([*self._across(found), *(each for each in found if not each.is_across)], key=_cost)

    @property
    def unknown_words(self) -> list[str]:
        """As typed, with neighbours joined."""
        neighbours = groupby(enumerate(self.spans.unknown), key=lambda pair: pair[1] - pair[0])
        runs = ([at for _count, at in run] for _offset, run in neighbours)
        return list(dict.fromkeys(self.context.typed(run[0], run[-1] + 1) for run in runs))

    def _reading(self, aim: Aim, span: Span) -> Reading | None:
        context, strain = self.context, span.cost - span.floor
        if isinstance(span.value, Several):
            subjects = span.value.subjects
            queries = tuple(filter(None, (query_of(context, each) for each in subjects)))
            return Reading(queries, span.cost, subjects[0], strain, span.asides) if queries[1:] else None
        subject: Subject = span.value
        query, follows_on = self._query(subject, span.skips_a_verb)
        if not query or _counts_a_topic(subject, query) or not _uses_one_of_each(query, span.echoes):
            return None
        if aim.rules_out(query):
            return None
        if is_unsettled := bool(query.test and has_topic(query)):  # The nearest records settle no yes or no.
            query = tree.Query(query.list, subject.where)
        if span.skips_a_verb and _is_bare(subject, query) and not self._asks_for_the_list(subject, query):
            return None
        is_across = subject.head == "everything" or "everything" in subject.marks
        if subject.head == "none" and not follows_on and "noun" not in subject.marks:
            if self._is_no_question(subject, query):
                return None
            is_across |= context.says("things") and not (
                query.by or query.measures or query.order or query.show
            )
        if is_across and (query.by or query.order or not (query.where or subject.beside)):
            return None
        cost = span.cost + _BY_LINK * _ranks_by_a_link(subject.list, query) * (
            -1 if context.says("identifiers") else 1
        )
        cost += 2 * is_unsettled + aim.cost(subject, query)
        off_the_point = aim.strain(subject, query, is_across)
        cost, strain = cost + off_the_point, strain + off_the_point
        if follows_on:
            cost += _FRAGMENT * (subject.head == "none")
        elif context.previous and subject.head != "noun":
            cost += _OWN_QUESTION
        return Reading((query,), cost, subject, strain, span.asides, follows_on, is_across)

    def _query(self, subject: Subject, skips_a_verb: bool) -> tuple[tree.Query | None, bool]:
        """And whether it follows on from the last."""
        context = self.context
        is_only_related = skips_a_verb and subject.is_plain(*subject.marks) and not subject.where
        is_another_list = subject.head == "noun" and context.previous_list not in (None, subject.list)
        if is_only_related and is_another_list and not context.says("us"):
            return follow_ups.through_their_link(context, subject.list), True
        if is_another_list and subject == Subject(subject.list, is_singular=True):  # "Which supplier?"
            return follow_ups.through_their_link(context, subject.list), True
        if follow_ups.is_a_follow_up(context, subject):
            return follow_ups.edited(context, subject), True
        if follow_ups.needs_an_earlier_answer(subject):
            return None, False
        return query_of(context, subject, context.is_yes_or_no), False

    def _is_no_question(self, subject: Subject, query: tree.Query) -> bool:
        """Of a list that goes unsaid. A record's name alone asks for that record, and not for its links."""
        if query.by or query.measures:
            return _is_bare(subject, query)
        if any("which" in self.context.tags[noun.start - 1] for noun in self.context.plain_nouns):
            return True
        names_only_links = subject.mentions and all(each.column.is_link for each in subject.mentions)
        if _is_bare(subject, query) or (self.context.named and names_only_links):
            return True
        if (
            query.order
            and subject.rank
            and not subject.rank.by
            and _names_only_records(subject.list, query.where)
        ):
            return True  # "When was RISK-12 first entered?" is not about its plans.
        match query:
            case tree.Query(where=tree.Linked(quantifier="none")) if query.test:  # "Are none of the plans…?"
                return True
            case _ if query != tree.Query(query.list, query.where) or self.context.says("things"):
                return False
            case tree.Query(where=tree.Among(key)):
                return subject.list.columns[key].is_link
        return isinstance(query.where, tree.Linked)

    def _asks_for_the_list(self, subject: Subject, query: tree.Query) -> bool:
        """Though a verb was passed over: "which vendors do we use?" relates them to nothing but the asker."""
        cue = {"noun": "us", "record": "saying"}.get(subject.head)
        return bool(query.show) or "count" in subject.marks or bool(cue and self.context.says(cue))

    def _across(self, found: list[Reading]) -> Iterator[Reading]:
        """One result for each list that the words make sense of."""
        by_lists: dict[tuple[List, ...], dict[str, Reading]] = defaultdict(dict)
        for reading in (reading for reading in found if reading.is_across):
            by_lists[reading.subject.beside].setdefault(reading.queries[0].list, reading)
        for named, best in by_lists.items():
            first = min(best.values(), key=_cost)
            close = {
                name: each.queries[0] for name, each in best.items() if each.cost <= first.cost + _ACROSS
            }
            if len(close) < len(named):  # It must make sense of each list that is named.
                continue
            order = [list_.name for list_ in named or self.context.catalog.values() if list_.name in close]
            queries = tuple(replace(close[name], test=None) if order[1:] else close[name] for name in order)
            yield replace(first, queries=queries, is_across=not named)


def _cost(reading: Reading) -> int:
    return reading.cost


def _is_bare(subject: Subject, query: tree.Query) -> bool:
    where = query.where if subject.head == "record" else None
    return query == tree.Query(query.list, where, show=query.show)


def _uses_one_of_each(query: tree.Query, echoes: tuple[frozenset[Column], ...]) -> bool:
    keys = {*query.show, *(node.column for node in tree.walk(query) if isinstance(node, tree.Field))}
    return all(any(column.key in keys for column in each) for each in echoes)


def _names_only_records(list_: List, where: tree.Condition | None) -> bool:
    return (
        isinstance(where, tree.Among) and list_.columns[where.column].is_link and list_.name != "measurements"
    )


def _counts_a_topic(subject: Subject, query: tree.Query) -> bool:
    """Nearness in meaning has no sharp edge, so it cannot be counted."""
    is_computed = "count" in subject.marks or bool(query.measures)
    return is_computed and has_topic(query)


def _ranks_by_a_link(list_: List, query: tree.Query) -> bool:
    column = column_behind(list_, query.by[0]) if query.by and (query.having or query.order) else None
    return bool(column and column.is_link)
