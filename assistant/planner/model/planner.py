"""Question to plan, in one call to a model."""

from contextlib import suppress
from dataclasses import dataclass, replace

from assistant.planner import refusals
from assistant.planner.builtin.items import Rec
from assistant.planner.builtin.mood import is_an_order
from assistant.planner.builtin.planner import BuiltInPlanner
from assistant.planner.model import prompt
from assistant.planner.model.agreement import ANY, check_agreement, with_our_reading
from assistant.planner.model.phi import finds_only_phi, names_phi
from assistant.planner.model.quotes.check import check_quotes
from assistant.planner.model.reply import Draft, read_draft
from assistant.planner.model.schema import plan_schema
from assistant.planner.model.stand_ins import StandIns
from assistant.planner.plan import Plan, Step, TwoReadings, Unsure, parent_steps
from assistant.policy import gate
from assistant.policy.effective import current_policy, may_leave
from assistant.query import tree
from assistant.query.errors import BeyondHistory, NotUnderstood, Unsettled
from assistant.query.footing import check_data
from assistant.query.results import Result
from assistant.query.run import QUERY
from assistant.query.selection import Selection
from assistant.query.serial import from_json, to_json
from assistant.query.spreading import EVERY_LIST, spread
from assistant.query.topics import has_topic
from assistant.register import ordinary
from assistant.tools.catalog import REGISTER_TOOLS, NamedTool
from config import env


@dataclass(kw_only=True)
class ModelPlan(Plan):
    """It never runs unchecked: it gives the built-in planner's result, or is held to its quotes."""

    planner: BuiltInPlanner
    sure: Plan | None
    written: list[tree.Query | None]
    """Each step's query, with its quotes. None for a named tool."""
    small_talk: list[str]

    def check(self, results: list[Result]) -> None:
        parents = parent_steps(self.steps)
        answers = [each for number, each in enumerate(results, 1) if number not in parents and not each.error]
        if not answers:
            return
        if self.sure:
            check_agreement(self.planner, self.sure, answers)
            self.notices, self.options = self.sure.notices, self.sure.options
        else:
            self.notices = self._check_quotes(results)

    def _check_quotes(self, results: list[Result]) -> list[str]:
        planner, queries = self.planner, list(filter(None, self.written))
        is_of_history = any(map(tree.reads_history, queries))  # No check of quotes knows those nodes.
        if is_of_history or len(queries) < len(self.steps) or any(result.error for result in results):
            raise _declined(planner)
        selections = [Selection(planner.person, each, names=planner.names, is_dry=True) for each in queries]
        notices = check_quotes(planner.parse, queries, selections, self.small_talk)
        for selection, result in zip(selections, results, strict=True):
            if not has_topic(selection.asked):
                check_data(selection.compiler, selection.list, selection.asked)
            searches = [node.text for node in tree.walk(selection.asked) if isinstance(node, tree.Words)]
            if searches and not result.total:
                # A weak model searches for what it does not understand, and "none" would be a wrong answer.
                raise refusals.unknown_words(planner.parse.unknown_words or searches)
        return notices


def plan_kept_here(planner: BuiltInPlanner) -> Plan | None:
    """The built-in plan, where a model is not needed or cannot help. Raises NotUnderstood likewise."""
    if is_an_order(planner.parse.spans):
        raise refusals.read_only()
    if _withholds_phi() and _follows_on_from_phi(planner):
        return planner.plan()
    _try_to_plan(planner)
    if any(map(tree.reads_history, (*planner.sure_queries, planner.previous))):
        return planner.sure_plan or planner.plan()  # A model is not told of the nodes that read history.
    return planner.sure_plan if not env.current().assistant.always_plan and planner.is_certain else None


