"""The values that no cell holds: facts on an answer's cards, and columns on its page and in its export."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.groups import format_figure
from assistant.query.paths import column_behind
from assistant.query.selection import Selection
from assistant.register.display import format_value
from assistant.register.lists import Column


@dataclass(frozen=True)
class Computed:
    value: tree.Value
    label: str
    expression: Any
    column: Column | None
    """The one whose values, and unit, it has."""

    @property
    def is_a_word(self) -> bool:
        return bool(self.column and not self.column.type.is_ordered)

    def text(self, stored: Any) -> str:
        if stored is None:
            return ""
        if self.column and self.is_a_word:
            return format_value(self.column, stored)
        return format_figure(self.column, stored)

    def cell(self, stored: Any) -> Any:
        return self.text(stored) if self.is_a_word and stored is not None else stored


def computed_columns(selection: Selection) -> list[Computed]:
    """A count of linked records, a column of one, or a difference, where the query tests or sorts on it."""
    query, list_, compiler = selection.query, selection.list, selection.compiler
    sorted_by = [query.order.by] if query.order and not query.by else []
    found = []
    for value in dict.fromkeys([*tree.compared(query.where), *sorted_by]):
        is_linked_column = isinstance(value, tree.Field) and value.via
        if is_linked_column or isinstance(value, tree.COMPUTED):
            with suppress(NotUnderstood):  # A record has several, so none can stand for it.
                column, expression = column_behind(list_, value), compiler.value(list_, value)
                if column and not column.type.is_ordered:
                    expression = compiler.grouping(list_, value)
                found.append(Computed(value, selection.describer.value(list_, value), expression, column))
    return found
