"""What the model reads: instructions that never vary, and then a few lines that end with the question."""

import json
from collections.abc import Iterator, Mapping
from functools import partial

from django.utils import timezone

from assistant.planner.model.findings import Findings
from assistant.planner.plan import Step
from assistant.register.kinds import Kind, Type
from assistant.tools.arguments import arguments_of
from assistant.tools.catalog import Tool

_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))

_INSTRUCTIONS = """\
You turn a question about a governance, risk and compliance register, in English or French, into a plan \
of read-only tool calls. Reply with JSON only: {{"steps":[{{"tool":...,"arguments":{{...}}}}]}}.

Tools, with their columns:
{tools}

Arguments of every list tool. All are optional, and all must hold:
- A choice, text or link column takes a list of values, names or references; COLUMN_not excludes them. \
So do reference, scope and owner ("me" is the asker).
- Dates: COLUMN_from, COLUMN_to (YYYY-MM-DD, inclusive). Numbers: COLUMN_min, _max, _above, _below.
- open, overdue, expired: true or false. empty, filled: a list of columns.
- LINK_where: filters on the linked record. LINK_id: "$1.id" is the first record of step 1.
- has, lacks: a list of kinds that link here. has_KIND, lacks_KIND: filters on those records.
- search: words of a title or description, never a status, a person or a kind.
- order_by: a column ("-level" is highest first). group_by: count by a column. \
show: columns asked about. limit.

Rules:
- Use every condition of the question, and no other. Use one step if one will do, and {max_steps} at most.
- "Found" lines say what a dictionary found in the question. Copy names, and stand-ins like "@1", as they are.
- "Unplaced" lists the words that it could not place. Express each in the plan, or list it in "small_talk" \
if it changes nothing.
- If the question asks for anything that the tools and columns cannot express, or for a change, reply \
{{"steps":[]}}. Never answer a nearby question.

Found: list_objectives {{"overdue":true,"owner":["Ana"]}}
Question: "Is Ana late on any objective?"
{{"steps":[{{"tool":"list_objectives","arguments":{{"overdue":true,"owner":["Ana"]}}}}]}}

Found: list_issues {{}}
Unplaced: ["journalist"]
Question: "issues raised by a journalist"
{{"steps":[],"small_talk":[]}}

Found: list_compliance_assessments {{"order_by":"-end_date","limit":1}}
Found: list_frameworks {{"has_compliance_assessments":{{"id":"$1.id"}}}}
Question: "le référentiel du dernier audit"
{{"steps":[{{"tool":"list_compliance_assessments","arguments":{{"order_by":"-end_date","limit":1}}}},\
{{"tool":"list_frameworks","arguments":{{"has_compliance_assessments":{{"id":"$1.id"}}}}}}]}}

Found: list_objectives {{"progress_below":20}}
Unplaced: ["mate","binned"]
Question: "mate, which objectives under 20% got binned?"
{{"steps":[{{"tool":"list_objectives","arguments":{{"status":["cancelled"],"progress_below":20}}}}],\
"small_talk":["mate"]}}

Unplaced: ["wifi password"]
Question: "What is the wifi password?"
{{"steps":[],"small_talk":[]}}

Found: list_essential_assets {{"status_not":["active"],"type":["information"],"group_by":"owner"}}
Question: "informations non actives, par responsable"
{{"steps":[{{"tool":"list_essential_assets","arguments":\
{{"status_not":["active"],"type":["information"],"group_by":"owner"}}}}]}}"""


def instructions(tools: Mapping[str, Tool], max_steps: int) -> str:
    return _INSTRUCTIONS.format(tools="\n".join(map(_signature, tools.values())), max_steps=max_steps)


def message(findings: Findings, found: list[Step], previous: list[Step]) -> str:
    """`found` and `previous` have had their names hidden."""
    question = findings.reading.question
    lines = [f"Today: {timezone.localdate():%A %Y-%m-%d}"]
    if previous:
        lines.append(
            f"Previous plan, which the question may refine: {_json([s.model_dump() for s in previous])}"
        )
    if question.record:
        lines.append(f"On screen, among the {question.record.kind}: {_json(question.record.reference)}")
    lines += [f"Found: {step.tool} {_json(step.arguments)}" for step in found]
    if findings.unplaced:
        lines.append(f"Unplaced: {_json(findings.unplaced)}")
    return "\n".join([*lines, f"Question: {_json(question.text)}"])


def _signature(tool: Tool) -> str:
    filters = arguments_of(tool.kind)
    if tool.arguments is filters:
        return f"{tool.name}: {'; '.join(_columns(tool.kind))}"
    own = [name for name in tool.arguments if name not in filters]
    return f"{tool.name}({', '.join([*own, '...'] if own else tool.arguments)}): {tool.description}"


def _columns(kind: Kind) -> Iterator[str]:
    for column in kind.columns_of(Type.CHOICE):
        if column.name != "sensitivity":
            yield f"{column.name} {'|'.join(column.values)}"
    for type_ in (Type.TEXT, Type.NUMBER, Type.DATE, Type.LINK):
        if names := [c.name for c in kind.columns_of(type_) if c.name not in ("reference", "scope")]:
            yield f"{type_} {', '.join(names)}"
    yield from (flag for flag in ("overdue", "expired") if flag in arguments_of(kind))
