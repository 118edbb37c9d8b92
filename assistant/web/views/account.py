"""A person's own page: their password, second factor, sessions, tokens and clients."""

from typing import Any

from allauth.account.adapter import get_adapter
from allauth.decorators import rate_limit
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django.views.i18n import set_language

from assistant.accounts import access, rules, sessions
from assistant.accounts.models import Change, Contact, Event
from assistant.register.models import Person
from assistant.web.guards import SignedInRequest


@rate_limit(action="change_password")
def account(request: SignedInRequest) -> HttpResponse:
    form = _password_form(request)
    if form and form.is_bound and "old_password" not in form.fields and _must_confirm(request):
        # Not by allauth's own means, which would keep the new password in the session meanwhile.
        return redirect_to_login(
            request.path, get_adapter().get_reauthentication_methods(request.user)[0]["url"]
        )
    if form and form.is_valid():
        _save_password(request, form)
        return redirect("home")
    person = request.user
    context = {
        "form": form,
        "identity": access.identity(person),
        "groups_give_rights": rules.groups_give_rights(),
        "sessions": sessions.of(person),
        "tokens": access.tokens(person),
        "clients": access.clients(person),
    }
    return render(request, "people/account.html", context | _factors(person))


@require_safe
def second_factor(request: SignedInRequest) -> HttpResponse:
    """allauth comes back here after each change, and so does anyone who must add a factor first."""
    if rules.standing(request) is rules.Standing.MUST_ENROL:
        return render(request, "people/enrol.html")
    return redirect("account")


@require_POST
def end(request: SignedInRequest) -> HttpResponse:
    person = request.user
    access.end_token(person, request.POST.get("token", ""))
    access.end_client(person, request.POST.get("client", ""))
    for session in sessions.of(person):
        is_this_one = session.key == request.session.session_key
        if request.POST.get("session") in (session.id, *([] if is_this_one else ["others"])):
            Event.record(person, Change.SESSION_ENDED, session.origin.get("address", ""))
            session.end()
            if is_this_one:
                logout(request)
    messages.success(request, _("It is ended."))
    return redirect("account")


def choose_language(request: HttpRequest) -> HttpResponse:
    response = set_language(request)
    chosen = request.POST.get("language", "")
    if isinstance(request.user, Person) and chosen in dict(settings.LANGUAGES):
        Contact.note_language(request.user, chosen)
    return response


def _password_form(request: SignedInRequest) -> SetPasswordForm | None:
    person, data = request.user, request.POST or None
    if rules.must_use_provider(person):
        return None
    # A link is also how someone who has lost their password gets back in.
    if request.session.get(sessions.CAME_BY_LINK) or not person.has_usable_password():
        return SetPasswordForm(person, data)
    form = PasswordChangeForm(person, data)
    del form.fields["old_password"].widget.attrs["autofocus"]
    return form


def _must_confirm(request: SignedInRequest) -> bool:
    has_only_a_link = request.session.get(sessions.CAME_BY_LINK) and not access.second_factors(request.user)
    return not has_only_a_link and not rules.is_recent(request)


@transaction.atomic
def _save_password(request: SignedInRequest, form: SetPasswordForm) -> None:
    person = form.save(commit=False)
    person.save(update_fields=["password"])
    update_session_auth_hash(request, person)
    request.session.pop(sessions.CAME_BY_LINK, None)
    messages.success(request, _("Your password is saved."))


def _factors(person: Person) -> dict[str, Any]:
    owned, kind = Authenticator.objects.filter(user=person), Authenticator.Type
    codes = owned.filter(type=kind.RECOVERY_CODES).first()
    return {
        "app": owned.filter(type=kind.TOTP).first(),
        "passkeys": owned.filter(type=kind.WEBAUTHN).order_by("pk"),
        "codes": codes,
        "codes_left": len(codes.wrap().get_unused_codes()) if codes else 0,
    }
