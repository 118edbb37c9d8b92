"""A list's settings, teaching it a word, and deleting it or one of its sheets."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from assistant.query.names import Names
from assistant.register.deletion import Deletion
from assistant.register.editing import changing_register, machine_user
from assistant.register.kinds import SHEET
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.register.roles import EDIT_RECORDS, MANAGE_LISTS
from assistant.register.writing import Writer
from assistant.web import drafts
from assistant.web.guards import SignedInRequest, needs, readable_list
from assistant.web.list_form import ListForm
from assistant.web.teaching import TeachingForm


@needs(EDIT_RECORDS)
def settings_page(request: SignedInRequest, list_name: str) -> HttpResponse:
    if request.method != "POST":
        return _settings_page(request, _list_form(request, list_name))
    with changing_register():
        form = _list_form(request, list_name)
        if form.is_valid():
            form.save()
            messages.success(request, _("The settings are saved."))
            return redirect("list-settings", list_name)
    return _settings_page(request, form)


def _list_form(request: SignedInRequest, list_name: str) -> ListForm:
    readable_list(request, list_name)
    writer = Writer(machine_user())
    return ListForm(writer, request.user, writer.catalog[list_name], drafts.form_data(request))


def _settings_page(request: SignedInRequest, form: ListForm) -> HttpResponse:
    list_, person = form.list, request.user
    context = {
        "list": list_,
        "form": form,
        "author": drafts.signature(request),
        "sheets": Names(person).values(list_.columns[SHEET]),
        "may_delete_sheets": _may_delete(person, list_, is_whole=False),
        "may_delete": _may_delete(person, list_, is_whole=True),
    }
    return render(request, "lists/settings.html", context)


def _may_delete(person: Person, list_: List, is_whole: bool) -> bool:
    """Someone with scopes could not be told how many records would go."""
    if person.reach is not None:
        return False
    return not is_whole or (not list_.kind and person.has_perm(MANAGE_LISTS))


@needs(EDIT_RECORDS)
def delete_records(request: SignedInRequest, list_name: str) -> HttpResponse:
    """A whole own list or, with `sheet`, all that one sheet gave to any list."""
    list_, person, sheet = readable_list(request, list_name), request.user, request.GET.get("sheet")
    sheets = list_.columns[SHEET]
    if not _may_delete(person, list_, is_whole=not sheet):
        raise PermissionDenied
    if sheet and sheet not in sheets.values:
        raise Http404
    deletion = Deletion.of_sheet(person, list_, sheet) if sheet else Deletion.of_list(person, list_)
    title = sheets.value_label(sheet) if sheet else list_.plural
    if request.method == "POST":
        with changing_register():
            readable_list(request, list_name)
            if deletion.carry_out_if_confirmed(request.POST.get("count", "")):
                messages.success(request, _("{name} is deleted.").format(name=title))
                return redirect("records", list_name) if sheet else redirect("home")
    context = {"list": list_, "title": title, "deletion": deletion}
    return render(request, "lists/delete.html", context, status=409 if request.method == "POST" else 200)


@needs(EDIT_RECORDS)
def teach(request: SignedInRequest) -> HttpResponse:
    initial = {"word": request.GET.get("word", ""), "list": request.GET.get("list", "")}
    form = TeachingForm(request.user, initial, drafts.form_data(request))
    if request.method == "POST" and form.is_valid():
        with changing_register():
            list_name = form.save()
        if list_name:
            messages.success(request, _("“{word}” is now understood.").format(word=form.cleaned_data["word"]))
            return redirect("list-settings", list_name)
    return render(request, "lists/teach.html", {"form": form, "author": drafts.signature(request)})
