"""Which kind each sheet of a file holds, where that is clear."""

from collections.abc import Sequence
from functools import cache
from pathlib import PurePath

from assistant.exchange import cells, vocabulary
from assistant.exchange.headings import Rank, candidates, people_column
from assistant.exchange.layout import Layout
from assistant.exchange.matching import match_columns
from assistant.exchange.tables import PEOPLE, column_texts
from assistant.exchange.vocabulary import SYNONYMS, mentions, terms
from assistant.register.kinds import KINDS, Kind, Type

_NAMING = {"reference", "title", "description", "number", "value"}
_NAME_WEIGHT = 2
_ENOUGH, _LEAD = 1.0, 0.5
_NEARLY_AS_GOOD = 0.6
_ROWS_SAMPLED = 50


def kinds_of(layouts: Sequence[Layout], told: str | None) -> list[str | None]:
    """For the sheets of one file. None is a sheet to skip, or to ask about."""
    if len(layouts) == 1:
        sheet = layouts[0].sheet
        return [told or _exactly(PurePath(sheet.file).stem) or guess(layouts[0], sheet.name, sheet.file)]
    usable = [layout for layout in layouts if layout.rows and not _is_aside(layout)]
    kinds = {id(layout): guess(layout, layout.sheet.name) for layout in usable}
    named = {key: kind for layout in usable if (kind := kinds[key := id(layout)]) and _naming(layout, kind)}
    wanted = told or next(filter(None, (guess(layout, layout.sheet.file) for layout in usable)), None)
    if told:
        kinds = {key: kind for key, kind in named.items() if kind == told}
    if wanted and wanted not in named.values():
        kinds = {key: kind for key, kind in kinds.items() if kind != wanted}
        kinds |= dict.fromkeys(map(id, _main([x for x in usable if id(x) not in named], wanted)), wanted)
    return [kinds.get(id(layout)) for layout in layouts]


def _exactly(name: str) -> str | None:
    return name.lower() if name.lower() in (*KINDS, PEOPLE) else None


def _is_aside(layout: Layout) -> bool:
    return layout.sheet.is_hidden or bool(mentions(terms(layout.sheet.name), vocabulary.listed("legends")))


def _naming(layout: Layout, kind: str) -> bool:
    return kind == PEOPLE or bool(mentions(terms(layout.sheet.name), vocabulary.kind_titles(KINDS[kind])))


def _main(layouts: list[Layout], kind: str) -> list[Layout]:
    """A workbook leads with what it is about. Sheets with the same header continue that one."""
    if kind == PEOPLE:
        return []
    sizes = [len(_columns(layout, KINDS[kind])) for layout in layouts]
    good = [
        x for x, size in zip(layouts, sizes, strict=True) if size and size >= _NEARLY_AS_GOOD * max(sizes)
    ]
    return [layout for layout in good if layout.header == good[0].header]


def guess(layout: Layout, *names: str) -> str | None:
    if {"username", "role"} <= set(map(people_column, layout.header)) or (
        "username" in map(people_column, layout.header)
        and any(terms(name) in map(terms, SYNONYMS["people"]["names"]) for name in names)
    ):
        return PEOPLE
    said = {
        kind: max(mentions(terms(name), vocabulary.kind_titles(kind)) for name in names)
        for kind in KINDS.values()
    }
    longest = max(said.values())
    scores = {
        kind.name: _evidence(layout, kind, columns) + _NAME_WEIGHT * (said[kind] == longest > 0)
        for kind in KINDS.values()
        if (columns := _columns(layout, kind))
    }
    best, second, *_ = [*sorted(scores.values(), reverse=True), 0, 0]
    return max(scores, key=scores.__getitem__) if best >= _ENOUGH and best - second >= _LEAD else None


def _columns(layout: Layout, kind: Kind) -> dict[str, str]:
    """None, if nothing would name a record."""
    matched = match_columns(layout, kind, lambda _kind, _text: False)
    return matched if _NAMING & set(matched.values()) else {}


def _evidence(layout: Layout, kind: Kind, columns: dict[str, str]) -> float:
    """A heading counts for more the fewer kinds have it, and so does a value."""
    score = 0.0
    for heading, name in columns.items():
        column, rank = kind.columns[name], candidates(kind, heading).get(name)
        texts = column_texts(layout.rows[:_ROWS_SAMPLED], layout.header.index(heading))
        if name in ("reference", "title", "description"):
            score += bool(mentions(terms(heading), vocabulary.kind_titles(kind)))
            score += name == "reference" and bool(texts) and texts[0].startswith(f"{kind.prefix}-")
        elif column.type is Type.CHOICE and texts:
            score += sum(cells.fits(column, heading, text) / _kinds_with(name, text) for text in texts) / len(
                texts
            )
        elif texts:
            sharing = sum(bool(candidates(other, heading)) for other in KINDS.values())
            score += (1 if rank is not None and rank <= Rank.LABEL else 0.5) / max(sharing, 1)
    return score


def _kinds_with(name: str, text: str) -> int:
    return max(sum(vocabulary.value_key(text) in meanings for meanings in _meanings(name)), 1)


@cache
def _meanings(name: str) -> list[dict[str, str]]:
    return [vocabulary.meanings(kind.columns[name]) for kind in KINDS.values() if name in kind.columns]
