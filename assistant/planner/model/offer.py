"""The lists that a model is told of, and what the question's words are in them. No cell is in either."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from assistant.planner.builtin.grammar import Span
from assistant.planner.builtin.items import Col, Noun, Rec, Val
from assistant.planner.builtin.reading import Parse
from assistant.query.names import Names
from assistant.query.paths import hops
from assistant.register.access import visible
from assistant.register.lists import Column, List
from assistant.tools.describing import describe_list

_CHARACTERS = 6000
"""Of signatures. With the instructions and a reply, that fits a window of 8,192 tokens."""
_MOST_LISTS = 6
"""Where the question names one."""
_RECORDS_SAMPLED = 200
_MOST_HINTS, _MOST_MEANINGS = 20, 4


def signatures(parse: Parse) -> dict[List, str]:
    """Of the lists that the question can be about, the likeliest first, while there is room."""
    context = parse.context
    evidence = _evidence(parse)
    ranked = sorted(context.filled, key=lambda list_: -evidence[list_])
    named = [list_ for list_ in ranked if evidence[list_] >= 1]
    linked = [hop.to for list_ in named[:2] for hop in hops(list_) if hop.link.key != "scope"]
    likely = [list_ for list_ in ranked if evidence[list_] or not named]
    candidates = [each for each in dict.fromkeys([*named, *linked, *likely]) if each in context.filled]

    offered: dict[List, str] = {}
    for list_ in candidates[: _MOST_LISTS if named else None]:
        signature = _signature(context.names, list_)
        if not offered or len(signature) + sum(map(len, offered.values())) <= _CHARACTERS:
            offered[list_] = signature
    return offered


def hints(parse: Parse, offered: list[List]) -> list[str]:
    spans = [span for span in _names(parse) if isinstance(span.value, Val | Rec)]
    found = defaultdict(list)
    for span in sorted(spans, key=lambda span: (span.start, span.cost)):
        places = _places(span)
        is_part_of_a_name = any(places < _places(other) for other in spans)
        if not is_part_of_a_name and _list_of(span) in parse.context.filled:
            found[parse.context.typed(span.start, span.end)].append(span)

    lines = []
    for typed, meanings in list(found.items())[:_MOST_HINTS]:
        meanings.sort(
            key=lambda span: offered.index(_list_of(span)) if _list_of(span) in offered else len(offered)
        )
        whats = list(dict.fromkeys(map(_what, meanings)))[:_MOST_MEANINGS]
        lines.append(f"{json.dumps(typed, ensure_ascii=False)} {', or '.join(whats)}")
    return lines


def _what(span: Span) -> str:
    name = _list_of(span).name
    return (
        f"names records of {name}"
        if isinstance(span.value, Rec)
        else f"is a value of {name}.{span.value.column.key}"
    )


def _evidence(parse: Parse) -> dict[List, float]:
    """A list's name or a record counts 1 or more. A column or value counts less, the more lists have it."""
    context = parse.context
    evidence: dict[List, float] = defaultdict(float)
    by_words = defaultdict(list)
    for span in _names(parse):
        by_words[span.start, span.end].append(span)
    for spans in by_words.values():
        lists = {_list_of(span) for span in spans}
        named = {_list_of(span) for span in spans if _is_naming(span)}
        for list_ in lists:
            evidence[list_] += len(_places(spans[0])) if list_ in named else 0.2 / len(lists)
    for name in (context.previous and context.previous.list, context.record and context.record.kind):
        if name and name in context.catalog:
            evidence[context.catalog[name]] += 1
    return evidence


def _is_naming(span: Span) -> bool:
    return isinstance(span.value, Noun) or (isinstance(span.value, Rec) and span.value.is_exact)


def _names(parse: Parse) -> Iterator[Span]:
    for span in (*parse.spans.names, *parse.spans.in_part):
        is_glue = all(parse.spans.passable[span.start : span.end])
        if isinstance(span.value, Noun | Rec | Col | Val) and not is_glue:
            yield span


def _places(span: Span) -> set[int]:
    return set(range(span.start, span.end))


def _list_of(span: Span) -> List:
    list_: List = span.value.column.of if isinstance(span.value, Val) else span.value.list
    return list_


def _signature(names: Names, list_: List) -> str:
    described = describe_list(names, list_, with_values=False)
    unused = _unused_columns(names, list_)
    offered = (each for each in described["columns"] if each["name"] not in unused)
    columns = (_column(list_.columns[each["name"]], each) for each in offered)
    extras = [
        f"{name}: {', '.join(described[name])}." for name in ("states", "linked_from") if described[name]
    ]
    return " ".join([f"List {list_.name}: {'; '.join(columns)}.", *extras])


def _unused_columns(names: Names, list_: List) -> set[str]:
    """Built-in ones that a sheet left empty: `priority` would draw the model from its `Severity`."""
    if not list_.is_imported:
        return set()
    sample = visible(names.person, list_).values_list("cells", "values")[:_RECORDS_SAMPLED]
    used = {key for cells, values in sample for key in (*cells, *values)}
    return {key for key, column in list_.columns.items() if not column.heading} - used - {"reference"}


def _column(column: Column, described: dict[str, Any]) -> str:
    parts = [column.key]
    if column.heading and column.heading.lower().replace(" ", "_") != column.key:
        parts.append(json.dumps(column.heading, ensure_ascii=False))
    parts.append(
        f"→{column.target}" if column.target else "|".join(column.built_in_values) or column.type.name
    )
    parts += ["ranked"] if described.get("ranked") else []
    parts += [column.unit] if column.unit else []
    return " ".join([*parts, *(f"({role})" for role in described.get("roles", ()) if role != column.key)])
