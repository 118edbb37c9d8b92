from contextlib import nullcontext

from allauth.core.exceptions import ReauthenticationRequired
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from assistant.accounts import access, links, rules, sessions
from assistant.accounts.models import Change, Event
from assistant.register.editing import changing_register
from assistant.register.models import Person
from assistant.register.roles import MANAGE_PEOPLE
from assistant.web import drafts
from assistant.web.guards import SignedInRequest, needs
from assistant.web.person_form import PersonForm

_PAGE_SIZE, _LATEST = 100, 10


@needs(MANAGE_PEOPLE)
def people(request: SignedInRequest) -> HttpResponse:
    context = {"people": access.with_ways_in(Person.objects.prefetch_related("scopes"))}
    return render(request, "people/list.html", context)


@needs(MANAGE_PEOPLE)
def edit_person(request: SignedInRequest, person_id: int | None = None) -> HttpResponse:
    is_saving = request.method == "POST"
    with changing_register() if is_saving else nullcontext():
        form = PersonForm(drafts.form_data(request), _person(person_id) if person_id else None)
        saved = form.save() if is_saving and form.is_valid() else None
    if saved and not person_id and saved.is_active:
        links.make(saved, request.user)
        return redirect("person-link", saved.pk)
    if saved:
        messages.success(request, _("{name} is saved.").format(name=saved.name))
        return redirect("people")
    context = {"form": form, "author": drafts.signature(request)}
    return render(request, "people/edit.html", context | (_standing(_person(person_id)) if person_id else {}))


@needs(MANAGE_PEOPLE)
def link(request: SignedInRequest, person_id: int) -> HttpResponse:
    """Its maker can see a link again for as long as it works."""
    person = _person(person_id)
    if request.method == "POST" and person.is_active:
        links.make(person, request.user)
        return redirect("person-link", person_id)
    live = links.live(person)
    if not live or live.made_by != request.user:
        return redirect("person", person_id)
    context = {
        "person": person,
        "link": request.build_absolute_uri(links.path_of(live)),
        "to_provider": rules.must_use_provider(person),
    }
    return render(request, "people/link.html", context)


@needs(MANAGE_PEOPLE)
def end(request: SignedInRequest, person_id: int) -> HttpResponse:
    person, what = _person(person_id), request.POST.get("end")
    if what in ("second-factor", "identity") and not rules.is_recent(request):
        raise ReauthenticationRequired
    if what == "second-factor":
        access.reset_second_factor(person)
    elif what == "identity":
        access.disconnect(person)
    elif what == "access":
        access.end_everything(person)
        Event.record(person, Change.ACCESS_ENDED)
    return redirect("person", person_id)


@needs(MANAGE_PEOPLE)
@require_safe
def log(request: SignedInRequest, person_id: int | None = None) -> HttpResponse:
    events = Event.objects.filter(person=_person(person_id)) if person_id else Event.objects.all()
    page = Paginator(events, _PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "people/log.html", {"page": page})


def _person(person_id: int) -> Person:
    return get_object_or_404(Person, pk=person_id)


def _standing(person: Person) -> dict[str, object]:
    identity = access.identity(person)
    return {
        "person": person,
        "identity": identity,
        "follows_groups": identity and rules.groups_give_rights(),
        "has_second_factor": access.second_factors(person).exists(),
        "sessions": sessions.of(person),
        "tokens": access.tokens(person),
        "clients": access.clients(person),
        "events": Event.objects.filter(person=person)[:_LATEST],
    }
