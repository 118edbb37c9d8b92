"""Which addresses may be called."""

import socket
from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import urlsplit

from assistant.errors import AssistantUnreachable
from assistant.providers.endpoints import Endpoint
from config import env

ALLOWLIST = "ASKGRC_AI_ALLOWED_ENDPOINTS ([ai] allowed_endpoints)"


def public_origin(otherwise: str) -> str:
    """What goes before a path, in a link that is read outside askgrc."""
    return str(env.current().server.url or otherwise).rstrip("/")


def allowlist_refusal(endpoint: Endpoint, allowed: Sequence[str] | None) -> str | None:
    """With no list, the configured provider is allowed, and an endpoint is never anything else."""
    if allowed is None or is_listed(endpoint.url.host, endpoint.port, allowed):
        return None
    return f"{endpoint.address} is not listed in {ALLOWLIST}."


def is_listed(host: str, port: int, allowed: Sequence[str]) -> bool:
    return any(parse_entry(entry) in ((host, None), (host, port)) for entry in allowed)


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
    host = endpoint.url.host
    try:
        if endpoint.url.scheme == "https" or is_private_host(host):
            return None
    except (OSError, UnicodeError):
        raise AssistantUnreachable(f"No host is named {host}. Check {endpoint.url_setting}.") from None
    return f"{endpoint.url_setting} uses plain HTTP to {host}, which is not private: use https."


def is_private_host(host: str) -> bool:
    """Raises OSError or UnicodeError if there is no such host."""
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return all(is_private(str(address[0])) for *_, address in found)


def is_private(address: str) -> bool:
    """Link-local addresses do not count: cloud hosts keep their credentials there."""
    ip = ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    return not (ip.is_global or ip.is_link_local)
