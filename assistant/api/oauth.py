"""What askgrc adds to django-oauth-toolkit: its scopes, its consent page and what `/mcp` advertises."""

from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from oauth2_provider.http import OAuth2ResponseRedirect
from oauth2_provider.models import Application
from oauth2_provider.scopes import BaseScopes
from oauth2_provider.settings import oauth2_settings
from oauth2_provider.views import AuthorizationView, OAuthProtectedResourceMetadataView

from assistant.accounts.models import Change, Event
from assistant.api.authentication import API, MCP
from assistant.web.middleware import CONTENT_POLICY
from config import env

DOCUMENTATION_CLIENT = "askgrc-documentation"
SCOPES = {
    API: _("Use the API as you: ask questions, search, and give or review feedback."),
    MCP: _("Give a model the records that you may see, as far as the AI policy allows."),
}


def registered_itself(application: Application | None) -> bool:
    return bool(application and application.registration_source == Application.RegistrationSource.DCR)


class Scopes(BaseScopes):
    def get_all_scopes(self) -> dict[str, Any]:
        return SCOPES

    def get_available_scopes(self, application: Any = None, *_: Any, **__: Any) -> list[str]:
        return [MCP] if registered_itself(application) else [API, MCP]

    def get_default_scopes(self, application: Any = None, *_: Any, **__: Any) -> list[str]:
        return self.get_available_scopes(application)[:1]


class Consent(AuthorizationView):
    template_name = "api/consent.html"

    def dispatch(self, request: HttpRequest, *arguments: Any, **options: Any) -> Any:
        if request.user.is_authenticated and request.GET.get("client_id") == DOCUMENTATION_CLIENT:
            _register_the_documentation(request)
        return super().dispatch(request, *arguments, **options)

    def form_valid(self, form: Any) -> HttpResponse:
        if not (client := Application.objects.filter(client_id=form.cleaned_data["client_id"]).first()):
            raise Http404
        response = super().form_valid(form)
        if "code" in parse_qs(urlsplit(response.get("Location", "")).query):
            Event.record(self.request.user, Change.CLIENT_ALLOWED, client.name)
        return response

    def redirect(self, redirect_to: str, application: Application | None) -> HttpResponse:
        """The toolkit names the issuer with a code only, and RFC 9207 asks for it with an error too."""
        if "iss" not in parse_qs(urlsplit(redirect_to).query):
            issuer = oauth2_settings.oauth2_authorization_server_issuer(self.request)
            redirect_to += f"&{urlencode({'iss': issuer})}"
        listed = [urlsplit(each).scheme for each in env.current().sign_in.oauth_callbacks]
        return OAuth2ResponseRedirect(redirect_to, ["http", "https", *listed])

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        destination = urlsplit(context.get("redirect_uri", ""))
        context |= {"host": destination.netloc, "is_unvetted": registered_itself(context.get("application"))}
        response = super().render_to_response(context, **options)
        if destination.scheme:
            # Browsers apply form-action to the redirect that follows the form.
            allowed = f"form-action 'self' {destination.scheme}:"
            response["Content-Security-Policy"] = CONTENT_POLICY.replace("form-action 'self'", allowed)
        return response


def _register_the_documentation(request: HttpRequest) -> None:
    """Its callback is on this server, whose address is known only from a request."""
    fields = {
        "name": "askgrc API documentation",
        "client_type": Application.CLIENT_PUBLIC,
        "authorization_grant_type": Application.GRANT_AUTHORIZATION_CODE,
        "client_secret": "",
        "hash_client_secret": False,
        "redirect_uris": request.build_absolute_uri(reverse("oauth2_provider:documentation-callback")),
    }
    Application.objects.update_or_create(client_id=DOCUMENTATION_CLIENT, defaults=fields)


class McpMetadata(OAuthProtectedResourceMetadataView):
    def get_resource(self, request: Any) -> str:
        return request.build_absolute_uri("/mcp")

    def get_scopes_supported(self) -> list[str]:
        return [MCP]
