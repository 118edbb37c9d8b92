"""Risks by likelihood and impact."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.query import tree
from assistant.query.describe import lower_first
from assistant.query.errors import NotUnderstood
from assistant.query.heat import Grid
from assistant.reports.blocks import Block, Matrix, Note
from assistant.reports.reader import Reader


def of(reader: Reader, title: str, where: tree.Condition | None) -> Iterator[Block]:
    down, across = (reader.lists["risks"].columns[key] for key in ("likelihood", "impact"))
    try:
        whole = reader.select(
            tree.Query("risks", where, (tree.Field(down.key), tree.Field(across.key)))
        ).tally
    except NotUnderstood:
        return
    grid = Grid({(x, y): inner.count for x, part in whole.parts.items() for y, inner in part.parts.items()})
    if not grid.placed:
        return
    yield Matrix(
        _("{list} by {down} and {across}").format(
            list=title, down=lower_first(down.label), across=lower_first(across.label)
        ),
        [f"{across.label} →\n{down.label} ↓", *map(str, grid.steps)],
        [(str(x), [(grid.count(x, y), grid.heat(x, y)) for y in grid.steps]) for x in reversed(grid.steps)],
    )
    if unplaced := whole.count - sum(grid.placed.values()):
        note = ngettext(
            "{count} risk has no place on this scale.", "{count} risks have no place on this scale.", unplaced
        )
        yield Note(note.format(count=unplaced))
