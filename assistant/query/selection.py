"""A query made ready for one person. Cards, totals, pages, charts and exports all start from this."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.compile import Compiler
from assistant.query.describe import Describer
from assistant.query.errors import NotUnderstood, Unsettled
from assistant.query.footing import uses
from assistant.query.limits import time_limit
from assistant.query.names import Names
from assistant.query.past import Extent, checked_extent, day_of_reading
from assistant.query.paths import day_in
from assistant.query.resolve import Resolver
from assistant.query.results import Chip
from assistant.query.series import bounded, each_period, periods_of
from assistant.query.tallies import Tally, overall, tally
from assistant.query.topics import Topics, needs_a_search, unpinned
from assistant.register.lists import List
from assistant.register.models import Person, Record

_STATUSES_NAMED = 10


class Selection:
    """Raises Denied or NotUnderstood. Only a worker or a command `may_embed`, which a topic needs.

    A dry one is resolved and can be described, but is not to be run.
    """

    def __init__(
        self,
        person: Person,
        query: tree.Query,
        is_lenient: bool = False,
        may_embed: bool = False,
        names: Names | None = None,
        is_dry: bool = False,
    ):
        names = names or Names(person)
        self.list, self.given, self.is_lenient = names.list_named(query.list), query, is_lenient
        self.person = person.on(day_of_reading(query))
        self.names = names if names.person.day == self.person.day else Names(self.person)
        self.compiler, self.describer = Compiler(self.names, overall), Describer(self.names)
        self.topics = Topics(person.on(None))
        self.notices: list[str] = []
        """Of how far history goes back."""
        with time_limit():
            resolver = (
                Resolver(self.names, is_lenient, unpinned) if may_embed else Resolver(self.names, is_lenient)
            )
            self.asked = self.query = resolver.query(query)
        if is_dry:
            return
        if needs_a_search(self.asked):
            if not may_embed:
                raise NotUnderstood(_("Ask the assistant to search by meaning."), ["about"])
            self.query = Resolver(self.names, is_lenient, self.topics.pinned).query(query)
        if tree.reads_history(self.query):
            with time_limit():
                self._check_history()
        self._check_statuses()

    def _check_history(self) -> None:
        if periods := periods_of(self.query):
            self.query, self.notices = bounded(Extent(self.person, self.list), self.query, periods)
            self.compiler = self.compiler.on(day_of_reading(self.query))
            self.person = self.compiler.person
        self.notices += checked_extent(self.person, self.list, self.query)
        if periods and not tree.required_changes(self.query.where):
            earliest = next(iter(each_period(self.query).values()))
            self.notices += checked_extent(self.person, self.list, earliest)

    @cached_property
    def chips(self) -> list[Chip]:
        return self.describer.chips(self.list, self.asked)

    @property
    def records(self) -> QuerySet[Record]:
        return self.compiler.records(self.list, self.query)

    @cached_property
    def tally(self) -> Tally:
        return self._tally(self.compiler)

    def _tally(self, compiler: Compiler) -> Tally:
        query = self.query
        compared = [*tree.compared(query.having), *tree.compared(query.test)]
        ranked = [query.order.by] if query.by and query.order and tree.is_measure(query.order.by) else []
        measures = [*query.measures, *compared, *ranked]
        if not periods_of(query):
            return tally(compiler, self.list, compiler.records(self.list, query), query.by, measures)
        whole = tally(compiler, self.list, compiler.records(self.list, query), (), measures)
        for name, each in each_period(query).items():
            then = compiler.on(day_in(each.as_of)) if each.as_of else compiler
            whole.parts[name] = tally(then, self.list, then.records(self.list, each), query.by[1:], measures)
        return whole

    def _check_statuses(self) -> None:
        """A status that is neither open nor finished matters only if it would change the result."""
        states = (tree.Is("open"), tree.Is("finished"))
        for list_ in dict.fromkeys(of for of, node in uses(self.list, self.query) if node in states):
            unsettled = self._unsettled(list_)[:_STATUSES_NAMED]
            if unsettled and self._depends_on_unsettled():
                listed = ", ".join(_("“{text}”").format(text=text) for text in unsettled)
                message = _("The answer depends on whether these statuses are open or finished: {statuses}.")
                raise Unsettled(message.format(statuses=listed), list_.name, unsettled)

    def _unsettled(self, list_: List) -> list[str]:
        status = list_.role("status")
        return sorted(v.text for v in self.names.values(status) if v.is_finished is None) if status else []

    def _depends_on_unsettled(self) -> bool:
        def outcome(compiler: Compiler) -> Any:
            records = compiler.records(self.list, self.query)
            return list(records.values_list("pk", flat=True)), self._tally(compiler)

        with time_limit():
            return outcome(self.compiler) != outcome(Compiler(self.compiler.names, overall, True))

    @property
    def of_records(self) -> tree.Query:
        """The same records, with no figures or groups."""
        query = self.query
        if query.by:
            return tree.Query(query.list, query.where, as_of=query.as_of)
        return replace(query, measures=(), test=None)
