"""The gating table: what a policy lets a workstation do."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator

from config.schema import Mode

UNVERIFIED = "unverified"

OFF = "AI assistance is turned off by your askgrc policy."
NOT_PERMITTED = "Your role does not include the ai:assist permission."
NOT_VERIFIED = (
    "AI assistance is disabled, because no policy could be verified. "
    "Connect once to your askgrc server (--server or ASKGRC_ASSIST_SERVER)."
)
SIGN_IN = "Sign in with a token from `askgrc token`: set ASKGRC_ASSIST_TOKEN, or use the editor's Sign In."

Source = Literal["server", "cache", "local", "none"]


def _literal_boolean(value: Any) -> bool | None:
    return value if isinstance(value, bool) else None


class Policy(BaseModel):
    """As `GET /ai/policy` gives it. A newer server may name a mode that is unknown here."""

    mode: str
    assist_permitted: Annotated[bool | None, BeforeValidator(_literal_boolean)] = None
    # Only shown, so no oddity in them may void the mode.
    data_scope: Any = None
    environment: Any = None
    reason: Any = None


def refusal(policy: Policy) -> str | None:
    if policy.mode == "off":
        return OFF
    if policy.mode == UNVERIFIED:
        return NOT_VERIFIED
    if policy.mode not in get_args(Mode):
        return f"AI assistance is disabled: this version of askgrc does not know the mode {policy.mode!r}."
    return NOT_PERMITTED if policy.assist_permitted is False else None
