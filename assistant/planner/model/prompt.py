"""What the model reads: instructions that never vary, then the lists in question, and the question."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from django.utils import timezone

from assistant.planner.builtin.reading import Parse
from assistant.planner.model import offer
from assistant.planner.model.stand_ins import StandIns
from assistant.query import tree
from assistant.query.serial import to_json

_INSTRUCTIONS = Path(__file__).with_name("instructions.txt").read_text(encoding="utf-8")
_MOST_READ = 2
"""Of the built-in planner's queries. Across lists it has one for each, which `*` says in one."""
_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


def instructions(max_steps: int) -> str:
    return _INSTRUCTIONS.strip().replace("MAX_STEPS", str(max_steps))


def message(parse: Parse, stand_ins: StandIns, read: Sequence[tree.Query]) -> str:
    """`read` is the built-in planner's reading, if it has one."""
    context = parse.context
    offered = offer.signatures(parse)
    lines = list(offered.values())
    if others := [list_.name for list_ in context.filled if list_ not in offered]:
        lines.append(f"Other lists: {', '.join(others)}")
    lines.append(f"Today: {timezone.localdate():%A %Y-%m-%d}")
    if not context.can_embed:
        lines.append('"about" is not available.')
    if context.record:
        reference = stand_ins.stand_in(context.record.reference)
        lines.append(f"On screen, among the {context.record.kind}: reference {_json(reference)}")
    if context.previous:
        previous = to_json(stand_ins.hidden(context.previous))
        lines.append(f"Previous query, which the question may edit: {_json(previous)}")
    lines += offer.hints(parse, list(offered))
    if len(read) <= _MOST_READ:
        lines += [f"Read as: {_json(to_json(stand_ins.hidden(query)))}" for query in read]
    return "\n".join([*lines, f"Question: {_json(context.text)}"])
