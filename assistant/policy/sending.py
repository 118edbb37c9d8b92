"""The door for mail and webhooks. Each sending has its address checked, and is audited before it leaves."""

import asyncio
import json
import smtplib
import ssl
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx
from django.core.mail import EmailMessage, get_connection
from django.db import models
from django.utils.translation import gettext_lazy as _

from assistant.policy.addresses import is_listed, is_private_host
from assistant.policy.audit import Trail, amend
from assistant.policy.effective import current_policy
from assistant.policy.models import Outcome, Purpose
from config import env
from config.sending import MAIL_PORTS

_SECONDS = 15
_WORTH_ANOTHER_TRY = (408, 425, 429)


class Cause(models.TextChoices):
    """Never the other side's own words, which may quote an address or a secret."""

    NOT_ALLOWED = "not_allowed", _("The host is not among those of ASKGRC_WEBHOOK_HOSTS.")
    CLEARTEXT = "cleartext", _("The connection would not be encrypted, and the host is not private.")
    UNTRUSTED = "untrusted", _("The server’s certificate is not trusted.")
    UNREACHABLE = "unreachable", _("The server could not be reached, or gave no reply in time.")
    SIGN_IN = "sign_in", _("The mail server refused the user name or password of ASKGRC_MAIL_URL.")
    BUSY = "busy", _("The server asked to try again later.")
    REFUSED = "refused", _("The server refused it. Check the address.")
    CRASHED = "crashed", _("It could not be computed. The worker’s log says why.")

    @property
    def may_pass(self) -> bool:
        return self not in (Cause.NOT_ALLOWED, Cause.CLEARTEXT, Cause.REFUSED)


class Undelivered(Exception):
    def __init__(self, cause: Cause, outcome: Outcome, status: int | None = None) -> None:
        super().__init__(cause.value)
        self.cause, self.outcome, self.status = cause, outcome, status


def mail_server() -> str | None:
    """Its host and port, if there is one."""
    options = _mail_options()
    return f"{options['host']}:{options['port']}" if options else None


def sender_address(origin: str) -> str:
    user = _mail_options().get("username", "")
    return env.current().sending.mail_from or (user if "@" in user else f"askgrc@{urlsplit(origin).hostname}")


def send_mail(message: EmailMessage, *, username: str, references: Sequence[str]) -> None:
    """Raises Undelivered, or Unavailable if the audit cannot be written."""
    options = _mail_options()
    trail = Trail(username, Purpose.MAIL, current_policy(), "smtp", message.to[0], mail_server() or "")
    server = get_connection("django.core.mail.backends.smtp.EmailBackend", timeout=_SECONDS, **options)
    with _audited(trail, references, len(message.message().as_bytes())):
        outcome = Outcome.NOT_SENT
        try:
            if not (options["use_ssl"] or options["use_tls"] or is_private_host(options["host"])):
                raise Undelivered(Cause.CLEARTEXT, Outcome.BLOCKED)
            server.open()
            outcome = Outcome.UNDELIVERED
            server.send_messages([message])
        except (OSError, UnicodeError) as error:
            raise Undelivered(_mail_cause(error), outcome) from None
        finally:
            with suppress(OSError):  # A mail that was accepted is sent, however the goodbye goes.
                server.close()


def is_allowed_webhook(url: httpx.URL) -> bool:
    return is_listed(url.host, _port_of(url), env.current().sending.webhook_hosts)


def post_webhook(address: str, body: dict[str, Any], *, username: str, key: str) -> None:
    """Raises as `send_mail` does. The path of a webhook is its secret, so only its host is ever told."""
    url, content = httpx.URL(address), json.dumps(body).encode()
    trail = Trail(username, Purpose.WEBHOOK, current_policy(), "http", host=f"{url.host}:{_port_of(url)}")
    with _audited(trail, (), len(content)):
        if not is_allowed_webhook(url):
            raise Undelivered(Cause.NOT_ALLOWED, Outcome.BLOCKED)
        try:
            if url.scheme != "https" and not is_private_host(url.host):
                raise Undelivered(Cause.CLEARTEXT, Outcome.BLOCKED)
            status = asyncio.run(asyncio.wait_for(_post(url, content, key), _SECONDS))
        except (TimeoutError, httpx.ReadError, httpx.WriteError, httpx.ProtocolError):
            raise Undelivered(Cause.UNREACHABLE, Outcome.UNDELIVERED) from None
        except (httpx.RequestError, OSError, UnicodeError) as error:
            cause = Cause.UNTRUSTED if "CERTIFICATE" in str(error) else Cause.UNREACHABLE
            raise Undelivered(cause, Outcome.NOT_SENT) from None
        if not httpx.codes.is_success(status):
            is_busy = status in _WORTH_ANOTHER_TRY or httpx.codes.is_server_error(status)
            raise Undelivered(Cause.BUSY if is_busy else Cause.REFUSED, Outcome.UNDELIVERED, status)


async def _post(url: httpx.URL, content: bytes, key: str) -> int:
    """As for a provider: no redirect, and no proxy for plain HTTP. The reply's body is never read."""
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    async with (
        httpx.AsyncClient(timeout=None, mounts={"http://": None}) as client,
        client.stream("POST", url, content=content, headers=headers) as response,
    ):
        return response.status_code


@contextmanager
def _audited(trail: Trail, references: Sequence[str], size: int) -> Iterator[None]:
    entry, started = trail.write(references=list(references), sent_bytes=size), time.monotonic()
    try:
        yield
    except Undelivered as error:
        has_left = error.outcome is Outcome.UNDELIVERED
        nothing = {} if has_left else {"references": [], "sent_bytes": 0}
        amend(entry, outcome=error.outcome, status=error.status, **nothing)
        raise
    amend(entry, outcome=Outcome.OK, milliseconds=round((time.monotonic() - started) * 1000))


def _mail_options() -> dict[str, Any]:
    if not (url := env.current().sending.mail_url):
        return {}
    parts = urlsplit(url.get_secret_value())
    return {
        "host": parts.hostname,
        "port": parts.port or MAIL_PORTS[parts.scheme],
        "username": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
        "use_ssl": parts.scheme == "smtps",
        "use_tls": parts.scheme == "smtp+starttls",
    }


def _mail_cause(error: Exception) -> Cause:
    match error:
        case ssl.SSLCertVerificationError():
            return Cause.UNTRUSTED
        case smtplib.SMTPAuthenticationError():
            return Cause.SIGN_IN
        case smtplib.SMTPRecipientsRefused(recipients=refusals):
            return Cause.REFUSED if all(code >= 500 for code, _text in refusals.values()) else Cause.BUSY
        case smtplib.SMTPResponseException(smtp_code=code):
            return Cause.REFUSED if code >= 500 else Cause.BUSY
        case smtplib.SMTPNotSupportedError():
            return Cause.REFUSED
    return Cause.UNREACHABLE


def _port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)
