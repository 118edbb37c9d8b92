"""Creating, editing and deleting one record."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from assistant.register import deletion
from assistant.register.access import visible
from assistant.register.editing import lock_register, writable
from assistant.register.lists import List
from assistant.register.models import Person, Record
from assistant.register.roles import EDIT_RECORDS
from assistant.register.writing import Writer
from assistant.web.guards import SignedInRequest, needs, readable_list
from assistant.web.record_form import NEW_ID, RecordForm


@needs(EDIT_RECORDS)
def edit_record(request: SignedInRequest, list_name: str, record_id: UUID | None = None) -> HttpResponse:
    list_, person = readable_list(request, list_name), request.user

    def form(data: Any = None) -> RecordForm:
        return RecordForm(
            Writer(person), _own(person, list_, record_id) if record_id else Record(list=list_name), data
        )

    if request.method != "POST":
        return _form_page(request, list_, form())
    with transaction.atomic():
        lock_register()
        if not record_id and (made := _already_made(request, list_)):
            return redirect(made)
        posted = form(request.POST)
        record = posted.save() if posted.is_valid() else None
    if not record:
        return _form_page(request, list_, posted)
    messages.success(request, _("{name} is saved.").format(name=record.reference))
    return redirect(record)


def _already_made(request: SignedInRequest, list_: List) -> Record | None:
    with suppress(ValidationError):
        if Record.objects.filter(pk=request.POST.get(NEW_ID) or None).exists():
            return get_object_or_404(visible(request.user, list_), pk=request.POST[NEW_ID])
    return None


def _form_page(request: SignedInRequest, list_: List, form: RecordForm) -> HttpResponse:
    return render(request, "records/edit.html", {"form": form, "list": list_})


@needs(EDIT_RECORDS)
def delete_record(request: SignedInRequest, list_name: str, record_id: UUID) -> HttpResponse:
    list_, person = readable_list(request, list_name), request.user
    record = _own(person, list_, record_id)
    doomed = deletion.with_requirements(Record.objects.filter(pk=record.pk))
    if request.method == "POST":
        with transaction.atomic():
            lock_register()
            _own(person, list_, record_id)
            # A framework's requirements go with it, if their number is the one that was confirmed.
            is_confirmed = request.POST.get("count", "1") == str(doomed.count())
            if is_confirmed and not deletion.obstacles(person, list_.catalog, doomed):
                deletion.delete(doomed)
                messages.success(request, _("{name} is deleted.").format(name=record.reference))
                return redirect("records", list_.name)
    count = doomed.count()
    context = {
        "list": list_,
        "record": record,
        "count": count,
        "requirements": count > 1 and list_.catalog["requirements"].counted(count - 1),
        "obstacles": deletion.obstacles(person, list_.catalog, doomed),
    }
    return render(request, "records/delete.html", context, status=409 if request.method == "POST" else 200)


def _own(person: Person, list_: List, record_id: UUID) -> Record:
    record = get_object_or_404(visible(person, list_), pk=record_id)
    if not writable(person, list_).filter(pk=record_id).exists():
        raise PermissionDenied
    return record
