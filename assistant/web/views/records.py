"""The list and the page of each kind."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from assistant.exchange.export import export_list
from assistant.exchange.writing import CONTENT_TYPES, CellTooLong
from assistant.query.errors import Denied, NotUnderstood
from assistant.register.access import may_read, visible
from assistant.register.display import rows
from assistant.register.editing import writable
from assistant.register.extras import as_typed
from assistant.register.kinds import KINDS, Column, Kind, Type
from assistant.register.models import Person
from assistant.register.roles import EDIT_RECORDS
from assistant.register.translations import is_translation, translated
from assistant.tools.addresses import from_query, list_url
from assistant.tools.arguments import arguments_of, is_sortable
from assistant.tools.catalog import COMPLIANCE_SUMMARY, REGISTER_TOOLS, list_tool_name
from assistant.tools.selection import select
from assistant.tools.validation import validated
from assistant.web import charts, controls
from assistant.web.downloads import spreadsheet
from assistant.web.guards import SignedInRequest, readable_kind

_PAGE_SIZE = 50
_LINKED_SHOWN = 6


@dataclass(frozen=True)
class Heading:
    column: Column
    url: str | None
    sort: str | None
    """As aria-sort has it."""


def _arguments(request: SignedInRequest, kind: Kind) -> dict[str, Any]:
    """Raises NotUnderstood."""
    given = {name: value for name, value in from_query(kind, request.GET).items() if name != "page"}
    return validated(arguments_of(kind), given)


def record_list(request: SignedInRequest, kind_name: str, file_format: str | None = None) -> HttpResponse:
    kind, person = readable_kind(request, kind_name), request.user
    try:
        arguments = _arguments(request, kind)
        selection = select(person, kind, arguments)
    except Denied:
        raise PermissionDenied from None
    except NotUnderstood as error:
        return render(request, "records/list.html", {"kind": kind, "problem": error.message}, status=400)
    if file_format:
        return _export(request, kind, arguments, selection.records, file_format)
    columns = [kind.columns[name] for name in kind.card]
    page = Paginator(selection.records, _PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "kind": kind,
        "page": page,
        "formats": CONTENT_TYPES,
        "may_add": person.has_perm(EDIT_RECORDS),
        "rows": rows(person, page, columns),
        "headings": [
            _heading(c, arguments) for c in (kind.columns["reference"], kind.columns["title"], *columns)
        ],
        "chips": [(chip, list_url(kind, _without(arguments, chip.argument))) for chip in selection.chips],
        "bar": controls.filter_bar(kind, arguments),
        "chart": charts.for_list(person, kind, arguments),
    }
    return render(request, "records/list.html", context)


def _export(
    request: SignedInRequest, kind: Kind, arguments: dict[str, Any], records: Any, file_format: str
) -> HttpResponse:
    if file_format not in CONTENT_TYPES:
        raise Http404
    try:
        content = export_list(request.user, kind, records, file_format)
    except CellTooLong as error:
        messages.error(request, str(error))
        return redirect(list_url(kind, arguments))
    return spreadsheet(content, kind, file_format)


def _without(arguments: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in arguments.items() if key != name}


def _heading(column: Column, arguments: dict[str, Any]) -> Heading:
    sort = {column.name: "ascending", f"-{column.name}": "descending"}.get(arguments.get("order_by", ""))
    starts_high = column.type is Type.NUMBER or column.is_ranked
    descends = sort == "ascending" if sort else starts_high
    url = list_url(column.kind, arguments | {"order_by": "-" * descends + column.name})
    return Heading(column, url if is_sortable(column) else None, sort)


def record_page(request: SignedInRequest, kind_name: str, record_id: UUID) -> HttpResponse:
    kind, person = readable_kind(request, kind_name), request.user
    record = get_object_or_404(visible(person, kind), pk=record_id)
    [row] = rows(person, [record], [c for c in kind.columns.values() if c.name not in ("reference", "title")])
    is_own_scope = kind.name == "scopes"
    context = {
        "kind": kind,
        "record": record,
        "prose": [
            (column, text)
            for column in kind.columns_of(Type.PROSE)
            if column.name != "title" and (text := translated(record, column.name))
        ],
        "cells": [
            c
            for c in row.cells
            if c.column.type is not Type.PROSE and not (is_own_scope and c.column.name == "scope")
        ],
        "extra": _extra(record),
        "may_edit": writable(person, kind).filter(pk=record.pk).exists(),
        "linked": _linked(person, record),
    }
    if kind.name == "frameworks":
        context["compliance"] = REGISTER_TOOLS[COMPLIANCE_SUMMARY].run(person, {"id": str(record.pk)}, 1)
    if kind.name == "indicators":
        context["chart"] = charts.for_list(person, KINDS["measurements"], {"indicator_id": str(record.pk)})
    return render(request, "records/record.html", context)


def _extra(record: Any) -> list[tuple[str, str]]:
    labels = {
        as_typed(name): _("{column}, as typed").format(column=column.label)
        for name, column in record.kind.columns.items()
    }
    return [(labels.get(name, name), text) for name, text in record.extra.items() if not is_translation(name)]


def _linked(person: Person, record: Any) -> list[tuple[Kind, Any]]:
    found = []
    for link in (link for link in record.kind.incoming.values() if may_read(person, link.kind)):
        arguments = {
            link.name: [record.reference],
            "order_by": link.kind.happened and f"-{link.kind.happened}",
        }
        result = REGISTER_TOOLS[list_tool_name(link.kind)].run(person, arguments, _LINKED_SHOWN)
        if result.total:
            found.append((link.kind, result))
    return found
