"""What askgrc adds to django-oauth-toolkit: its scopes, its consent page and what `/mcp` advertises."""

from typing import Any
from urllib.parse import urlsplit

from django.http import Http404, HttpResponse
from django.utils.translation import gettext_lazy as _
from oauth2_provider.models import Application
from oauth2_provider.scopes import BaseScopes
from oauth2_provider.views import AuthorizationView, OAuthProtectedResourceMetadataView

from assistant.api.authentication import API, MCP
from assistant.web.middleware import CONTENT_POLICY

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

    def form_valid(self, form: Any) -> HttpResponse:
        if not Application.objects.filter(client_id=form.cleaned_data["client_id"]).exists():
            raise Http404
        return super().form_valid(form)

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        destination = urlsplit(context.get("redirect_uri", ""))
        context |= {"host": destination.netloc, "is_unvetted": registered_itself(context.get("application"))}
        response = super().render_to_response(context, **options)
        if destination.scheme:
            # Browsers apply form-action to the redirect that follows the form.
            allowed = f"form-action 'self' {destination.scheme}:"
            response["Content-Security-Policy"] = CONTENT_POLICY.replace("form-action 'self'", allowed)
        return response


class McpMetadata(OAuthProtectedResourceMetadataView):
    def get_resource(self, request: Any) -> str:
        return request.build_absolute_uri("/mcp")

    def get_scopes_supported(self) -> list[str]:
        return [MCP]
