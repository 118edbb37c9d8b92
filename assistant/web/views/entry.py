"""The ways in. allauth runs each of them, so that all meet the same rules and the same second factor."""

from typing import Any
from urllib.parse import urlsplit

from allauth.account.decorators import reauthentication_required
from allauth.account.forms import LoginForm
from allauth.account.internal.flows.login import record_authentication
from allauth.account.utils import get_next_redirect_url, perform_login
from allauth.account.views import LoginView
from allauth.decorators import rate_limit
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from assistant.accounts import access, links, rules
from assistant.accounts.sessions import Way
from assistant.web import drafts
from assistant.web.guards import SignedInRequest


class SignInForm(LoginForm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["login"].label, self.fields["password"].help_text = _("User name"), ""
        self.fields["login"].widget.attrs["autofocus"] = True
        for field in self.fields.values():
            field.widget.attrs.pop("placeholder", None)

    def add_prefix(self, field_name: str) -> str:
        """The name that programs and password managers know."""
        return "username" if field_name == "login" else field_name


sign_in = LoginView.as_view(form_class=SignInForm, template_name="people/sign_in.html")


@require_http_methods(["GET", "HEAD", "POST"])
def follow_link(request: HttpRequest, person_id: int, token: str) -> HttpResponse:
    """Only a POST uses it up, since mail scanners fetch every link."""
    link = links.find(person_id, token)
    leads_to_provider = link and not link.is_rescue and rules.must_use_provider(link.person)
    if link and request.method != "POST":
        return render(request, "people/follow_link.html", {"link": link, "to_provider": leads_to_provider})
    if link and leads_to_provider:
        return _to_provider(request, {"person": person_id, "token": token})
    if not (link and links.use(person_id, token)):
        return render(request, "people/dead_link.html", status=410)
    if request.user.is_authenticated:
        logout(request)
    record_authentication(request, link.person, (Way.RESCUE if link.is_rescue else Way.LINK).value)
    return perform_login(request, link.person, redirect_url=drafts.waiting(request, link.person))


@require_POST
@rate_limit(action="login")
def go_to_provider(request: HttpRequest) -> HttpResponse:
    return _to_provider(request)


@reauthentication_required
def connect_provider(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("account")
    return _to_provider(request, {"person": request.user.pk})


@require_safe
def sign_in_again(request: SignedInRequest) -> HttpResponse:
    """For someone who has neither a password nor a second factor to confirm with."""
    context = {"next": get_next_redirect_url(request) or "", "identity": access.identity(request.user)}
    return render(request, "people/sign_in_again.html", context)


def _to_provider(request: HttpRequest, asked: dict[str, Any] | None = None) -> HttpResponse:
    from assistant.accounts import oidc

    response = oidc.start(request, get_next_redirect_url(request), asked)
    if not urlsplit(address := response["Location"]).netloc:
        return response
    # Browsers apply form-action to every redirect that follows a form. A page of our own ends that chain.
    page = render(request, "people/to_provider.html", {"address": address})
    page["Refresh"] = f"0; url={address}"
    return page
