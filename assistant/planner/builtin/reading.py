"""A question's readings: the queries that account for every word of it, the likeliest first."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from assistant.planner.builtin import follow_ups, rules  # noqa: F401  (importing the rules registers them)
from assistant.planner.builtin.building import query_of
from assistant.planner.builtin.chart import Chart, Span
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Noun, Rec, Several, Subject
from assistant.planner.builtin.spans import RELATING, Spans
from assistant.query import tree
from assistant.query.paths import column_behind
from assistant.register.lists import List

_BY_LINK = 8
"""Counting what is linked to each record is better than grouping by the link, which misses those with none."""
_OWN_QUESTION = 8
"""After an answer, what could be a question of its own is a little more likely a follow-up."""


@dataclass(frozen=True)
class Reading:
    queries: tuple[tree.Query, ...]
    cost: int
    subject: Subject
    follows_on: bool = False
    is_across: bool = False
    asides: tuple[str, ...] = ()


class Parse:
    def __init__(self, context: Context):
        self.context, self.spans = context, Spans(context)
        context.is_yes_or_no = self._is_yes_or_no()

    def readings(self, widely: bool) -> list[Reading]:
        context, length = self.context, len(self.context.tokens)
        leaves = self.spans.leaves(widely)
        chart = Chart(context, self.spans.passed_over())
        chart.fill(leaves, length)
        whole = [] if chart.is_cut_short else chart.whole(length, Subject, Several)
        found = sorted((r for span in whole for r in self._readings(span)), key=lambda reading: reading.cost)
        return sorted(
            [*self._across(found), *(r for r in found if not r.is_across)], key=lambda reading: reading.cost
        )

    def _readings(self, span: Span) -> Iterator[Reading]:
        context = self.context
        if isinstance(span.value, Several):
            queries = [query_of(context, each) for each in span.value.subjects]
            if all(queries):
                yield Reading(tuple(filter(None, queries)), span.cost, span.value.subjects[0])
            return
        subject: Subject = span.value
        follows_on = follow_ups.is_a_follow_up(context, subject)
        is_only_related = RELATING in span.skipped and replace(
            subject, marks=frozenset(), is_singular=False
        ) == Subject(subject.list)
        if (
            context.previous
            and is_only_related
            and subject.list.name != context.previous.list
            and not {"we", "nous"} & set(context.words)
        ):
            follows_on, query = True, follow_ups.through_their_link(context, tree.Query(subject.list.name))
        elif follows_on:
            query = follow_ups.edited(context, subject)
        elif subject.marks & {"also", "and", "previous"} or (
            subject.marks & follow_ups.FOLLOWING and subject.head == "none"
        ):
            return
        else:
            query = query_of(context, subject, context.is_yes_or_no)
        is_bare = query and query == tree.Query(
            query.list, show=query.show, where=query.where if subject.head == "record" else None
        )
        if not query or (
            RELATING in span.skipped and is_bare and not self._asks_for_the_list(subject, query)
        ):
            return
        is_across = subject.head == "everything" or "everything" in subject.marks
        if subject.head == "none" and not follows_on and "noun" not in subject.marks:
            is_about_another = context.named and not query.by and not query.measures and subject.mentions
            if (is_bare and not query.by) or (
                is_about_another and all(each.column.is_link for each in subject.mentions)
            ):
                return
            is_across |= not (query.by or query.measures or query.order or query.show) and self._asks_what
            if (
                not is_across
                and not self._asks_what
                and query == tree.Query(query.list, query.where)
                and self._is_only_a_link(subject)
            ):
                return
        if is_across and ((not query.where and not subject.beside) or query.by or query.order):
            return
        is_counted_topic = any(isinstance(n, tree.About) for n in tree.walk(query)) and (
            "count" in subject.marks or query.measures
        )
        if not is_counted_topic:  # Nearness in meaning has no sharp edge, so it cannot be counted.
            cost = span.cost + _OWN_QUESTION * bool(
                context.previous and not follows_on and subject.head != "noun"
            )
            is_by_link = (
                query.by
                and (query.having or query.order)
                and (c := column_behind(subject.list, query.by[0]))
                and c.is_link
            )
            cost += _BY_LINK * bool(is_by_link)
            yield Reading(
                (query,),
                cost - 14 * (follows_on and subject.head == "none"),
                subject,
                follows_on,
                is_across,
                span.asides,
            )

    def _is_only_a_link(self, subject: Subject) -> bool:
        """A record's name alone asks for that record."""
        [condition, *others] = subject.all_conditions
        is_a_link = isinstance(condition, tree.Linked) or (
            isinstance(condition, tree.Among) and subject.list.columns[condition.column].is_link
        )
        return is_a_link and not others

    def _asks_for_the_list(self, subject: Subject, query: tree.Query) -> bool:
        """ "Which vendors do we use?" relates them to nothing but the asker."""
        return (
            bool(query.show)
            or (subject.head == "noun" and bool({"we", "nous", "on", "us"} & set(self.context.words)))
            or (subject.head == "record" and bool({"say", "says", "dit"} & set(self.context.words)))
            or "count" in subject.marks
        )

    @cached_property
    def _asks_what(self) -> bool:
        return bool(
            {"what", "whats", "quoi", "que", "qu", "items", "records", "elements"} & set(self.context.words)
        )

    def _across(self, found: list[Reading]) -> Iterator[Reading]:
        """One result for each list that the words make sense of."""
        by_lists: dict[tuple[List, ...], dict[str, Reading]] = defaultdict(dict)
        for reading in (reading for reading in found if reading.is_across):
            by_lists[reading.subject.beside].setdefault(reading.queries[0].list, reading)
        for named, best in by_lists.items():
            first = min(best.values(), key=lambda reading: reading.cost)
            close = [r for r in best.values() if r.cost <= first.cost + 14]
            if len(close) < len(named):  # It must make sense of each list that is named.
                continue
            order = [list_.name for list_ in named] or list(self.context.catalog)
            queries = sorted(
                (replace(r.queries[0], test=None) if close[1:] else r.queries[0] for r in close),
                key=lambda q: order.index(q.list),
            )
            yield replace(first, queries=tuple(queries), is_across=not named)

    def _is_yes_or_no(self) -> bool:
        context, said = self.context, self.context.words
        tags = defaultdict(set)
        for span in self.spans.operators:
            tags[span.start].add(span.value)
        start = max([0, *(at + 1 for at, word in enumerate(said[:3]) if word in (",", ":"))])
        opens_so = any(tuple(said[start : start + len(p)]) == p for p in context.lexicon.listed["yes_or_no"])
        if context.language == "en":
            return (
                opens_so and (said[start] not in ("any", "anything") or "?" in context.text)
            ) or "yes or no" in " ".join(said)
        asks_which = any(
            tags[at] & {"count", "when", "where", "who"}
            and at < 2
            or said[at].startswith(("quel", "combien", "quoi", "lesquel"))
            for at in range(len(said))
        ) or said[:1] in (["qu"], ["que"])
        is_inverted = any(
            word in ("il", "elle", "ils", "elles", "on", "nous") and context.text[: token.start].endswith("-")
            for word, token in zip(said, context.tokens, strict=True)
        )
        return (opens_so or is_inverted) and not asks_which

    @property
    def is_an_order(self) -> bool:
        """It opens with a verb of change, as in "please close RISK-7", and not with a noun like it."""
        context = self.context
        at = next((at for at, is_passable in enumerate(self.spans.passable) if not is_passable), None)
        if (
            at is None
            or not context.has("orders", context.words[at : at + 1])
            or any(context.has(n, context.words[:at]) for n in ("copulas", "relatives"))
        ):
            return False
        edits = any(span.start == at and span.value in ("also", "except") for span in self.spans.operators)
        if edits and context.previous:
            return False
        is_a_name = any(
            span.start == at and (span.end > at + 1 or isinstance(span.value, Noun))
            for span in self.spans.names
        )
        has_object = self.spans.passable[at + 1 : at + 2] == [True] or any(
            span.start == at + 1 and isinstance(span.value, Rec) for span in self.spans.names
        )
        return (has_object and not at and not is_a_name) or (
            not is_a_name and (has_object or not at or context.words[at - 1] in ("please", "you", "stp"))
        )

    @property
    def unknown_words(self) -> list[str]:
        """As typed, with neighbours joined."""
        spans, context = self.spans, self.context
        known = {
            at
            for span in (*spans.operators, *spans.names, *spans.figures, *spans.verbs)
            for at in range(span.start, span.end)
        }
        unknown = [at for at in range(len(context.tokens)) if at not in known]
        runs = [
            [at for _, at in run]
            for _, run in groupby(enumerate(unknown), key=lambda pair: pair[1] - pair[0])
        ]
        return list(dict.fromkeys(context.typed(run[0], run[-1] + 1) for run in runs))
