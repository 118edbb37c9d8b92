from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from assistant.web import drafts
from assistant.web.guards import SignedInRequest
from assistant.web.sign_in import is_throttled, person_of_link

_CAME_BY_LINK = "came_by_link"


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if is_throttled(self.request, self.cleaned_data.get("username", "")):
            raise ValidationError(_("Too many wrong passwords. Try again in a quarter of an hour."))
        return super().clean()


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "people/sign_in.html"


@login_not_required
@require_GET
def follow_link(request: HttpRequest, person_id: int, token: str) -> HttpResponse:
    if person := person_of_link(person_id, token):
        login(request, person)
        request.session[_CAME_BY_LINK] = True
    elif request.user.pk != person_id:
        messages.error(
            request, _("That link has been used, or has expired. Ask an administrator for another.")
        )
        return redirect("sign-in")
    return redirect(drafts.waiting(request) or "home")


def account(request: SignedInRequest) -> HttpResponse:
    # A link is also how someone who has lost their password gets back in.
    knows_password = request.user.has_usable_password() and not request.session.get(_CAME_BY_LINK)
    form = (PasswordChangeForm if knows_password else SetPasswordForm)(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(_CAME_BY_LINK, None)
        messages.success(request, _("Your password is saved."))
        return redirect("home")
    return render(request, "people/account.html", {"form": form})
