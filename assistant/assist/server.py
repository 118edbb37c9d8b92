"""The two calls to an askgrc server."""

from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from typing import Any

import httpx
from pydantic import BaseModel, ValidationError

from assistant.assist.errors import CannotAssist
from assistant.assist.gating import SIGN_IN, Policy

POLICY_SECONDS = 5

_tls = cache(httpx.create_ssl_context)


class Reply(BaseModel):
    reply: str
    model: str
    data_scope: str = "code_only"


class Server:
    def __init__(self, address: str, token: str) -> None:
        self.url = _parsed(address)
        self.address = str(self.url).rstrip("/")
        self.token = token.strip()
        if not (self.token.isascii() and self.token.isprintable()):
            raise CannotAssist("ASKGRC_ASSIST_TOKEN holds a character that no token has. Paste it again.")

    @property
    def cleartext_problem(self) -> str | None:
        if self.url.scheme == "https" or _is_loopback(self.url.host):
            return None
        return f"No token is sent over plain HTTP to {self.url.host}: use the server's https address."

    def policy(self) -> Policy:
        response = self._call("GET", "/ai/policy", timeout=POLICY_SECONDS)
        if response.status_code == httpx.codes.OK:
            with suppress(ValidationError):
                return Policy.model_validate_json(response.content)
        raise CannotAssist(f"{self.address} gave no policy (HTTP {response.status_code}).")

    def chat(self, prompt: str, seconds: float) -> Reply:
        if problem := self.cleartext_problem:
            raise CannotAssist(problem)
        if not self.token:
            raise CannotAssist(f"This server answers through its own model, once you sign in. {SIGN_IN}")
        response = self._call(
            "POST",
            "/ai/chat",
            json={"prompt": prompt, "data_scope": "code_only"},
            timeout=httpx.Timeout(seconds, connect=POLICY_SECONDS),
        )
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise CannotAssist(f"{self.address} does not accept your token. {SIGN_IN}")
        with suppress(ValidationError):
            if response.status_code == httpx.codes.OK:
                return Reply.model_validate_json(response.content)
            raise CannotAssist(_Refusal.model_validate_json(response.content).detail)
        raise CannotAssist(f"{self.address} gave no reply (HTTP {response.status_code}).")

    def _call(self, method: str, path: str, **options: Any) -> httpx.Response:
        is_signed = self.token and not self.cleartext_problem
        bearer = {"Authorization": f"Bearer {self.token}"} if is_signed else {}
        # A proxy would carry a loopback request, and its token, off this machine in the clear.
        is_direct = self.url.scheme == "http" and _is_loopback(self.url.host)
        try:
            return httpx.request(
                method, self.address + path, headers=bearer, verify=_tls(), trust_env=not is_direct, **options
            )
        except httpx.ReadTimeout:
            raise CannotAssist(f"{self.address} did not answer in time.") from None
        except httpx.HTTPError as error:
            cause = ": its certificate is not trusted" if "CERTIFICATE" in str(error) else ""
            raise CannotAssist(f"{self.address} cannot be reached{cause}.") from None


class _Refusal(BaseModel):
    detail: str


def _parsed(address: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(address.strip())
        is_plain = not (url.userinfo or url.query or url.fragment) and (url.port or 0) < 2**16
        if url.scheme in ("http", "https") and url.raw_host.decode().encode("idna") and is_plain:
            return url
    raise CannotAssist("The server's address must look like https://grc.example.org, with no password in it.")


def _is_loopback(host: str) -> bool:
    """By its name alone: what a look-up says now, it may not say when the connection is made."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
