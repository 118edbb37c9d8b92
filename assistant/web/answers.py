"""An answer, laid out for the palette."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from assistant.engine.answer import Answer
from assistant.engine.catalog import offered_tools
from assistant.planner.plan import parent_steps
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.results import Chip, Result
from assistant.register.kinds import KINDS, Kind
from assistant.register.models import Person
from assistant.tools.catalog import COMPLIANCE_SUMMARY, Tool, list_tool_name
from assistant.web import charts
from assistant.web.controls import Control, chip_control


@dataclass(frozen=True)
class EditableChip:
    chip: Chip
    control: Control | None
    is_removable: bool


@dataclass(frozen=True)
class Section:
    step: int
    kind: Kind
    result: Result
    chips: list[EditableChip]
    chart: Any

    @property
    def is_compliance(self) -> bool:
        return self.result.tool == COMPLIANCE_SUMMARY

    @property
    def shows_cards(self) -> bool:
        return "group_by" not in self.result.arguments or self.result.total == 1


def sections(person: Person, answer: Answer) -> list[Section]:
    """A step that only found another's parent has no section: that one's chips name it."""
    parents = parent_steps(answer.plan)
    return [
        Section(step, KINDS[result.kind], result, _chips(result), _chart(person, result, KINDS[result.kind]))
        for step, result in enumerate(answer.results)
        if result.kind and not result.error and step + 1 not in parents
    ]


def _chips(result: Result) -> list[EditableChip]:
    tool = offered_tools().get(result.tool)
    return [_editable(chip, tool, result.arguments) for chip in result.chips]


def _editable(chip: Chip, tool: Tool | None, arguments: dict[str, Any]) -> EditableChip:
    name = chip.argument
    if not tool or name not in tool.arguments or name not in arguments:
        return EditableChip(chip, None, is_removable=False)
    control = chip_control(tool.kind, tool.arguments[name], arguments[name])
    return EditableChip(chip, control, is_removable=name not in tool.needs_one_of)


def _chart(person: Person, result: Result, kind: Kind) -> Any:
    if result.tool == list_tool_name(kind) and result.total > 1 and not result.groups:
        # The register, or the asker's rights, may have changed since the answer.
        with suppress(Denied, NotUnderstood):
            return charts.for_list(person, kind, result.arguments)
    return None
