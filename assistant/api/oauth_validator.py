"""Where askgrc judges an OAuth2 request otherwise than the toolkit would."""

import hashlib
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from oauth2_provider.models import AccessToken, RefreshToken
from oauth2_provider.oauth2_validators import OAuth2Validator
from oauthlib.oauth2 import InvalidGrantError

from assistant.api.oauth import Scopes, registered_itself
from assistant.api.registration import is_open_to_all

GRACE = timedelta(seconds=60)
"""A client's windows share a refresh token, and may all use it. Within this time, each gets a new pair."""


class Validator(OAuth2Validator):
    def validate_scopes(self, client_id: str, scopes: list[str], client: Any, request: Any, *_: Any) -> bool:
        """Narrowed to what the client may have (RFC 6749, 3.3). The token's reply tells what is left."""
        # Every grant has a refresh token, so `offline_access` asks for nothing.
        wanted = [
            each for each in scopes if each not in ("", "offline_access")
        ] or Scopes().get_default_scopes(client)
        request.scopes = [each for each in Scopes().get_available_scopes(client) if each in wanted]
        return bool(request.scopes)

    def is_within_original_scope(self, scopes: list[str], refresh_token: str, request: Any) -> bool:
        granted = self.get_original_scopes(refresh_token, request).split()
        request.scopes = [each for each in granted if each in scopes]
        return bool(request.scopes)

    def validate_redirect_uri(self, client_id: str, redirect_uri: str, request: Any, *_: Any) -> bool:
        """A callback that the operator has taken off the list stops working."""
        is_withdrawn = registered_itself(request.client) and not is_open_to_all(redirect_uri)
        return not is_withdrawn and super().validate_redirect_uri(client_id, redirect_uri, request)

    def get_default_redirect_uri(self, client_id: str, request: Any, *_: Any) -> str | None:
        callback = super().get_default_redirect_uri(client_id, request)
        return callback if self.validate_redirect_uri(client_id, callback, request) else None

    @transaction.atomic
    def validate_refresh_token(self, refresh_token: str, client: Any, request: Any, *_: Any) -> bool:
        # Locked: if another window used it between this look and the toolkit's, the grant would end.
        own = RefreshToken.objects.filter(token_checksum=_checksum(refresh_token), application=client)
        token = own.select_for_update().first()
        if not (token and token.revoked and token.revoked > timezone.now() - GRACE):
            return super().validate_refresh_token(refresh_token, client, request)
        request.user, request.refresh_token_instance = token.user, token
        return _live_in_family(token).exists()

    def get_original_scopes(self, refresh_token: str, request: Any, *_: Any) -> str:
        token = request.refresh_token_instance
        holder = token if token.access_token else _live_in_family(token).order_by("pk").last()
        return holder.access_token.scope if holder else ""

    @transaction.atomic
    def save_bearer_token(self, token: dict[str, Any], request: Any, *_: Any, **__: Any) -> None:
        if not (used := getattr(request, "refresh_token_instance", None)):
            return super().save_bearer_token(token, request)
        used = RefreshToken.objects.select_for_update().filter(pk=used.pk).first()
        if used and not used.revoked:
            return super().save_bearer_token(token, request)
        if not used or not _live_in_family(used).exists():
            raise InvalidGrantError(request=request)
        # The toolkit would send the first pair again, of which it has only the hashes.
        self._check_and_set_request_resource(request)
        expires = timezone.now() + timedelta(seconds=token["expires_in"])
        access = self._create_access_token(expires, request, token)
        self._create_refresh_token(request, token["refresh_token"], access, used)
        return None

    def revoke_token(self, token: str, token_type_hint: str, request: Any, *_: Any) -> None:
        """It ends the whole grant, or the grace would bring a revoked token back."""
        own = {"token_checksum": _checksum(token), "application": request.client}
        families = [
            *RefreshToken.objects.filter(**own).values_list("token_family", flat=True),
            *AccessToken.objects.filter(**own).values_list("refresh_token__token_family", flat=True),
        ]
        for family in families:
            RefreshToken.revoke_family(family)
        super().revoke_token(token, token_type_hint, request)


def _checksum(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _live_in_family(token: RefreshToken) -> QuerySet[RefreshToken]:
    return RefreshToken.objects.filter(
        token_family=token.token_family, user=token.user, revoked=None, access_token__isnull=False
    )
