"""The page of each list, and of each record."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from assistant.exchange.export import export_list
from assistant.exchange.writing import CONTENT_TYPES, CellTooLong
from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood, Unsettled
from assistant.query.results import Result
from assistant.query.run import run
from assistant.query.selection import Selection
from assistant.query.sql import time_limit
from assistant.register.access import may_read, visible
from assistant.register.column_types import NUMBER, PROSE
from assistant.register.display import rows
from assistant.register.editing import writable
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.register.models import Person, Record
from assistant.register.roles import EDIT_RECORDS
from assistant.tools.adapter import named_chips
from assistant.tools.arguments import is_sortable
from assistant.tools.catalog import COMPLIANCE_SUMMARY, REGISTER_TOOLS
from assistant.web import charts, controls
from assistant.web.addresses import Address
from assistant.web.downloads import spreadsheet
from assistant.web.guards import SignedInRequest, readable_list

_PAGE_SIZE = 50
_LINKED_SHOWN = 6


@dataclass(frozen=True)
class Heading:
    label: str
    url: str | None
    sort: str | None
    """As aria-sort has it."""


def record_list(request: SignedInRequest, list_name: str, file_format: str | None = None) -> HttpResponse:
    list_, person = readable_list(request, list_name), request.user
    context: dict[str, Any] = {"list": list_, "may_add": person.has_perm(EDIT_RECORDS)}
    try:
        address = Address.of(list_, request.GET)
        selection = Selection(person, address.query(person), is_lenient=True)
        if file_format:
            return _export(request, address, selection, file_format)
        with time_limit():
            context |= _table(request, address, selection)
    except Denied:
        raise PermissionDenied from None
    except NotUnderstood as error:
        context |= {"problem": error.message, "is_unsettled": isinstance(error, Unsettled)}
        return render(request, "records/list.html", context, status=400)
    return render(request, "records/list.html", context)


def _table(request: SignedInRequest, address: Address, selection: Selection) -> dict[str, Any]:
    list_, query = selection.list, selection.query
    naming = [list_.columns["reference"], list_.role("title")]
    usual = (
        [c for c in list_.shown if c.heading] + list_.card
        if list_.is_imported
        else list_.card + [c for c in list_.shown if c.heading]
    )
    columns = [
        c for c in dict.fromkeys([*usual, *(list_.columns[key] for key in query.show)]) if c not in naming
    ]
    page = Paginator(selection.records.defer("search_text"), _PAGE_SIZE).get_page(request.GET.get("page"))
    return {
        "page": page,
        "formats": CONTENT_TYPES,
        "rows": rows(request.user, page, columns),
        "headings": [_heading(column, address, query) for column in (*naming, *columns)],
        "chips": [(chip, address.without(chip.argument).url) for chip in named_chips(query, selection.chips)],
        "bar": controls.filter_bar(selection.names, address),
        "chart": charts.for_list(selection),
    }


def _export(
    request: SignedInRequest, address: Address, selection: Selection, file_format: str
) -> HttpResponse:
    if file_format not in CONTENT_TYPES:
        raise Http404
    try:
        content = export_list(request.user, selection.list, selection.records, file_format)
    except CellTooLong as error:
        messages.error(request, str(error))
        return redirect(address.url)
    return spreadsheet(content, selection.list, file_format)


def _heading(column: Column | None, address: Address, query: tree.Query) -> Heading:
    if not column:
        return Heading(address.list.singular, None, None)
    is_sorted = query.order and query.order.by == tree.Field(column.key)
    sort = ("descending" if query.order.descending else "ascending") if query.order and is_sorted else None
    descends = sort == "ascending" if sort else column.type is NUMBER or column.is_ranked
    url = address.with_arguments(order_by="-" * descends + column.key).url
    return Heading(column.label, url if is_sortable(column) else None, sort)


def record_page(request: SignedInRequest, list_name: str, record_id: UUID) -> HttpResponse:
    list_, person = readable_list(request, list_name), request.user
    record = get_object_or_404(visible(person, list_), pk=record_id)
    columns = [c for c in (*list_.shown, list_.columns[SHEET]) if c.key != "reference"]
    cells = [
        cell
        for cell in rows(person, [record], columns)[0].cells
        if cell.text != record.shown_title or cell.column is not list_.role("title")
        if cell.text or cell.column.heading or not (list_.is_imported or cell.column.key in (SHEET, "title"))
    ]
    context = {
        "list": list_,
        "record": record,
        "prose": [cell for cell in cells if cell.column.type is PROSE and cell.text],
        "cells": [cell for cell in cells if cell.column.type is not PROSE],
        "may_edit": writable(person, list_).filter(pk=record.pk).exists(),
        "linked": _linked(person, list_, record),
    }
    if list_.name == "frameworks":
        context["compliance"] = REGISTER_TOOLS[COMPLIANCE_SUMMARY].run(person, {"id": str(record.pk)}, 1)
    if list_.name == "indicators":
        measured = tree.Query("measurements", tree.Among("indicator", (record.reference,)))
        context["chart"] = charts.for_list(Selection(person, measured))
    return render(request, "records/record.html", context)


def _linked(person: Person, list_: List, record: Record) -> list[tuple[List, Result]]:
    found = []
    for link in (link for link in list_.incoming if may_read(person, link.of)):
        event = link.of.role("event")
        where = tree.Among(link.key, (record.reference,))
        query = tree.Query(link.of.name, where, order=event and tree.Order(tree.Field(event.key), True))
        if (result := run(Selection(person, query), _LINKED_SHOWN)).total:
            found.append((link.of, result))
    return found
