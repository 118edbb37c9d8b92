"""An answer, laid out for the palette."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from assistant.engine.answer import Answer
from assistant.planner.plan import parent_steps, tree_of
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.results import Chip, Result
from assistant.query.selection import Selection
from assistant.query.topics import has_topic
from assistant.register import catalog
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.tools.catalog import COMPLIANCE_SUMMARY
from assistant.web import charts
from assistant.web.chips import controls_for
from assistant.web.controls import Control


@dataclass
class Section:
    step: int
    """Among the answer's results."""
    list: List
    result: Result
    chips: list[tuple[Chip, list[Control]]] = field(default_factory=list)
    chart: Any = None

    @property
    def is_compliance(self) -> bool:
        return self.result.tool == COMPLIANCE_SUMMARY

    @property
    def is_grouped(self) -> bool:
        return "by" in (self.result.query or {})

    @property
    def shows_figures(self) -> bool:
        return (
            bool(self.result.figures) and not self.is_compliance and "order" not in (self.result.query or {})
        )

    @property
    def shows_cards(self) -> bool:
        query = self.result.query or {}
        is_a_figure = "measures" in query and "order" not in query and "test" not in query
        return self.result.total == 1 or not (self.is_grouped or is_a_figure)


def sections(person: Person, answer: Answer) -> list[Section]:
    """A step that only found another's parent has no section: that one's chips name it."""
    parents, lists = parent_steps(answer.plan), catalog.current()
    return [
        _section(person, step, lists[result.kind], result)
        for step, result in enumerate(answer.results)
        if result.kind in lists and not result.error and step + 1 not in parents
    ]


def _section(person: Person, step: int, list_: List, result: Result) -> Section:
    section = Section(step, list_, result, [(chip, []) for chip in result.chips])
    section.chart = charts.of_groups(result)
    # The register, or the asker's rights, may have changed since the answer.
    with suppress(Denied, NotUnderstood):
        if (query := tree_of(result)) and not section.is_compliance:
            selection = Selection(person, query, is_lenient=True, is_dry=True)
            section.chips = [(chip, controls_for(selection, chip.place)) for chip in result.chips]
            if result.total > 1 and section.shows_cards and not (result.groups or has_topic(query)):
                section.chart = charts.for_list(selection)
    return section
