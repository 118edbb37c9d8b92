"""What the model reads: instructions that never vary, then the lists in question, and the question."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from django.utils import timezone

from assistant.planner.builtin.reading import Parse
from assistant.planner.model import offer
from assistant.planner.model.stand_ins import StandIns
from assistant.query import tree
from assistant.query.serial import to_json
from assistant.query.spreading import EVERY_LIST

_INSTRUCTIONS = Path(__file__).with_name("instructions.txt").read_text(encoding="utf-8")
_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


def instructions(max_steps: int) -> str:
    return _INSTRUCTIONS.strip().replace("MAX_STEPS", str(max_steps))


def message(parse: Parse, stand_ins: StandIns, read: Sequence[tree.Query], max_steps: int) -> str:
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
    hidden = [stand_ins.hidden(query) for query in read]
    lines += [f"Read as: {_json(to_json(query))}" for query in _in_few_steps(hidden, max_steps)]
    return "\n".join([*lines, f"Question: {_json(context.text)}"])


def _in_few_steps(queries: list[tree.Query], max_steps: int) -> list[tree.Query]:
    """Across lists, the built-in planner has a query for each, which `*` says in one if they are alike."""
    if len(queries) <= max_steps:
        return queries
    across = list(dict.fromkeys(replace(query, list=EVERY_LIST) for query in queries))
    return across if len(across) == 1 else []
