"""Creating, editing and deleting one record."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from assistant.register.access import visible
from assistant.register.editing import lock_register, writable
from assistant.register.kinds import KINDS, Kind, Type
from assistant.register.models import Person, ScopeLimit
from assistant.register.roles import EDIT_RECORDS
from assistant.web.guards import SignedInRequest, needs, readable_kind
from assistant.web.record_form import RecordForm


@needs(EDIT_RECORDS)
def edit_record(request: SignedInRequest, kind_name: str, record_id: UUID | None = None) -> HttpResponse:
    kind, person = readable_kind(request, kind_name), request.user

    def form(data: Any = None) -> RecordForm:
        return RecordForm(person, _own(person, kind, record_id) if record_id else kind.model(), data)

    if request.method != "POST":
        return _form_page(request, form())
    with transaction.atomic():
        lock_register()
        posted = form(request.POST)
        record = posted.save() if posted.is_valid() else None
    if not record:
        return _form_page(request, posted)
    messages.success(request, _("{name} is saved.").format(name=record.reference))
    return redirect(record)


def _form_page(request: SignedInRequest, form: RecordForm) -> HttpResponse:
    owners = Person.objects.filter(is_active=True).values_list("name", flat=True)
    return render(request, "records/edit.html", {"form": form, "kind": form.kind, "owners": owners})


@needs(EDIT_RECORDS)
def delete_record(request: SignedInRequest, kind_name: str, record_id: UUID) -> HttpResponse:
    kind, person = readable_kind(request, kind_name), request.user
    if request.method == "POST":
        with transaction.atomic():
            lock_register()
            record = _own(person, kind, record_id)
            if not _obstacles(person, record):
                record.delete()
                messages.success(request, _("{name} is deleted.").format(name=record.reference))
                return redirect("records", kind.name)
    record = _own(person, kind, record_id)
    context = {"kind": kind, "record": record, "obstacles": _obstacles(person, record)}
    return render(request, "records/delete.html", context, status=409 if request.method == "POST" else 200)


def _own(person: Person, kind: Kind, record_id: UUID) -> Any:
    record = get_object_or_404(visible(person, kind), pk=record_id)
    if not writable(person, kind).filter(pk=record_id).exists():
        raise PermissionDenied
    return record


def _obstacles(person: Person, record: Any) -> list[str]:
    """Why it cannot be deleted. Records that the person may not see are neither named nor counted."""
    links = [c for kind in KINDS.values() for c in kind.columns_of(Type.LINK) if c.target is record.kind]
    used = [link for link in links if link.kind.model.objects.filter(**{link.name: record}).exists()]
    found = [
        _("Linked {kinds}: {count}").format(kinds=link.kind.plural, count=count)
        for link in used
        if (count := visible(person, link.kind).filter(**{link.name: record}).count())
    ]
    if record.kind.name == "scopes" and ScopeLimit.objects.filter(scope=record).exists():
        found.append(_("Someone is limited to this scope."))
    return found or ([_("It is in use.")] if used else [])
