"""Risks by likelihood and impact."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.query import tree
from assistant.query.describe import lower_first
from assistant.query.errors import NotUnderstood
from assistant.reports.blocks import Block, Matrix, Note
from assistant.reports.reader import Reader

_USUAL_SCALE = 5
_STEPS = range(1, 11)
_HEAT_STEPS = (0.16, 0.36, 0.59)


def of(reader: Reader, title: str, where: tree.Condition | None) -> Iterator[Block]:
    down, across = (reader.lists["risks"].columns[key] for key in ("likelihood", "impact"))
    try:
        whole = reader.select(
            tree.Query("risks", where, (tree.Field(down.key), tree.Field(across.key)))
        ).tally
    except NotUnderstood:
        return
    counts = {(x, y): inner.count for x, part in whole.parts.items() for y, inner in part.parts.items()}
    if not (placed := {(x, y): count for (x, y), count in counts.items() if x in _STEPS and y in _STEPS}):
        return
    scale = int(max(_USUAL_SCALE, *map(max, placed)))
    steps = range(1, scale + 1)

    def square(x: int, y: int) -> tuple[int, int]:
        return placed.get((x, y), 0), sum(x * y / scale**2 > share for share in _HEAT_STEPS)

    yield Matrix(
        _("{list} by {down} and {across}").format(
            list=title, down=lower_first(down.label), across=lower_first(across.label)
        ),
        [f"{across.label} →\n{down.label} ↓", *map(str, steps)],
        [(str(x), [square(x, y) for y in steps]) for x in reversed(steps)],
    )
    if unplaced := whole.count - sum(placed.values()):
        note = ngettext(
            "{count} risk has no place on this scale.", "{count} risks have no place on this scale.", unplaced
        )
        yield Note(note.format(count=unplaced))
