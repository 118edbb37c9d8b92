from collections.abc import Callable
from typing import Any

from django.contrib.auth import logout
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from assistant.accounts import rules
from assistant.web import stale_pages

_WHILE_ENROLLING = {
    "mfa_index",
    "mfa_activate_totp",
    "mfa_add_webauthn",
    "sign-in-link",
    "sign-out",
    "language",
}

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def protective_headers(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def on_one_thread(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Being last and not async, it makes Django run the others in one go, not change threads for each."""
    return lambda request: get_response(request)


class SignInRequired(LoginRequiredMiddleware):
    """Every view passes here, the admin's, the API's and OAuth's too, so none can miss a requirement."""

    def process_view(self, request: Any, view: Any, *arguments: Any) -> Any:
        standing, name = rules.standing(request), request.resolver_match.url_name
        if standing is rules.Standing.ENDED:
            logout(request)
        elif standing is rules.Standing.MUST_ENROL and name not in _WHILE_ENROLLING:
            is_open = not getattr(view, "login_required", True) and not request.path.startswith("/sign-in/")
            if not is_open and not request.headers.get("HX-Request"):
                return redirect("mfa_index")
            request.user = AnonymousUser()
        return super().process_view(request, view, *arguments)

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        return stale_pages.to_sign_in(request)
