"""Who a bearer token speaks for, be it a JWT from `askgrc token` or an OAuth2 access token."""

import hashlib
from dataclasses import dataclass

from django.http import HttpRequest
from django.utils import timezone
from oauth2_provider.models import AccessToken
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from assistant.api.models import Token
from assistant.register.models import Person

API, MCP = "api", "mcp"
"""The OAuth2 scopes. They are apart so that a model, which holds `mcp`, cannot get round the policy."""


@dataclass(frozen=True)
class Bearer:
    person: Person
    scopes: tuple[str, ...]


def bearer_token(request: HttpRequest) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def bearer_of(token: str, address: str) -> Bearer | None:
    """None unless the token is live, is meant for this address, and its person may sign in."""
    if own := Token.behind(token):
        return Bearer(own.person, (API, MCP)) if own.person.is_active else None
    granted = AccessToken.objects.select_related("user").filter(
        token_checksum=hashlib.sha256(token.encode()).hexdigest(),
        expires__gt=timezone.now(),
        user__is_active=True,
    )
    if (grant := granted.first()) and grant.allows_audience(address):
        return Bearer(grant.user, tuple(grant.scope.split()))
    return None


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Person, Bearer] | None:
        if (token := bearer_token(request)) is None:
            return None
        if not (bearer := bearer_of(token, request.build_absolute_uri(request.path))):
            raise AuthenticationFailed("The token is unknown, expired or revoked.", "invalid_token")
        if API not in bearer.scopes:
            raise PermissionDenied(f"The token lacks the scope “{API}”.", "insufficient_scope")
        return bearer.person, bearer

    def authenticate_header(self, request: Request) -> str:
        return 'Bearer realm="askgrc"'
