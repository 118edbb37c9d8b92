"""An answer, laid out for the palette."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from assistant.engine.answer import Answer
from assistant.engine.sentence import as_ranked
from assistant.planner.plan import parent_steps, tree_of
from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.results import Card, Figure, Result
from assistant.query.selection import Selection
from assistant.query.serial import url_of
from assistant.query.series import periods_of
from assistant.query.topics import has_topic
from assistant.register import catalog
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.tools.catalog import COMPLIANCE_SUMMARY
from assistant.web import charts
from assistant.web.chips import EditableChip, chips_of


@dataclass
class Section:
    step: int
    """Among the answer's results."""
    list: List
    result: Result
    query: tree.Query
    chips: Sequence[EditableChip]
    total: int
    url: str | None
    """With `total`, it is of the records that the cards are the first of."""
    are_exceptions: bool = False
    chart: charts.Chart | None = None
    asked_about: set[str] = field(default_factory=set)
    """The names of the facts that the question turns on."""
    shares: dict[str, str] = field(default_factory=dict)
    """By a share's label, the address of the records that it counts."""

    @property
    def is_compliance(self) -> bool:
        return self.result.tool == COMPLIANCE_SUMMARY

    @property
    def figures(self) -> Sequence[tuple[Figure, str | None]]:
        ranks_records = self.query.order and not self.query.by
        shown = [] if self.is_compliance or ranks_records else self.result.figures
        return [(figure, self.shares.get(figure.label)) for figure in shown]

    @property
    def shows_cards(self) -> bool:
        return self.result.total == 1 or not is_about_figures(self.query, self.result.total)

    @property
    def shows_bars(self) -> bool:
        repeats_the_card = self.query.by and not is_about_figures(self.query, self.result.total)
        return bool(self.result.groups) and not (repeats_the_card or (self.chart and self.chart.leads))


def is_about_figures(query: tree.Query, total: int) -> bool:
    """Groups or figures are the answer, and not the records behind them. One record needs no breakdown."""
    if query.by:
        return total != 1 or bool(query.measures or query.having or periods_of(query))
    return bool(query.measures and not query.order)


def exceptions_to(selection: Selection) -> Selection | None:
    """Where a yes or no turns on some of the records, its cards are of those."""
    query = selection.query
    counted = (each.where for each in tree.compared(query.test) if isinstance(each, tree.Aggregate))
    if not (witness := next(filter(None, counted), None)):
        return None
    found = Selection(
        selection.person, replace(tree.narrowed(query, witness), show=query.show), is_lenient=True
    )
    return found if found.records.exists() else None


def sections(person: Person, answer: Answer) -> list[Section]:
    """A step that only found another's parent has no section: that one's chips name it."""
    parents, lists = parent_steps(answer.plan), catalog.current()
    return [
        _section(person, step, lists[result.kind], as_ranked(result))
        for step, result in enumerate(answer.results)
        if result.kind and result.kind in lists and not result.error and step + 1 not in parents
    ]


def _section(person: Person, step: int, list_: List, result: Result) -> Section:
    query = tree_of(result) or tree.Query(list_.name)
    chips = [EditableChip("", chip.text, chip.detail) for chip in result.chips]
    section = Section(step, list_, result, query, chips, result.total, result.url)
    section.asked_about = {fact for card in result.records for fact in _asked_about(query, card)}
    # The register, or the asker's rights, may have changed since the answer.
    with suppress(Denied, NotUnderstood):
        selection = Selection(person, query, is_lenient=True, is_dry=True)
        section.chips = chips_of(selection, result.chips)
        section.chart = charts.of_groups(list_, selection.query, result.groups)
        section.shares = {} if has_topic(query) or periods_of(query) else _shares(selection)
        if not has_topic(query) and result.total > 1 and section.shows_cards:
            _describe_the_cards(section, selection)
    return section


def _shares(selection: Selection) -> dict[str, str]:
    query = selection.query
    return {
        selection.describer.value(selection.list, share): url_of(
            tree.narrowed(query, share.among, share.where)
        )
        for share in query.measures
        if isinstance(share, tree.Share)
    }


def _describe_the_cards(section: Section, selection: Selection) -> None:
    if exceptions := exceptions_to(selection):
        section.total, section.url = exceptions.records.count(), url_of(exceptions.query)
        section.are_exceptions = section.result.figures[0].value is False
    elif not section.result.groups and not section.query.test:
        section.chart = charts.of_records(selection)


def _asked_about(query: tree.Query, card: Card) -> list[str]:
    parts = (query.order, query.per, query.test, *tree.compared(query.where))
    turning_on = (node for part in parts for node in tree.walk(part))
    keys = {*query.show, *(node.column for node in turning_on if isinstance(node, tree.Field | tree.Among))}
    return [fact.name for fact in card.facts if fact.name in keys or fact.name.startswith("computed_")]
