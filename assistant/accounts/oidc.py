"""OpenID Connect, with the one provider that the settings name. Only a sign-in through it loads this."""

import hashlib
import logging
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers import registry
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect import views
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from requests import RequestException

from assistant.accounts import identities
from assistant.accounts.adapters import refusal
from config import env

log = logging.getLogger(__name__)

PROVIDER_ID = "oidc"
# A provider that is down, or whose reply is not what the standard says.
_FAILURES = (RequestException, LookupError, AttributeError, ValueError)


class Provider(OpenIDConnectProvider):
    def sociallogin_from_response(self, request: HttpRequest, response: dict[str, Any]) -> SocialLogin:
        token, details = response.get("id_token", {}), response["userinfo"]
        if not token.get("sub") or details.get("sub") != token["sub"]:
            raise OAuth2Error("The ID token and the user's details are not of one subject")
        claims = details | token
        if "email" in token:  # The mark must be of the address beside it.
            claims["email_verified"] = token.get("email_verified")
        login = super().sociallogin_from_response(request, claims)
        login.claims = claims
        return login

    def extract_uid(self, claims: identities.Claims) -> str:
        """With the issuer, so that another provider's subject of the same name is someone else."""
        return hashlib.sha256(f"{claims['iss']} {claims['sub']}".encode()).hexdigest()

    def extract_extra_data(self, claims: identities.Claims) -> dict[str, str]:
        return {"username": identities.username_in(claims), "email": identities.verified_email(claims)}

    def extract_common_fields(self, claims: identities.Claims) -> dict[str, str]:
        return {}

    def extract_email_addresses(self, claims: identities.Claims) -> list[Any]:
        return []


registry.register(Provider)


class Adapter(DefaultSocialAccountAdapter):
    def list_apps(self, request: HttpRequest, provider: Any = None, client_id: Any = None) -> list[SocialApp]:
        configured = env.current().sign_in
        app = SocialApp(
            provider=Provider.id,
            provider_id=PROVIDER_ID,
            client_id=configured.oidc_client_id,
            secret=configured.oidc_client_secret.get_secret_value(),
            settings={
                "server_url": configured.oidc_issuer,
                "scope": ["openid", *configured.oidc_request_scopes],
                "oauth_pkce_enabled": True,
            },
        )
        return [app] if configured.oidc_issuer else []

    def pre_social_login(self, request: HttpRequest, login: SocialLogin) -> None:
        try:
            identities.recognise(request, login, login.claims)
        except identities.Refused as refused:
            raise ImmediateHttpResponse(refusal(request, str(refused))) from None

    def on_authentication_error(self, request: HttpRequest, provider: Any, **details: Any) -> None:
        raise ImmediateHttpResponse(_failure(request, details["exception"]))


def start(request: HttpRequest, next_url: str | None, asked: dict[str, Any] | None) -> HttpResponse:
    """A redirect to the provider, or back to the sign-in page with the reason."""
    if not env.current().sign_in.oidc_issuer:
        raise Http404
    provider = get_adapter().get_provider(request, PROVIDER_ID)
    try:
        return provider.redirect(request, "login", next_url, asked)
    except _FAILURES as error:
        return _failure(request, error)


def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return views.callback(request, provider_id)
    except _FAILURES as error:
        return _failure(request, error)


def _failure(request: HttpRequest, error: Exception | None) -> HttpResponse:
    if error is None:
        message = _("The sign-in with {provider} was cancelled, refused or took too long. Try again.")
    elif isinstance(error, OAuth2Error):
        message = _(
            "{provider} refused askgrc, or its reply is not valid. An administrator should check "
            "ASKGRC_OIDC_CLIENT_ID, ASKGRC_OIDC_CLIENT_SECRET and this server's clock."
        )
    else:
        message = _(
            "{provider} cannot be reached. Try again later, or ask an administrator to check "
            "ASKGRC_OIDC_ISSUER."
        )
    if error:
        log.warning("Single sign-on failed", exc_info=error)
    return refusal(request, message.format(provider=env.current().sign_in.oidc_name))
