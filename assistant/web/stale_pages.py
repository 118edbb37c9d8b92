"""A button that is pressed on a page that has outlived its session leads back to that page."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.middleware import csrf
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from assistant.web import drafts

_DOWNLOADS = ("export", "records-export", "feedback-export", "report-file")
"""Led to one of these, a browser would stay on the sign-in page."""


def to_sign_in(request: HttpRequest) -> HttpResponse:
    # HTMX would follow a redirect, and put the sign-in page inside the palette.
    if request.headers.get("HX-Request"):
        return HttpResponse(status=401, headers={"X-Sign-In": reverse("sign-in")})
    is_a_download = getattr(request.resolver_match, "url_name", "") in _DOWNLOADS and _page_of(request)
    if (request.method in ("GET", "HEAD") and not is_a_download) or drafts.keep(request):
        return redirect_to_login(request.get_full_path())
    messages.warning(request, _("Your session has ended, so nothing was done. Sign in, and try again."))
    return redirect_to_login(_page_of(request) or reverse("home"))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in again, in another tab, spoils the token of every form that is open."""
    is_signed_in = request.user.is_authenticated
    if request.headers.get("HX-Request") and not is_signed_in:
        return to_sign_in(request)
    if drafts.keep(request):
        return redirect(request.get_full_path())
    page, is_signing_in = _page_of(request), request.path == reverse("sign-in")
    if is_signing_in and is_signed_in:
        return redirect(page or request.get_full_path())
    lacks_cookies = reason == csrf.REASON_NO_CSRF_COOKIE
    is_a_form = "csrfmiddlewaretoken" in request.POST and not request.headers.get("HX-Request")
    is_stale = is_a_form and not reason.startswith(("Origin", "Referer"))
    if page and is_stale and not (lacks_cookies and is_signing_in):
        messages.warning(request, _("That page was out of date, so nothing was done. Try again."))
        return redirect(page)
    context = {"page": page, "lacks_cookies": lacks_cookies, "is_misaddressed": reason.startswith("Origin")}
    return render(request, "people/form_refused.html", context, status=403)


def _page_of(request: HttpRequest) -> str | None:
    """Where the button was. Its own address may take nothing but a POST."""
    referrer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referrer, {request.get_host()}):
        return None
    page = urlsplit(referrer)._replace(scheme="", netloc="").geturl()
    return page if url_has_allowed_host_and_scheme(page, None) else None
