"""One page of a list, as a table."""

from dataclasses import dataclass

from django.core.paginator import Page

from assistant.query import tree
from assistant.query.computed import computed_columns
from assistant.query.footing import columns_used
from assistant.query.selection import Selection
from assistant.register.access import records_on
from assistant.register.column_types import NUMBER
from assistant.register.display import Row, rows
from assistant.register.kinds import SHEET
from assistant.register.lists import Column
from assistant.tools.arguments import is_sortable
from assistant.web.addresses import Address
from assistant.web.controls import columns_in_use


@dataclass(frozen=True)
class Heading:
    label: str
    url: str | None = None
    sort: str | None = None
    """As aria-sort has it."""
    is_number: bool = False


@dataclass(frozen=True)
class Table:
    headings: list[Heading]
    rows: list[tuple[Row, list[str]]]
    """Each with the values that the query computes for it."""


def table_of(selection: Selection, address: Address, page: Page) -> Table:
    list_, order = selection.list, selection.query.order
    title, columns, computed = list_.role("title"), _columns(selection, address), computed_columns(selection)
    headings = [
        _heading(list_.columns["reference"], address, order),
        _heading(title, address, order) if title else Heading(list_.singular),
        *(Heading(each.label, is_number=True) for each in computed),
        *(_heading(column, address, order) for column in columns),
    ]
    found = rows(selection.person, page, columns)
    on_the_page = records_on(selection.person.day).filter(pk__in=[row.record.pk for row in found])
    stored = [(each, dict(on_the_page.values_list("pk", each.expression))) for each in computed]
    return Table(headings, [(row, [each.text(of[row.record.pk]) for each, of in stored]) for row in found])


def _columns(selection: Selection, address: Address) -> list[Column]:
    """An owner's are all there, in their order. Those that an answer turned on come first, to be in sight."""
    list_ = selection.list

    def used_by(query: tree.Query) -> list[Column]:
        return [column for column in columns_used(list_, query) if column.of is list_ and column.key != SHEET]

    headed = [column for column in list_.shown if column.heading]
    usual = [*headed, *columns_in_use(list_)] if list_.is_imported else [*list_.card, *headed]
    answered = Selection(selection.person, address.base, is_lenient=True, names=selection.names, is_dry=True)
    leading = used_by(answered.asked)
    naming = (list_.columns["reference"], list_.role("title"))
    return [c for c in dict.fromkeys([*leading, *usual, *used_by(selection.query)]) if c not in naming]


def _heading(column: Column, address: Address, order: tree.Order | None) -> Heading:
    if not is_sortable(column):
        return Heading(column.label)
    if order and order.by == tree.Field(column.key):
        sort, next_descends = "descending" if order.descending else "ascending", not order.descending
    else:
        sort, next_descends = None, column.type is NUMBER or column.is_ranked
    url = address.with_arguments(order_by="-" * next_descends + column.key).url
    return Heading(column.label, url, sort, column.type is NUMBER)
