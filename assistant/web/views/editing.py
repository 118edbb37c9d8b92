"""Creating, editing and deleting one record."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from assistant.query.cards import cards
from assistant.register.access import visible
from assistant.register.deletion import Deletion
from assistant.register.editing import changing_register, writable
from assistant.register.lists import List
from assistant.register.models import Person, Record
from assistant.register.roles import EDIT_RECORDS
from assistant.register.writing import Writer
from assistant.tools.search import search_everywhere
from assistant.web import drafts
from assistant.web.guards import SignedInRequest, needs, readable_list
from assistant.web.record_form import RecordForm, id_of_new

_MOST_OPTIONS = 8


@needs(EDIT_RECORDS)
def edit_record(request: SignedInRequest, list_name: str, record_id: UUID | None = None) -> HttpResponse:
    if request.method != "POST":
        return _form_page(request, _form(request, list_name, record_id))
    with changing_register():
        form = _form(request, list_name, record_id)
        saved = Record.objects.filter(pk=form.record.pk).first() if form.is_new else None
        if not saved and form.is_valid():
            saved = form.save()
            messages.success(request, _("{name} is saved.").format(name=saved.reference))
    return redirect(saved) if saved else _form_page(request, form)


def _form(request: SignedInRequest, list_name: str, record_id: UUID | None) -> RecordForm:
    list_, person = readable_list(request, list_name), request.user
    record = _own(person, list_, record_id) if record_id else Record(id_of_new(request.POST), list=list_name)
    return RecordForm(Writer(person), record, drafts.form_data(request))


def _form_page(request: SignedInRequest, form: RecordForm) -> HttpResponse:
    context = {"form": form, "list": form.list, "author": drafts.signature(request)}
    return render(request, "records/edit.html", context)


@require_GET
def link_options(request: SignedInRequest, list_name: str) -> HttpResponse:
    """The records that a link field offers for what is typed in it."""
    list_, person, text = readable_list(request, list_name), request.user, request.GET.get("q", "")
    if text.strip():
        offered = search_everywhere(person, text, _MOST_OPTIONS, only=list_)
    else:
        offered = cards(person, list_, visible(person, list_)[:_MOST_OPTIONS])
    return render(request, "records/link_options.html", {"list": list_, "cards": offered})


@needs(EDIT_RECORDS)
def delete_record(request: SignedInRequest, list_name: str, record_id: UUID) -> HttpResponse:
    list_, person = readable_list(request, list_name), request.user
    record = _own(person, list_, record_id)
    deletion = Deletion.of_record(person, list_, record)
    if request.method == "POST":
        with changing_register():
            _own(person, list_, record_id)
            if deletion.carry_out_if_confirmed(request.POST.get("count", "1")):
                messages.success(request, _("{name} is deleted.").format(name=record.reference))
                return redirect("records", list_.name)
    context = {"list": list_, "record": record, "deletion": deletion}
    return render(request, "records/delete.html", context, status=409 if request.method == "POST" else 200)


def _own(person: Person, list_: List, record_id: UUID) -> Record:
    record = get_object_or_404(visible(person, list_), pk=record_id)
    if not writable(person, list_).filter(pk=record_id).exists():
        raise PermissionDenied
    return record
