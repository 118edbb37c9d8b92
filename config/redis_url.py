"""REDIS_URL as every client takes it. `rediss://` always means TLS, with the certificate verified."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_IN_FORCE_ANYWAY = {"ssl_cert_reqs": ("required", "cert_required"), "ssl_check_hostname": ("true",)}


def split_tls(url: str) -> tuple[str, dict[str, Any]]:
    """The URL without its `ssl_` parameters, and redis-py's TLS options, which are empty for plain Redis.

    Left in the URL, any one of them would make kombu drop all the options. Raises ValueError.
    """
    try:
        parts = urlsplit(url)
    except ValueError:
        raise ValueError("it is not a URL") from None  # urllib's message may quote the password
    parameters = dict(parse_qsl(parts.query))
    given = {name: parameters.pop(name) for name in list(parameters) if name.startswith("ssl")}
    if parts.scheme != "rediss":
        if given:
            raise ValueError("TLS parameters need the scheme rediss://")
        return url, {}
    for name, value in given.items():
        _check(name, value)
    files = {name: path for name, path in given.items() if name in _FILES}
    verified = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    return parts._replace(query=urlencode(parameters)).geturl(), files | verified


def _check(name: str, value: str) -> None:
    if name in _FILES:
        if not Path(value).is_file():
            raise ValueError(f"{name} names no file")
    elif value.lower() not in _IN_FORCE_ANYWAY.get(name, ()):
        raise ValueError(
            "the certificate is always verified. For a private authority, add ?ssl_ca_certs=FILE. "
            "The only other TLS parameters are ssl_certfile and ssl_keyfile"
        )
