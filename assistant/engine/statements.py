"""True statements about an answer, written here, for a model to choose from.

Each holds wherever it is put: none leans on another, or on the cards being all the records.
"""

from collections import Counter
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
from assistant.query.cards import cards
from assistant.query.describe import lower_first
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.footing import columns_used
from assistant.query.limits import time_limit
from assistant.query.names import Names
from assistant.query.paths import column_behind
from assistant.query.results import Card, Result
from assistant.query.run import reads_other_records
from assistant.query.selection import Selection
from assistant.query.series import periods_of
from assistant.query.topics import has_topic
from assistant.register import catalog, ordinary
from assistant.register.column_types import CHOICE, DATE, NUMBER, PERSON
from assistant.register.display import format_value, rows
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
        found += _what_stands_out(person, asked[0], rests_on_phi)
    shown = [card for result in asked for card in result.records]
    return found + [_about_card(card) for card in shown[:most_cards]]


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


def _what_stands_out(person: Person, result: Result, rests_on_phi: bool) -> list[Statement]:
    """They rest on `phi` records if the answer does, or if they would be other without those."""
    query = tree_of(result)
    if not query or result.total < 2:
        return []
    keeps_some_groups = query.by and (query.having or query.limit)
    if keeps_some_groups or has_topic(query) or periods_of(query):  # None has one clear set of records.
        return []
    with time_limit():
        found = list(_Highlights(person, query, result.total).statements())
        if rests_on_phi or not person.sees_phi or not ordinary.has_phi():
            return [replace(each, phi=rests_on_phi) for each in found]
        list_, ordinary_list = catalog.current()[query.list], ordinary.current()[query.list]
        if not reads_other_records(list_, query) and ordinary.reads_alike(list_, ordinary_list):
            return found
        without = list(_Highlights(person.without_phi(), query, result.total).statements())
    return [replace(each, phi=found != without) for each in found]


class _Highlights:
    """Each comes from a query of its own, over all of the answer's records."""

    def __init__(self, person: Person, query: tree.Query, total: int):
        self.person, self.query, self.total = person, query, total
        self.names = Names(person)
        self.list = self.names.catalog[query.list]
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
        selection = self._select(replace(self.records, where=tree.all_of(self.records.where, tree.Is(state))))
        if not selection or not (count := selection.tally.count):
            return
        if state == "overdue":
            pattern = ngettext("{count} is overdue", "{count} are overdue", count)
        else:
            pattern = ngettext("{count} has expired", "{count} have expired", count)
        yield self._statement(pattern.format(count=format_number(count)))

    def _extreme(self, column: Column, pattern: str, descending: bool) -> Iterator[Statement]:
        """The record is named only if no other has that value."""
        selection = self._select(replace(self.records, order=tree.Order(tree.Field(column.key), descending)))
        if not selection:
            return
        top = rows(selection.person, selection.records[:2], [column])
        values = [row.cells[0].value for row in top]
        if not values or values[0] is None:
            return
        clause = pattern.format(column=lower_first(column.label), value=top[0].cells[0].text)
        if values[0] in values[1:]:
            yield self._statement(clause)
        else:
            [card] = cards(selection.person, self.list, [top[0].record])
            yield self._statement(f"{clause} ({_name(card)})", card.reference)

    def _largest_group(self, column: Column) -> Iterator[Statement]:
        """Nothing is said where two groups tie."""
        selection = self._select(replace(self.records, by=(tree.Field(column.key),)))
        groups = selection.tally.parts if selection else {}
        sizes = Counter({key: group.count for key, group in groups.items() if key is not None})
        largest = max(sizes.values(), default=0)
        if largest > 1 and list(sizes.values()).count(largest) == 1:
            clause = _("the most frequent {column} is {value}, with {count}").format(
                column=lower_first(column.label),
                value=format_value(column, sizes.most_common(1)[0][0]),
                count=format_number(largest),
            )
            yield self._statement(clause)

    def _select(self, query: tree.Query) -> Selection | None:
        """None where the list cannot tell, as when it has no due dates."""
        with suppress(Denied, NotUnderstood):
            return Selection(self.person, query, is_lenient=True, names=self.names)
        return None

    def _statement(self, clause: str, *references: str) -> Statement:
        pattern = _("among these {records}, {clause}")
        return Statement(
            pattern.format(records=self.list.counted(self.total), clause=clause), False, references
        )
