"""A query made ready for one person. Cards, totals, pages, charts and exports all start from this."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from django.db.models import Case, QuerySet, When
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.compile import Compiler
from assistant.query.describe import Describer
from assistant.query.errors import NotUnderstood, Unsettled
from assistant.query.footing import uses
from assistant.query.names import Names
from assistant.query.resolve import Resolver, list_named
from assistant.query.results import Chip
from assistant.query.tallies import Tally, overall, tally
from assistant.query.topics import Topics, has_topic
from assistant.register.models import Person, Record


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
        self.person, self.names, self.is_lenient = person, names or Names(person), is_lenient
        self.list = list_named(person, query.list)
        self.asked = self.query = Resolver(self.names, is_lenient).query(query)
        self.compiler, self.describer = Compiler(self.names, overall), Describer(self.names)
        self.topics = Topics(person)
        if is_dry:
            return
        if has_topic(query):
            if not may_embed:
                raise NotUnderstood(_("Ask the assistant to search by meaning."), ["about"])
            self.query = self.topics.pinned(self.asked)
        self._check_statuses()

    @cached_property
    def chips(self) -> list[Chip]:
        return self.describer.chips(self.list, self.asked)

    @property
    def records(self) -> QuerySet[Record]:
        records = self.compiler.records(self.list, self.query)
        nearest = next(iter(self.topics.found.values()), [])
        if nearest and not self.query.order:
            return records.order_by(Case(*(When(reference=each, then=at) for at, each in enumerate(nearest))))
        return records

    @cached_property
    def tally(self) -> Tally:
        return self._tally(self.compiler)

    def _tally(self, compiler: Compiler) -> Tally:
        query = self.query
        tests = (node for test in (query.having, query.test) for node in _comparisons(test))
        compared = [
            side for test in tests for side in (test.left, test.right) if not isinstance(side, tree.Constant)
        ]
        ranked = [query.order.by] if query.by and query.order and tree.is_measure(query.order.by) else []
        records = compiler.records(self.list, query)
        return tally(compiler, self.list, records, query.by, [*query.measures, *compared, *ranked])

    def _check_statuses(self) -> None:
        """A status that is neither open nor finished matters only if it would change the result."""
        states = (tree.Is("open"), tree.Is("finished"))
        for list_ in dict.fromkeys(of for of, node in uses(self.list, self.query) if node in states):
            status = list_.role("status")
            unsettled = [v.text for v in self.names.values(status) if v.is_finished is None] if status else []
            if unsettled and self._outcome(self.compiler) != self._outcome(
                Compiler(self.names, overall, True)
            ):
                listed = ", ".join(_("“{text}”").format(text=text) for text in unsettled[:10])
                message = _("The answer depends on whether these statuses are open or finished: {statuses}.")
                raise Unsettled(message.format(statuses=listed), list_.name, unsettled[:10])

    def _outcome(self, compiler: Compiler) -> Any:
        return set(compiler.records(self.list, self.query).values_list("pk", flat=True)), self._tally(
            compiler
        )

    @property
    def of_records(self) -> tree.Query:
        """The same records, with no figures or groups."""
        query = self.query
        if query.by:
            return tree.Query(query.list, query.where)
        return replace(query, measures=(), test=None)


def _comparisons(test: tree.Condition | None) -> list[tree.Compare]:
    if isinstance(test, tree.Compare):
        return [test]
    return [each for child in (tree.children(test) if test else ()) for each in _comparisons(child)]  # type: ignore[arg-type]
