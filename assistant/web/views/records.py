"""The page of each list, and of each record."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import capfirst

from assistant.exchange.writing import CONTENT_TYPES, CellTooLong
from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood, Unsettled
from assistant.query.limits import time_limit
from assistant.query.results import Result
from assistant.query.run import run
from assistant.query.selection import Selection
from assistant.query.serial import url_of
from assistant.register.access import may_read, visible, visible_past
from assistant.register.column_types import PROSE
from assistant.register.display import Cell, rows
from assistant.register.editing import writable
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.register.models import Action, Person, Record
from assistant.register.roles import EDIT_RECORDS
from assistant.register.timeline import entries, last_state, timeline
from assistant.tools.adapter import named_chips
from assistant.web import charts
from assistant.web.addresses import Address
from assistant.web.chips import titles_behind
from assistant.web.compliance import compliance_of
from assistant.web.downloads import exported, spreadsheet
from assistant.web.filter_bar import filter_bar
from assistant.web.guards import SignedInRequest, readable_list
from assistant.web.tables import table_of

_PAGE_SIZE = 50
_LINKED_SHOWN = 6
_CHANGES_SHOWN = 5


def record_list(request: SignedInRequest, list_name: str, file_format: str | None = None) -> HttpResponse:
    list_, person = readable_list(request, list_name), request.user
    context: dict[str, Any] = {"list": list_, "may_add": person.has_perm(EDIT_RECORDS)}
    try:
        address = Address.of(list_, request.GET)
        selection = Selection(person, address.query(person), is_lenient=True)
        if file_format:
            return _export(request, address, selection, file_format)
        with time_limit():
            context |= _contents(address, selection, request.GET.get("page"))
    except Denied:
        raise PermissionDenied from None
    except NotUnderstood as error:
        context |= {"problem": error.message, "is_unsettled": isinstance(error, Unsettled)}
        return render(request, "records/list.html", context, status=400)
    return render(request, "records/list.html", context)


def _contents(address: Address, selection: Selection, page_number: str | None) -> dict[str, Any]:
    page = Paginator(selection.records.defer("search_text"), _PAGE_SIZE).get_page(page_number)
    chips = [
        (chip.text, chip.detail or titles_behind(selection, chip.place), without.url)
        for chip in named_chips(selection.query, selection.chips)
        if (without := address.without(chip))
    ]
    return {
        "page": page,
        "removed_url": _removed_url(selection),
        "formats": CONTENT_TYPES,
        "table": table_of(selection, address, page),
        "chips": chips,
        "bar": filter_bar(selection.names, address),
        "chart": charts.of_records(selection),
    }


def _removed_url(selection: Selection) -> str | None:
    removals = visible_past(selection.person, selection.list).filter(action=Action.REMOVED, is_undone=False)
    return url_of(tree.Query(selection.list.name, tree.Changed("removed"))) if removals.exists() else None


def _export(
    request: SignedInRequest, address: Address, selection: Selection, file_format: str
) -> HttpResponse:
    if file_format not in CONTENT_TYPES:
        raise Http404
    try:
        return spreadsheet(exported(selection, file_format), selection.list, file_format)
    except CellTooLong as error:
        messages.error(request, str(error))
        return redirect(address.url)


def record_page(request: SignedInRequest, list_name: str, record_id: UUID) -> HttpResponse:
    list_, person = readable_list(request, list_name), request.user
    if last_state(person, list_, record_id).filter(action=Action.REMOVED).exists():
        return redirect("record-history", list_name, record_id)
    record = get_object_or_404(visible(person, list_), pk=record_id)
    (row,) = rows(person, [record], [*list_.shown, list_.columns[SHEET]])
    cells = [cell for cell in row.cells if _is_worth_a_line(record, cell)]
    context = {
        "list": list_,
        "record": record,
        "prose": [cell for cell in cells if cell.column.type is PROSE and cell.text],
        "cells": [cell for cell in cells if cell.column.type is not PROSE or _is_blank_of_the_owners(cell)],
        "entries": entries(person, list_, timeline(person, list_, record_id)[:_CHANGES_SHOWN]),
        "may_edit": writable(person, list_).filter(pk=record.pk).exists(),
        "linked": [each for link in list_.incoming if (each := _linked(person, link, record))],
    }
    with suppress(Denied):
        if list_.name == "frameworks":
            context["compliance"] = compliance_of(person, record)
        if list_.name == "indicators":
            measured = tree.Query("measurements", tree.Among("indicator", (record.reference,)))
            context["chart"] = charts.of_records(Selection(person, measured))
    return render(request, "records/record.html", context)


def _is_worth_a_line(record: Record, cell: Cell) -> bool:
    column, list_ = cell.column, cell.column.of
    is_the_title = column is list_.role("title") and cell.text in (record.shown_title, "")
    if column.key == "reference" or is_the_title:  # The page's head has them.
        return False
    if column.heading or not (list_.is_imported or column.key == SHEET):
        return True
    return record.is_phi if column.key == "sensitivity" else bool(cell.text)


def _is_blank_of_the_owners(cell: Cell) -> bool:
    return bool(cell.column.heading and not cell.text)


@dataclass(frozen=True)
class Linked:
    list: List
    place: str
    heading: str
    result: Result


def _linked(person: Person, link: Column, record: Record) -> Linked | None:
    other, event = link.of, link.of.role("event")
    if not may_read(person, other):
        return None
    latest_first = tree.Order(tree.Field(event.key), descending=True) if event else None
    query = tree.Query(other.name, tree.Among(link.key, (record.reference,)), order=latest_first)
    result = run(Selection(person, query), _LINKED_SHOWN)
    for card in result.records:  # Each would name the record of this very page.
        card.facts = [fact for fact in card.facts if fact.name != link.key]
    has_a_twin = sum(each.of is other for each in link.linked.incoming) > 1
    heading = capfirst(other.plural) + (f" · {link.label}" if has_a_twin else "")
    return Linked(other, f"page-{link.key}", heading, result) if result.total else None
