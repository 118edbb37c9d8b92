"""Question to plan, in one call to a model."""

from dataclasses import dataclass

from assistant.planner import refusals
from assistant.planner.builtin.planner import BuiltInPlanner
from assistant.planner.model import prompt
from assistant.planner.model.check import check_plan
from assistant.planner.model.names import StandIns
from assistant.planner.model.reply import Draft, read_draft
from assistant.planner.model.schema import plan_schema
from assistant.planner.plan import Plan, Step, TwoReadings
from assistant.policy import gate
from assistant.query.errors import NotUnderstood, Unsettled
from assistant.query.results import Result
from assistant.query.run import QUERY
from assistant.query.serial import to_json
from assistant.query.spreading import spread
from assistant.tools.catalog import REGISTER_TOOLS, NamedTool
from config import env


@dataclass(kw_only=True)
class ModelPlan(Plan):
    planner: BuiltInPlanner
    sure: Plan | None
    draft: Draft

    def check(self, results: list[Result]) -> None:
        self.notices += check_plan(self.planner, self.sure, self.draft, results)


def plan_with_model(planner: BuiltInPlanner) -> Plan:
    """Raises NotUnderstood or Unavailable."""
    question, parse = planner.question, planner.parse
    max_steps = env.current().assistant.max_tool_rounds
    sure, stand_ins = _sure_plan(planner), StandIns(parse)
    found = [Step(tool=QUERY, arguments=to_json(query)) for query in planner.sure_queries] if sure else []
    reply = gate.plan(
        prompt.instructions(max_steps),
        prompt.message(parse, stand_ins, found if len(found) < 3 else [], question.previous),
        plan_schema(max_steps),
        username=planner.person.username,
        references=[question.record.reference] if question.record else [],
    )
    draft = reply.read(read_draft)
    if parse.is_an_order or not draft.steps or len(draft.steps) > max_steps:
        if draft.steps:
            reply.discard()
        raise refusals.read_only() if parse.is_an_order else _declined(planner)
    draft.steps = [
        Step(tool=step.tool, arguments=arguments)
        for step in draft.steps
        for arguments in (
            spread(planner.person, stand_ins.restored(step.arguments))
            if step.tool == QUERY
            else [step.arguments]
        )
    ]
    if len(found) == len(draft.steps) == 1 and (asked := found[0].arguments.get("show")):
        _show(draft.steps[0], asked, found[0].arguments["list"])
    return ModelPlan(draft.steps, discard=reply.discard, planner=planner, sure=sure, draft=draft)


def _sure_plan(planner: BuiltInPlanner) -> Plan | None:
    """No model can know which of two people is meant, or whether a status is finished."""
    try:
        return planner.plan()
    except (TwoReadings, Unsettled):
        raise
    except NotUnderstood:
        return None


def _declined(planner: BuiltInPlanner) -> NotUnderstood:
    unknown = planner.parse.unknown_words
    return refusals.unknown_words(unknown) if unknown else refusals.no_search()


def _show(step: Step, columns: list[str], list_name: str) -> None:
    """It selects no record: "who owns RISK-3?" needs the owner on the card, whatever the model wrote."""
    tool = REGISTER_TOOLS.get(step.tool)
    is_named = isinstance(tool, NamedTool) and tool.kind == list_name and "show" in (tool.only or ["show"])
    if is_named or step.arguments.get("list") == list_name:
        step.arguments.setdefault("show", columns)
