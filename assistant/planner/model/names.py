"""Keeping the register's values and names out of a prompt.

The vocabulary turns "Priya" into a full name, and a title into a reference. Those are record data, so the
model is given the asker's own words, or a stand-in, and its plan is translated back.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from assistant.planner.builtin.items import Rec, Val
from assistant.planner.builtin.reading import Parse
from assistant.query.names import ME
from assistant.register.kinds import KINDS
from assistant.register.text import name_key

_OURS = {
    ME,
    "yes",
    "no",
    *(value for kind in KINDS.values() for each in kind.columns.values() for value in each.values),
}


class StandIns:
    def __init__(self, parse: Parse):
        self.parse = parse
        self._meant: dict[str, list[str]] = {}
        self._by_column: dict[tuple[str, str], tuple[str, ...]] = {}
        self._typed: dict[tuple[str, ...], str] = {}
        for span in sorted((*parse.spans.names, *parse.spans.in_part), key=lambda span: -span.cost):
            typed = parse.context.typed(span.start, span.end)
            for key, names in _named(span.value):
                self._by_column[key, name_key(typed)], self._typed[names] = names, typed

    def hidden(self, arguments: Any) -> Any:
        return _translated(arguments, self._hide)

    def restored(self, arguments: Any) -> Any:
        return _translated(arguments, self._restore)

    def _hide(self, column: str, names: list[str]) -> list[str]:
        record = self.parse.context.record
        if typed := self._typed.get(tuple(names)):
            return names if set(names) <= _OURS else [typed]
        shown = []
        for name in names:
            is_public = (
                name in _OURS
                or (record and name == record.reference)
                or name_key(name) in name_key(self.parse.context.text).split()
            )
            shown.append(name if is_public else self._typed.get((name,)) or self._stand_in(name))
        return shown

    def _stand_in(self, name: str) -> str:
        known = next(
            (key for key, names in self._meant.items() if names == [name]), f"@{len(self._meant) + 1}"
        )
        self._meant[known] = [name]
        return known

    def _restore(self, column: str, names: list[str]) -> list[str]:
        found = (
            self._meant.get(name) or self._by_column.get((column, name_key(name))) or [name] for name in names
        )
        return list(dict.fromkeys(name for each in found for name in each))

    def hints(self) -> Iterator[str]:
        """What the question's own words are in this register."""
        context, found = self.parse.context, defaultdict(list)
        spans = [
            s for s in (*self.parse.spans.names, *self.parse.spans.in_part) if isinstance(s.value, Val | Rec)
        ]
        for span in sorted(spans, key=lambda span: (span.start, span.cost)):
            value, is_inside = (
                span.value,
                any(
                    o.start <= span.start and span.end <= o.end and o.end - o.start > span.end - span.start
                    for o in spans
                ),
            )
            list_ = value.list if isinstance(value, Rec) else value.column.of
            if (
                list_ in context.lists
                and list_ in context.filled
                and not is_inside
                and not all(self.parse.spans.passable[span.start : span.end])
            ):
                what = (
                    f"names records of {list_.name}"
                    if isinstance(value, Rec)
                    else f"is a value of {list_.name}.{value.column.key}"
                )
                found[context.typed(span.start, span.end)].append(what)
        return (f'"{typed}" {", or ".join(list(dict.fromkeys(whats))[:4])}' for typed, whats in found.items())


def _named(value: object) -> Iterator[tuple[str, tuple[str, ...]]]:
    if isinstance(value, Val):
        yield value.column.key, value.values
    elif isinstance(value, Rec):
        links = (link.key for link in value.list.catalog.links() if link.linked is value.list)
        yield from ((key, value.references) for key in ("reference", *links))


def _translated(given: Any, translate: Callable[[str, list[str]], list[str]]) -> Any:
    """What is malformed is left for the tool to judge."""
    if isinstance(given, list):
        return [_translated(each, translate) for each in given]
    if not isinstance(given, dict):
        return given
    found = {name: _translated(value, translate) for name, value in given.items()}
    values, left, right = found.get("values"), found.get("left"), found.get("right")
    if isinstance(values, list) and all(isinstance(each, str) for each in values):
        found["values"] = translate(str(found.get("column")), values)
    if (
        isinstance(left, dict)
        and isinstance(right, dict)
        and isinstance(word := right.get("value"), str)
        and not word[:4].isdigit()
    ):
        found["right"] = right | {"value": translate(str(left.get("column")), [word])[0]}
    return found
