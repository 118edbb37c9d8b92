"""A list's settings, teaching it a word, and deleting it or one of its sheets."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models.lookups import Exact
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from assistant.query.names import Names
from assistant.register import deletion
from assistant.register.access import visible
from assistant.register.editing import lock_register, machine_user
from assistant.register.kinds import SHEET
from assistant.register.roles import EDIT_RECORDS, MANAGE_LISTS
from assistant.register.storage import stored_value
from assistant.register.writing import Writer
from assistant.web.guards import SignedInRequest, needs, readable_list
from assistant.web.list_form import ListForm
from assistant.web.teaching import TeachingForm


@needs(EDIT_RECORDS)
def settings_page(request: SignedInRequest, list_name: str) -> HttpResponse:
    list_ = readable_list(request, list_name)

    def form(data: object = None) -> ListForm:
        writer = Writer(machine_user())
        return ListForm(writer, request.user, writer.catalog[list_name], data)

    shown = form()
    if request.method == "POST":
        with transaction.atomic():
            lock_register()
            if (shown := form(request.POST)).is_valid():
                shown.save()
                messages.success(request, _("The settings are saved."))
                return redirect("list-settings", list_name)
    context = {
        "list": list_,
        "form": shown,
        "general": [shown[name] for name in shown.general],
        "roles": [shown[name] for name in shown.of_roles],
        "taught": [field for field in shown if field.name.startswith("forget-")],
        "sheets": Names(request.user).values(list_.columns[SHEET]),
        "may_delete": not list_.kind and request.user.has_perm(MANAGE_LISTS),
    }
    return render(request, "lists/settings.html", context)


@needs(EDIT_RECORDS)
def delete_records(request: SignedInRequest, list_name: str) -> HttpResponse:
    """A whole own list or, with `sheet`, all that one sheet gave to any list."""
    list_, person, sheet = readable_list(request, list_name), request.user, request.GET.get("sheet")
    if person.reach is not None or (not sheet and (list_.kind or not person.has_perm(MANAGE_LISTS))):
        raise PermissionDenied
    records = visible(person, list_)
    if sheet:
        if sheet not in list_.columns[SHEET].values:
            raise Http404
        records = deletion.with_requirements(records.filter(Exact(stored_value(list_.columns[SHEET]), sheet)))

    def obstacles() -> list[str]:
        return deletion.obstacles(person, list_.catalog, records) if sheet else []

    if request.method == "POST":
        with transaction.atomic():
            lock_register()
            # What is deleted is what was confirmed.
            if not obstacles() and request.POST.get("count") == str(count := records.count()):
                if sheet:
                    deletion.delete(records)
                else:
                    deletion.delete_list(Writer(machine_user()).catalog[list_name])
                messages.success(request, _("Deleted: {records}.").format(records=list_.counted(count)))
                return redirect("records", list_name) if sheet else redirect("home")
    count = records.count()
    context = {
        "list": list_,
        "title": list_.columns[SHEET].value_label(sheet) if sheet else list_.plural,
        "count": count,
        "counted": list_.counted(count),
        "obstacles": obstacles(),
    }
    return render(request, "lists/delete.html", context, status=409 if request.method == "POST" else 200)


@needs(EDIT_RECORDS)
def teach(request: SignedInRequest) -> HttpResponse:
    initial = {"word": request.GET.get("word", ""), "list": request.GET.get("list", "")}
    form = TeachingForm(request.user, initial)
    if request.method == "POST":
        with transaction.atomic():
            lock_register()
            if (form := TeachingForm(request.user, initial, request.POST)).is_valid():
                list_name = form.save()
                messages.success(
                    request, _("“{word}” is now understood.").format(word=form.cleaned_data["word"])
                )
                return redirect("list-settings", list_name)
    return render(request, "lists/teach.html", {"form": form})
