"""Keeping the register's values and names out of a prompt.

The vocabulary turns "Priya" into a full name, and a title into a reference. Those are record data, so the
model is given the asker's own words, or a stand-in such as `@1`, and its plan is translated back.
"""

from collections import defaultdict
from collections.abc import Iterator

from assistant.planner.builtin.items import Rec, Val
from assistant.planner.builtin.reading import Parse
from assistant.planner.model.renaming import renamed
from assistant.query import tree
from assistant.query.names import ME
from assistant.register.lists import Column
from assistant.register.text import name_key

Names = tuple[str, ...]
Place = tuple[str, str] | None
"""A list's name and a column's key. The two readings may each have a catalog of their own."""


class StandIns:
    def __init__(self, sent: Parse, own: Parse):
        """`sent` has read the question against the records that may leave, and `own` against all."""
        self._meant: dict[str, Names] = {}
        self._typed = {(_place(column), names): typed for column, names, typed, _cost in _meanings(sent)}
        self._meanings: dict[tuple[Place, str], list[tuple[int, Names]]] = defaultdict(list)
        for column, names, typed, cost in _meanings(own):
            self._meanings[_place(column), name_key(typed)].append((cost, names))

    def stand_in(self, *names: str) -> str:
        """One for them all, so that not even their number shows."""
        known = (key for key, meant in self._meant.items() if meant == names)
        key = next(known, f"@{len(self._meant) + 1}")
        self._meant[key] = names
        return key

    def hidden(self, query: tree.Query) -> tree.Query:
        return renamed(query, self._hide)

    def restored(self, query: tree.Query) -> tree.Query:
        return renamed(query, self._restore)

    def _hide(self, column: Column | None, names: Names) -> Names:
        ours = {ME, "yes", "no", *(column.built_in_values if column else ())}
        shown, left = [name for name in names if name in ours], [name for name in names if name not in ours]
        for (of, meant), typed in sorted(self._typed.items(), key=lambda item: -len(item[0][1])):
            if of == _place(column) and set(meant) <= set(left):
                shown.append(typed)
                left = [name for name in left if name not in meant]
        return (*shown, self.stand_in(*left)) if left else tuple(shown)

    def _restore(self, column: Column | None, names: Names) -> Names:
        found = (self._meant.get(name) or self._meaning(column, name) for name in names)
        return tuple(dict.fromkeys(name for each in found for name in each))

    def _meaning(self, column: Column | None, typed: str) -> Names:
        """Words that fit two people stay as they are, for the resolver to ask which."""
        meanings = self._meanings.get((_place(column), name_key(typed)), [])
        lowest = min((cost for cost, _names in meanings), default=0)
        likeliest = {names for cost, names in meanings if cost == lowest}
        is_ours = column is not None and typed in column.built_in_values and not column.heading
        return likeliest.pop() if len(likeliest) == 1 and not is_ours else (typed,)


def _place(column: Column | None) -> Place:
    return (column.of.name, column.key) if column else None


def _meanings(parse: Parse) -> Iterator[tuple[Column, Names, str, int]]:
    """What each run of words names in each column, the likeliest last."""
    for span in sorted((*parse.spans.names, *parse.spans.in_part), key=lambda span: -span.cost):
        named, typed = span.value, parse.context.typed(span.start, span.end)
        if isinstance(named, Val):
            yield named.column, named.values, typed, span.cost
        elif isinstance(named, Rec):
            links = (link for link in named.list.catalog.links() if link.linked is named.list)
            for column in (named.list.columns["reference"], *links):
                yield column, named.references, typed, span.cost
