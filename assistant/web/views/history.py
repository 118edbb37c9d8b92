"""A record's timeline, restoring and erasing, and the imports with their undoing."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, cast
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import Count, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from assistant.errors import Unavailable
from assistant.jobs.models import Job
from assistant.jobs.queue import TooMany
from assistant.jobs.undoing import latest_undo, submit_undo
from assistant.query.sql import ByCodePoint
from assistant.register import catalog
from assistant.register.access import readable_lists, visible_past
from assistant.register.deletion import Deletion
from assistant.register.display import Cell, rows
from assistant.register.editing import changing_register, writable
from assistant.register.erasure import erase_records, may_erase
from assistant.register.lists import List
from assistant.register.models import Action, Means, Person, Record, Write
from assistant.register.restoring import NotRestored, restore_cell, restore_record
from assistant.register.roles import EDIT_RECORDS
from assistant.register.timeline import Entry, entries, last_state, timeline
from assistant.register.undoing import imports_seen_by, may_undo
from assistant.register.writing import Writer
from assistant.web.guards import SignedInRequest, needs, readable_list
from assistant.web.waiting import for_a_bulk_worker

_PAGE_SIZE = 50


def _rows_of(page: Page) -> QuerySet[Any]:
    return cast("QuerySet[Any]", page.object_list)


def _may_restore(person: Person, last: Any) -> bool:
    return person.has_perm(EDIT_RECORDS) and (person.reach is None or last.scope_id in person.reach)


def record_history(request: SignedInRequest, list_name: str, record_id: UUID) -> HttpResponse:
    list_, person = readable_list(request, list_name), request.user
    last = get_object_or_404(last_state(person, list_, record_id))
    page = Paginator(timeline(person, list_, record_id), _PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "list": list_,
        "record": last,
        "page": page,
        "entries": entries(person, list_, _rows_of(page)),
        "cells": _last_cells(person, list_, last) if last.is_removed else [],
        "may_restore": _may_restore(person, last),
        "may_erase": may_erase(person),
    }
    return render(request, "history/record.html", context)


def _last_cells(person: Person, list_: List, last: Any) -> list[Cell]:
    [row] = rows(person.on(timezone.localdate()), [last], list_.shown)
    return [cell for cell in row.cells if cell.text]


@require_POST
@needs(EDIT_RECORDS)
def restore(request: SignedInRequest, list_name: str, record_id: UUID) -> HttpResponse:
    """One earlier value, named `state:column`, or else the removed record."""
    list_, person = readable_list(request, list_name), request.user
    try:
        with changing_register():
            last = get_object_or_404(last_state(person, list_, record_id))
            if not _may_restore(person, last):
                raise PermissionDenied
            writer = Writer(person)
            if "value" in request.POST:
                _restore_value(writer, list_, record_id, request.POST["value"])
            elif last.is_removed:
                restore_record(writer, record_id, last)
            writer.save(Write.by(person, Means.RESTORATION))
        messages.success(request, _("{name} is saved.").format(name=last.reference))
    except NotRestored as error:
        messages.error(request, str(error))
    return redirect("record-history", list_name, record_id)


def _restore_value(writer: Writer, list_: List, record_id: UUID, named: str) -> None:
    number, _colon, key = named.partition(":")
    if not (number.isascii() and number.isdecimal() and len(number) < 18):
        raise Http404
    state = get_object_or_404(visible_past(writer.person, list_), pk=record_id, number=number)
    restore_cell(writer, get_object_or_404(writable(writer.person, list_), pk=record_id), state, key)


def erase(request: SignedInRequest, list_name: str, record_id: UUID) -> HttpResponse:
    list_, person = readable_list(request, list_name), request.user
    if not may_erase(person):
        raise PermissionDenied
    last = get_object_or_404(last_state(person, list_, record_id))
    deletion = Deletion.of_record(person, list_, Record(pk=record_id))
    if request.method == "POST":
        with changing_register():
            ids = {record_id, *deletion.records.values_list("pk", flat=True)}
            if deletion.carry_out_if_confirmed(request.POST.get("count", "")):
                erase_records(person, list_, ids)
                messages.success(request, _("The record is erased, with its history."))
                return redirect("records", list_.name)
    context = {"list": list_, "record": last, "deletion": deletion, "erases": True}
    return render(request, "records/delete.html", context, status=409 if request.method == "POST" else 200)


@dataclass(frozen=True)
class Imported:
    write: Write
    lists: list[List]
    created: int
    changed: int
    removed: int


def _summaries(person: Person, writes: list[Write]) -> list[Imported]:
    """Of what this person may see."""
    states = visible_past(person, *readable_lists(person)).filter(write__in=writes).order_by()
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    lists: dict[int, dict[List, None]] = defaultdict(dict)
    for write, name, action, count in states.values_list("write", "list", "action").annotate(Count("number")):
        counts[write][action] += count
        if action != Action.FOLLOWED:
            lists[write][catalog.current()[name]] = None
    return [
        Imported(
            write,
            list(lists[write.pk]),
            sum(counts[write.pk][action] for action in (Action.FIRST, Action.ADDED, Action.RESTORED)),
            counts[write.pk][Action.CHANGED],
            counts[write.pk][Action.REMOVED],
        )
        for write in writes
    ]


@needs(EDIT_RECORDS)
def imports(request: SignedInRequest) -> HttpResponse:
    person = request.user
    writes = imports_seen_by(person).select_related("person", "undone_by")
    page = Paginator(writes, _PAGE_SIZE).get_page(request.GET.get("page"))
    erasures = Write.objects.filter(means=Means.ERASURE).select_related("person").order_by("-pk")
    lists = catalog.current()
    context = {
        "page": page,
        "imports": _summaries(person, list(page)),
        "erasures": [
            (write, lists[write.label].plural if write.label in lists else write.label)
            for write in (erasures if may_erase(person) else ())
        ],
    }
    return render(request, "history/imports.html", context)


@needs(EDIT_RECORDS)
def one_import(request: SignedInRequest, number: int) -> HttpResponse:
    person = request.user
    write = get_object_or_404(imports_seen_by(person), pk=number)
    job = latest_undo(person, number)
    if job and not job.is_over:
        return redirect("past-import", number) if request.method == "POST" else _waiting(request, write, job)
    if request.method == "POST":
        _undo(request, number)
        return redirect("past-import", number)
    if request.headers.get("HX-Request"):
        return HttpResponseClientRefresh()
    [summary] = _summaries(person, [write])
    states = visible_past(person, *summary.lists).filter(write=write).exclude(action=Action.FOLLOWED)
    page = Paginator(states.order_by("list", ByCodePoint("sort_key"), "number"), _PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    numbers = list(_rows_of(page).values_list("number", flat=True))
    found: list[Entry] = []
    for list_ in sorted(summary.lists, key=lambda each: each.name):
        found += entries(person, list_, states.filter(list=list_.name, number__in=numbers))
    context = {"summary": summary, "write": write, "page": page, "entries": found, "job": job}
    return render(request, "history/import.html", context | {"may_undo": may_undo(person, write)})


def _undo(request: SignedInRequest, number: int) -> None:
    try:
        submit_undo(request.user, number)
    except (TooMany, Unavailable):
        messages.error(request, _("The queue is full or cannot be reached. Try again in a moment."))


def _waiting(request: SignedInRequest, write: Write, job: Job) -> HttpResponse:
    stage = _("Undoing the import…") if job.state == Job.State.RUNNING else for_a_bulk_worker()
    template = "imports/progress.html" if request.headers.get("HX-Request") else "history/import.html"
    return render(request, template, {"write": write, "stage": stage})
