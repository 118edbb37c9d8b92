"""Running a plan's steps in order, as the asker."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from assistant.engine.grounding import Ungrounded, grounded
from assistant.errors import Unavailable
from assistant.planner import refusals
from assistant.planner.builtin.items import Val
from assistant.planner.builtin.planner import BuiltInPlanner
from assistant.planner.plan import Question, Step, parent_steps, steps_referred_to
from assistant.query.describe import with_details
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.results import Result
from assistant.register import catalog
from assistant.register.models import Person
from assistant.tools.catalog import LISTS, Tool
from config import env

log = logging.getLogger(__name__)


def run_tool(tool: Tool, person: Person, arguments: Any) -> Result:
    """A denial or a crash is a result of its own sort, never an empty one. Raises NotUnderstood."""
    try:
        return tool.run(person, arguments, env.current().assistant.max_records_per_tool)
    except Denied:
        return Result(tool=tool.name, error="denied")
    except (NotUnderstood, Unavailable):
        raise
    except Exception:
        log.exception("Tool %s failed", tool.name)
        return Result(tool=tool.name, error="failed")


@dataclass
class Execution:
    person: Person
    tools: Mapping[str, Tool]
    said: str
    """The asker's own words."""
    may_retry: bool
    steps: list[Step] = field(default_factory=list)
    """The plan as it was run, which is what a changed chip or a follow-up must build on."""
    results: list[Result] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    refused_tools: list[str] = field(default_factory=list)

    def run(self, steps: list[Step]) -> None:
        """Raises NotUnderstood: half of a plan would answer another question."""
        self.steps = list(steps)
        if not steps:
            raise refusals.no_search()
        if unknown := [step.tool for step in steps if step.tool not in self.tools or step.tool == LISTS]:
            self.refused_tools += unknown
            raise refusals.no_search(unknown)
        parents = parent_steps(steps)
        for number, step in enumerate(steps, 1):
            result = self._run_step(step, is_parent=number in parents)
            self.results.append(result)
            self.notices += result.notices
            if result.error == "denied":
                self.refused_tools.append(step.tool)
            elif number in parents:
                self._tell_of_parent(result)

    def _run_step(self, step: Step, is_parent: bool) -> Result:
        tool = self.tools[step.tool]
        numbers = steps_referred_to(step.arguments)
        for parent in (result for number, result in enumerate(self.results, 1) if number in numbers):
            if not parent.records:
                return _without_parent(tool, parent)
        try:
            arguments = grounded(step.arguments, self.results, self.said)
        except Ungrounded:
            self.refused_tools.append(tool.name)
            raise
        result = run_tool(tool, self.person, arguments)
        if is_parent and not result.total and "status" in result.arguments:
            return self._retry_without_status(step, result)
        return result

    def _retry_without_status(self, step: Step, empty: Result) -> Result:
        """Models add a status that nobody asked for. One that the asker said is never dropped."""
        tool = self.tools[step.tool]
        if not self.may_retry or self._says_a_status():
            return empty
        self.may_retry = False
        result = run_tool(tool, self.person, _without_status(empty.arguments))
        if not result.total:
            return empty
        self.steps[len(self.results)] = Step(tool=step.tool, arguments=_without_status(step.arguments))
        status = next(chip.text for chip in empty.chips if chip.argument == "status")
        notice = _("Nothing matched “{status}”, which you did not ask for, so I looked without it.")
        self.notices.append(notice.format(status=status))
        return result

    def _says_a_status(self) -> bool:
        spans = BuiltInPlanner(self.person, Question(text=self.said)).parse.spans
        is_a_state = any(span.value in ("open", "alive", "finished", "done") for span in spans.operators)
        return is_a_state or any(
            isinstance(s.value, Val) and s.value.column.key == "status" for s in spans.names
        )

    def _tell_of_parent(self, parent: Result) -> None:
        if parent.total > 1:
            if "order_by" in parent.arguments:
                notice = _("I used {reference} “{title}”, the first of {total} that matched, in that order.")
            else:
                notice = _("I used {reference} “{title}”, but {total} matched. Name the one that you mean.")
            card = parent.records[0]
            self.notices.append(notice.format(reference=card.reference, title=card.title, total=parent.total))


def _without_parent(tool: Tool, parent: Result) -> Result:
    """It is the parent that nothing matched, so its conditions must not read as this step's own."""
    reading = (
        [with_details(capfirst(catalog.current()[parent.kind].singular), parent.reading)]
        if parent.kind
        else []
    )
    return Result(
        tool=tool.name, kind=getattr(tool, "kind", parent.kind), error=parent.error, reading=reading
    )


def _without_status(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name != "status"}
