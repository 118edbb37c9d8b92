"""A bound sentence as the steps of a plan."""

from typing import Any

from assistant.planner.builtin.rules.links import link_between
from assistant.planner.builtin.sentence import Sentence, Target, Unbindable
from assistant.planner.plan import Step
from assistant.register.kinds import Kind
from assistant.tools.arguments import arguments_of
from assistant.tools.catalog import COMPLIANCE_SUMMARY, list_tool_name

SHAPING = {"order_by", "group_by", "show", "limit"}


def steps_of(sentence: Sentence) -> list[Step] | None:
    """None if the list language cannot say it. Raises Ambiguous."""
    if sentence.doubt:
        raise sentence.doubt
    steps: list[Step] = []
    subject = sentence.subject
    try:
        for target in reversed(sentence.linked):
            _fold_into_host(target, steps)
    except Unbindable:
        return None
    if sentence.asks_rate:
        is_plain = subject.arguments.keys() <= {"reference"}
        return [Step(tool=COMPLIANCE_SUMMARY, arguments=subject.arguments)] if is_plain else None
    return [
        *steps,
        Step(tool=list_tool_name(subject.kind), arguments=_as_lookup(subject.kind, subject.arguments)),
    ]


def _fold_into_host(target: Target, steps: list[Step]) -> None:
    host, arguments = target.host, dict(target.arguments)
    assert host
    if arguments.keys() & SHAPING:
        if arguments.get("limit") != 1 or "group_by" in arguments:
            raise Unbindable
        steps.append(Step(tool=list_tool_name(target.kind), arguments=arguments))
        arguments = {"id": f"${len(steps)}.id"}
    link = link_between(host.kind, target.kind)
    if link is None:
        verb = "lacks" if target.is_negated else "has"
        if arguments:
            host.set(f"{verb}_{target.kind.name}", arguments)
        else:
            host.add(verb, target.kind.name)
    elif not arguments:
        host.add("empty" if target.is_negated else "filled", link.name)
    elif arguments.keys() == {"reference"}:
        host.set(f"{link.name}_not" if target.is_negated else link.name, arguments["reference"])
    elif target.is_negated or (link.name == "scope" and "id" not in arguments):
        raise Unbindable
    elif "id" in arguments:
        host.set(f"{link.name}_id", arguments["id"])
    else:
        host.set(f"{link.name}_where", arguments)


def _as_lookup(kind: Kind, arguments: dict[str, Any]) -> dict[str, Any]:
    """A yes or no about one record, as in "is RISK-3 critical?", is answered with the value itself."""
    if len(arguments.get("reference", [])) != 1:
        return arguments
    states: dict[str, Any] = {"open": ["status"], "overdue": ["status", kind.due], "expired": [kind.expiry]}
    kept, shown = {}, list(arguments.get("show", []))
    for name, value in arguments.items():
        column = arguments_of(kind)[name].column
        if name in states or name in ("empty", "filled"):
            shown += states.get(name, value)
        elif column and column.kind is kind and name != "reference" and not isinstance(value, dict):
            shown.append(column.name)
        else:
            kept[name] = value
    return kept | ({"show": list(dict.fromkeys(shown))} if shown else {})
