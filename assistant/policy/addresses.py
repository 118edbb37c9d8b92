"""Which addresses may be called."""

import socket
from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import urlsplit

from assistant.errors import AssistantUnreachable
from assistant.providers.endpoints import Endpoint

ALLOWLIST = "ASKGRC_AI_ALLOWED_ENDPOINTS ([ai] allowed_endpoints)"


def allowlist_refusal(endpoint: Endpoint, allowed: Sequence[str] | None) -> str | None:
    """With no list, the configured provider is allowed, and an endpoint is never anything else."""
    if allowed is None or {(endpoint.url.host, None), (endpoint.url.host, endpoint.port)} & {
        parse_entry(entry) for entry in allowed
    }:
        return None
    return f"{endpoint.address} is not listed in {ALLOWLIST}."


def parse_entry(entry: str) -> tuple[str, int | None] | None:
    """The host and port of `host` or `host:port`. Anything else is None, and allows nothing."""
    try:
        parts = urlsplit(f"//{entry}")
        if parts.hostname and parts.netloc == entry and not {"@", "*"} & set(entry):
            return parts.hostname, parts.port
    except ValueError:
        pass
    return None


def cleartext_refusal(endpoint: Endpoint) -> str | None:
    if endpoint.url.scheme == "https" or all(map(is_private, _addresses(endpoint))):
        return None
    return f"{endpoint.url_setting} uses plain HTTP to {endpoint.url.host}, which is not private: use https."


def is_private(address: str) -> bool:
    """Link-local addresses do not count: cloud hosts keep their credentials there."""
    ip = ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    return not (ip.is_global or ip.is_link_local)


def _addresses(endpoint: Endpoint) -> list[str]:
    try:
        found = socket.getaddrinfo(endpoint.url.host, endpoint.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise AssistantUnreachable(
            f"No host is named {endpoint.url.host}. Check {endpoint.url_setting}."
        ) from None
    return [str(address[0]) for *_, address in found]
