"""Question to plan, in one call to a model."""

from dataclasses import dataclass

from assistant.planner import refusals
from assistant.planner.builtin.planner import Reading
from assistant.planner.model import prompt
from assistant.planner.model.check import check_plan
from assistant.planner.model.findings import Findings, find
from assistant.planner.model.names import Names
from assistant.planner.model.reply import Draft, read_draft
from assistant.planner.model.schema import plan_schema
from assistant.planner.plan import Plan, Step
from assistant.policy import gate
from assistant.query.errors import NotUnderstood
from assistant.query.results import Result
from config import env


@dataclass(kw_only=True)
class ModelPlan(Plan):
    findings: Findings
    draft: Draft

    def check(self, results: list[Result]) -> None:
        self.notices += check_plan(self.findings, self.draft, results)


def plan_with_model(reading: Reading) -> Plan:
    """Raises NotUnderstood or Unavailable."""
    question, tools = reading.question, reading.tools
    max_steps = env.current().assistant.max_tool_rounds
    findings = find(reading)
    on_screen = question.record.reference if question.record else None
    names = Names([phrase for cut in reading.cuts for phrase in cut], on_screen)
    found, previous = (
        [names.hidden(step, tools[step.tool]) for step in steps if step.tool in tools]
        for steps in (findings.steps, question.previous)
    )
    reply = gate.plan(
        prompt.instructions(tools, max_steps),
        prompt.message(findings, found, previous),
        plan_schema(findings, found, max_steps),
        username=reading.person.username,
        references=[on_screen] if on_screen else [],
    )
    draft = reply.read(read_draft)
    if not draft.steps:
        raise _declined(findings)
    draft.steps = [
        names.restored(step, tools[step.tool]) if step.tool in tools else step for step in draft.steps
    ]
    _show_what_was_asked(draft.steps[-1], findings)
    return ModelPlan(draft.steps, discard=reply.discard, findings=findings, draft=draft)


def _declined(findings: Findings) -> NotUnderstood:
    if findings.asks_for_a_change:
        return refusals.read_only()
    return refusals.unknown_words(findings.unplaced) if findings.unplaced else refusals.no_search()


def _show_what_was_asked(step: Step, findings: Findings) -> None:
    """It selects no record: "who owns RISK-3?" needs the owner on the card, whatever the model wrote."""
    tool = findings.reading.tools.get(step.tool)
    asked = findings.steps[-1].arguments.get("show") if findings.steps else None
    if asked and tool and tool.kind is findings.kind and "show" in tool.arguments:
        step.arguments.setdefault("show", asked)
