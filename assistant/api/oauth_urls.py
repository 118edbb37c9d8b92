from django.urls import path, re_path
from django.views.generic import TemplateView
from oauth2_provider.views import OAuthServerMetadataView, RevokeTokenView, TokenView

from assistant.api.oauth import Consent, McpMetadata
from assistant.api.registration import register

app_name = "oauth2_provider"  # The toolkit finds these addresses by their names.

urlpatterns = [
    path(
        ".well-known/oauth-authorization-server",
        OAuthServerMetadataView.as_view(),
        name="oauth-server-metadata",
    ),
    re_path(r"^\.well-known/oauth-protected-resource(?:/mcp)?$", McpMetadata.as_view()),
    path("oauth/authorize/", Consent.as_view(), name="authorize"),
    path("oauth/token/", TokenView.as_view(), name="token"),
    path("oauth/revoke/", RevokeTokenView.as_view(), name="revoke-token"),
    path("oauth/register/", register, name="dcr-register"),
    path(
        "api/v1/docs/oauth2-redirect.html",
        TemplateView.as_view(template_name="api/documentation_callback.html"),
        name="documentation-callback",
    ),
]
