"""True statements about an answer, written here, for a model to choose from.

Each holds wherever it is put: none leans on another, or on the cards being all the records.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.engine.answer import Answer
from assistant.engine.sentence import local_sentence
from assistant.planner.model.phi import names_phi
from assistant.planner.plan import parent_steps, tree_of
from assistant.policy.payloads import Statement
from assistant.query import tree
from assistant.query.describe import lower_first
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.footing import columns_used
from assistant.query.paths import column_behind
from assistant.query.results import Card, Result
from assistant.query.run import run
from assistant.query.selection import Selection
from assistant.query.series import periods_of
from assistant.query.topics import has_topic
from assistant.register import catalog
from assistant.register.column_types import CHOICE, DATE, NUMBER, PERSON
from assistant.register.formats import format_number
from assistant.register.lists import Column
from assistant.register.models import Person
from config import env

_LONGEST_FACT = 80
_MOST_BREAKDOWNS = 3


def statements_about(person: Person, answer: Answer) -> list[Statement]:
    """The first is the local sentence, as far as it names no more records than a model may be sent."""
    most_cards = env.current().assistant.max_records_per_tool
    results = [each.model_copy(update={"records": each.records[:most_cards]}) for each in answer.results]
    parents = parent_steps(answer.plan)
    asked = [each for number, each in enumerate(results, 1) if number not in parents and not each.error]

    sentence = local_sentence(answer.plan, results)
    queries = filter(None, map(tree_of, results))
    rests_on_phi = answer.holds_phi or any(names_phi(person, query) for query in queries)
    found = [Statement(sentence, rests_on_phi, _named_in(sentence, asked))]
    if len(asked) == 1:  # With more, "the 12 risks" would not say which.
        found += _what_stands_out(person, asked[0])
    cards = [card for result in asked for card in result.records]
    return found + [_about_card(card) for card in cards[:most_cards]]


def _named_in(sentence: str, results: list[Result]) -> list[str]:
    references = []
    for result in results:
        references += [card.reference for card in result.records if _is_named(card, sentence)]
        if _groups_are_records(result):
            references += [group.value for group in result.groups if group.value and group.label in sentence]
    return references


def _is_named(card: Card, sentence: str) -> bool:
    return card.title in sentence or f"{card.number or card.reference} " in sentence


def _groups_are_records(result: Result) -> bool:
    query = tree_of(result)
    column = column_behind(catalog.current()[query.list], query.by[0]) if query and query.by else None
    return bool(column and column.is_link)


def _about_card(card: Card) -> Statement:
    facts = [
        _("{label} is {value}").format(label=lower_first(fact.label), value=fact.text)
        for fact in card.facts
        if 0 < len(fact.text) <= _LONGEST_FACT
    ]
    pattern = _("for {record}, {facts}") if facts else _("the results include {record}")
    return Statement(pattern.format(record=_name(card), facts=", ".join(facts)), card.phi, [card.reference])


def _name(card: Card) -> str:
    reference = card.number or card.reference
    if reference == card.title:
        return reference
    return _("{reference} “{title}”").format(reference=reference, title=card.title)


def _what_stands_out(person: Person, result: Result) -> list[Statement]:
    query = tree_of(result)
    if not query or result.total < 2:
        return []
    keeps_some_groups = query.by and (query.having or query.limit)
    if keeps_some_groups or has_topic(query) or periods_of(query):  # None has one clear set of records.
        return []
    return list(_Highlights(person, query, result.total).statements())


class _Highlights:
    """Each comes from a query of its own, over all of the answer's records."""

    def __init__(self, person: Person, query: tree.Query, total: int):
        self.person, self.query, self.total = person, query, total
        self.list = catalog.current()[query.list]
        self.records = tree.narrowed(query)

    def statements(self) -> Iterator[Statement]:
        deadline = self.list.role("due") or self.list.role("expiry")
        rank = self.list.role("rank")
        if tree.required_changes(self.query.where):  # Some may have been removed.
            return
        yield from self._past("overdue")
        yield from self._past("expired")
        if rank and rank.type is NUMBER:
            yield from self._extreme(rank, _("the highest {column} is {value}"), descending=True)
        if deadline and deadline.type is DATE:
            yield from self._extreme(deadline, _("the earliest {column} is {value}"), descending=False)
        asked_about = columns_used(self.list, self.query)
        choices = [c for c in self.list.card if c.type in (CHOICE, PERSON) and c not in asked_about]
        for column in choices[:_MOST_BREAKDOWNS]:
            yield from self._largest_group(column)

    def _past(self, state: tree.State) -> Iterator[Statement]:
        if tree.Is(state) in tree.conjuncts(self.query.where):
            return
        result = self._run(replace(self.records, where=tree.all_of(self.records.where, tree.Is(state))))
        if not result or not result.total:
            return
        if state == "overdue":
            pattern = ngettext("{count} is overdue", "{count} are overdue", result.total)
        else:
            pattern = ngettext("{count} has expired", "{count} have expired", result.total)
        yield self._statement(pattern.format(count=format_number(result.total)), result)

    def _extreme(self, column: Column, pattern: str, descending: bool) -> Iterator[Statement]:
        """The record is named only if no other has that value."""
        order = tree.Order(tree.Field(column.key), descending)
        result = self._run(replace(self.records, order=order, limit=2, show=(column.key,)))
        if not result or not result.records:
            return
        first, *following = (
            fact for card in result.records for fact in card.facts if fact.name == column.key
        )
        clause = pattern.format(column=lower_first(column.label), value=first.text)
        if following and following[0].value == first.value:
            yield self._statement(clause, result)
        else:
            card = result.records[0]
            yield self._statement(f"{clause} ({_name(card)})", result, card.reference)

    def _largest_group(self, column: Column) -> Iterator[Statement]:
        """Nothing is said where two groups tie."""
        by_size = tree.Order(tree.COUNT, descending=True)
        result = self._run(replace(self.records, by=(tree.Field(column.key),), order=by_size, limit=1))
        if result and len(result.groups) == 1 and result.groups[0].count > 1:
            group = result.groups[0]
            clause = _("the most frequent {column} is {value}, with {count}").format(
                column=lower_first(column.label), value=group.label, count=format_number(group.count)
            )
            yield self._statement(clause, result)

    def _run(self, query: tree.Query) -> Result | None:
        """None where the list cannot tell, as when it has no due dates."""
        with suppress(Denied, NotUnderstood):
            return run(Selection(self.person, query, is_lenient=True), most_cards=0)
        return None

    def _statement(self, clause: str, source: Result, *references: str) -> Statement:
        pattern = _("among these {records}, {clause}")
        text = pattern.format(records=self.list.counted(self.total), clause=clause)
        return Statement(text, source.phi, references)