def plan_with_model(planner: BuiltInPlanner) -> Plan:
    """For a question that `plan_kept_here` left. Raises NotUnderstood or Unavailable."""
    sure = planner.sure_plan
    sender = _without_phi(planner) if _withholds_phi() else planner
    stand_ins = StandIns(sender.parse, planner.parse)
    max_steps = env.current().assistant.max_tool_rounds
    reply = gate.plan(
        prompt.instructions(max_steps),
        prompt.message(sender.parse, stand_ins, sender.sure_queries, max_steps),
        plan_schema(max_steps),
        username=planner.person.username,
        references=_references_typed(planner),
    )
    draft = reply.read(read_draft)
    if not draft.steps:
        raise with_our_reading(_declined(planner), planner, sure)
    try:
        if len(draft.steps) > max_steps:
            raise _declined(planner)
        return replace(_plan(planner, sure, draft, stand_ins), discard=reply.discard)
    except NotUnderstood:
        reply.discard()
        raise


def _plan(planner: BuiltInPlanner, sure: Plan | None, draft: Draft, stand_ins: StandIns) -> ModelPlan:
    steps: list[Step] = []
    written: list[tree.Query | None] = []
    for step in draft.steps:
        if step.tool == QUERY:
            queries = _for_each_list(planner, stand_ins, from_json(step.arguments))
            steps += [Step.of(query) for query in queries]
            written += queries
        else:
            steps.append(step)
            written.append(None)
    if len(planner.sure_queries) == len(steps) == 1:
        _show_what_was_asked(steps[0], planner.sure_queries[0])
    return ModelPlan(steps, planner=planner, sure=sure, written=written, small_talk=draft.small_talk)


def _for_each_list(planner: BuiltInPlanner, stand_ins: StandIns, query: tree.Query) -> list[tree.Query]:
    query = stand_ins.restored(query)
    if query.list != EVERY_LIST:
        return [query]
    return [replace(query, list=each["list"]) for each in spread(planner.person, to_json(query))]


def _try_to_plan(planner: BuiltInPlanner) -> None:
    """No model can know which of two people is meant, whether a status is finished, or what history lacks."""
    try:
        planner.plan()
    except Unsure:
        pass
    except (TwoReadings, Unsettled, BeyondHistory):
        raise
    except NotUnderstood:
        pass


def _withholds_phi() -> bool:
    return not may_leave(current_policy(), phi=True)


def _without_phi(planner: BuiltInPlanner) -> BuiltInPlanner:
    """The question read again, as if there were no `phi` record. The prompt is written from this alone."""
    if not ordinary.has_phi():
        return planner
    sender = BuiltInPlanner(planner.person.without_phi(), planner.question, planner.can_embed)
    with suppress(NotUnderstood):
        sender.plan()
    return sender


def _follows_on_from_phi(planner: BuiltInPlanner) -> bool:
    """Stand-ins hide the previous query's names, but not that such records exist."""
    person = planner.person
    queries = (from_json(step.arguments) for step in planner.question.previous if step.tool == QUERY)
    return any(names_phi(person, query) or finds_only_phi(person, query) for query in queries)


def _references_typed(planner: BuiltInPlanner) -> list[str]:
    parse = planner.parse
    typed = {word.casefold() for word in parse.context.words}
    records = (span.value for span in parse.spans.names if isinstance(span.value, Rec))
    return sorted({each for record in records for each in record.references if each.casefold() in typed})


def _declined(planner: BuiltInPlanner) -> NotUnderstood:
    unknown = planner.parse.unknown_words
    return refusals.unknown_words(unknown) if unknown else refusals.no_search()


def _show_what_was_asked(step: Step, ours: tree.Query) -> None:
    """None of this selects a record: "who owns RISK-3?" needs the owner, and "are there any?" a yes."""
    tool, asked = REGISTER_TOOLS.get(step.tool), to_json(ours)
    if isinstance(tool, NamedTool):
        if ours.show and tool.kind == ours.list and "show" in (tool.only or ["show"]):
            step.arguments.setdefault("show", asked["show"])
    elif step.arguments.get("list") == ours.list:
        if ours.show:
            step.arguments["show"] = list(dict.fromkeys([*ours.show, *step.arguments.get("show", ())]))
        if ours.test == ANY:
            step.arguments.setdefault("test", asked["test"])
        if ours.measures and ours.limit == step.arguments.get("limit") == 1 and not ours.by:
            step.arguments.setdefault("measures", asked["measures"])
