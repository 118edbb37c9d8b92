from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, SecretStr, ValidationInfo, field_validator

from config.section import CommaList, Section

CALLBACKS = {
    "claude": ("https://claude.ai/api/mcp/auth_callback", "https://claude.com/api/mcp/auth_callback"),
    "chatgpt": ("https://chatgpt.com/connector_platform_oauth_redirect",),
    "cursor": ("cursor://anysphere.cursor-mcp/oauth/callback",),
}


def _pairs(value: Any) -> Any:
    """From `group=value,group=value`, or from a table whose values are texts or lists of them."""
    if isinstance(value, Mapping):
        lists = {group: given if isinstance(given, list) else [given] for group, given in value.items()}
        return [(group, each) for group, given in lists.items() for each in given]
    if not isinstance(value, str):
        return value
    parts = [part.rpartition("=") for part in value.split(",") if part.strip()]
    if not all(group.strip() and given.strip() for group, _, given in parts):
        raise ValueError("expected group=value pairs, separated by commas")
    return [(group.strip(), given.strip()) for group, _, given in parts]


ByGroup = Annotated[tuple[tuple[str, str], ...], BeforeValidator(_pairs)]


class SignIn(Section):
    """How people prove who they are."""

    prefix = "ASKGRC_"

    require_second_factor: bool = False
    """Everyone needs an authenticator app or a passkey, however they sign in."""
    oidc_issuer: str = ""
    """The OpenID Connect provider's issuer, an `https` address. Unset, there is no single sign-on."""
    oidc_client_id: str = Field("", validate_default=True)
    """askgrc's id at that provider."""
    oidc_client_secret: SecretStr = SecretStr("")
    """Its secret there."""
    oidc_name: str = "SSO"
    """The provider's name on the sign-in button."""
    oidc_request_scopes: CommaList = ("profile", "email")
    """What is asked of the provider beside `openid`. Some give groups only for the scope `groups`."""
    oidc_groups_claim: str = "groups"
    """The claim that lists a person's groups. A dot leads into an object, as in `realm_access.roles`."""
    oidc_roles: ByGroup = ()
    """`group=role` pairs; the first that fits gives the role. Unset, the provider creates no account."""
    oidc_scopes: ByGroup = ()
    """`group=scope` pairs, with a scope's reference or `*`. Unset, administrators set people's scopes."""
    oidc_checks_second_factor: bool = False
    """States that the provider requires a second factor, so that askgrc requires no other after it."""
    require_single_sign_on: bool = False
    """Passwords and passkeys no longer sign anyone in, and a link leads to the provider."""
    oauth_callbacks: CommaList = ()
    """Where a client that registers itself may send its codes, beside loopback: exact addresses, or
    `claude`, `chatgpt` and `cursor`."""

    @field_validator("oidc_issuer")
    @classmethod
    def _is_protected_by_tls(cls, issuer: str) -> str:
        address = urlsplit(issuer)
        is_local = address.scheme == "http" and address.hostname in ("127.0.0.1", "::1", "localhost")
        if issuer and not is_local and not (address.scheme == "https" and address.hostname):
            raise ValueError("expected an https address")
        return issuer.removesuffix("/.well-known/openid-configuration").rstrip("/")

    @field_validator("oidc_client_id")
    @classmethod
    def _comes_with_the_issuer(cls, client_id: str, info: ValidationInfo) -> str:
        if info.data.get("oidc_issuer") and not client_id:
            raise ValueError("it is needed with ASKGRC_OIDC_ISSUER")
        return client_id

    @field_validator("require_single_sign_on")
    @classmethod
    def _has_a_provider(cls, is_required: bool, info: ValidationInfo) -> bool:
        if is_required and info.data.get("oidc_issuer") == "":
            raise ValueError("nobody could sign in, as ASKGRC_OIDC_ISSUER is not set")
        return is_required

    @field_validator("oauth_callbacks")
    @classmethod
    def _are_whole_addresses(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        callbacks = tuple(each for entry in entries for each in CALLBACKS.get(entry.lower(), [entry]))
        for callback in callbacks:
            address = urlsplit(callback)
            if address.scheme in ("", "http") or not address.netloc or set(callback) & set("*# "):
                raise ValueError(f"expected {', '.join(CALLBACKS)} or an exact address, and not an http one")
        return callbacks
