"""Two groupings as a table."""

from collections import Counter
from dataclasses import dataclass
from typing import ClassVar

from assistant.query import tree
from assistant.query.paths import column_behind
from assistant.query.results import Group
from assistant.register.column_types import NUMBER
from assistant.register.lists import List


@dataclass(frozen=True)
class Table:
    template: ClassVar[str] = "charts/table.html"
    leads: ClassVar[bool] = True
    headings: list[str]
    rows: list[tuple[Group, list[Group | None]]]


def cross_table(list_: List, across: tree.Value, groups: list[Group]) -> Table:
    parts = [part for group in groups for part in group.groups]
    labels = {part.value: part.label for part in parts}
    values = _in_order(list_, across, parts)

    def cells(group: Group) -> list[Group | None]:
        by_value = {part.value: part for part in group.groups}
        return [by_value.get(value) for value in values]

    return Table([labels[value] for value in values], [(group, cells(group)) for group in groups])


def _in_order(list_: List, across: tree.Value, parts: list[Group]) -> list[str | None]:
    """By time, by rank, as declared, or else the largest first. No one row need have all the values."""
    column = column_behind(list_, across)
    totals = Counter[str | None]()
    for part in parts:
        totals[part.value] += part.count

    def place(value: str | None) -> tuple[int, float, str]:
        if value is None:
            return 2, 0, ""
        if column and column.type is NUMBER:
            return 0, -float(value), ""
        if not column or column.type.is_ordered:
            return 0, 0, value
        known = column.values.get(column.key_of(value))
        if column.is_ranked and known and known.rank is not None:
            return 0, -known.rank, value
        if value in column.built_in_values:
            return 0, column.built_in_values.index(value), ""
        return 1, -totals[value], value

    return sorted(totals, key=place)
