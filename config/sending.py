from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator

from config.section import CommaList, Section

MAIL_PORTS = {"smtps": 465, "smtp+starttls": 587, "smtp": 25}


class Sending(Section):
    """Where digests may go."""

    prefix = "ASKGRC_"

    mail_url: SecretStr | None = None
    """The [mail server](digests.md#mail), as `smtps://user:password@host`. Unset, no mail is sent."""
    mail_from: str = Field("", pattern=r"^([^\s@<>,]+@[^\s@<>,]+)?$")
    """The sender's address. Empty, the server's user name if it is one, or else `askgrc@` and our host."""
    webhook_hosts: CommaList = ()
    """The `host` or `host:port` addresses that a [webhook](digests.md#webhooks) may have. Empty, none."""

    @field_validator("mail_url")
    @classmethod
    def _names_a_server(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not _is_a_mail_server(url.get_secret_value()):
            schemes = ", ".join(f"{scheme}://" for scheme in MAIL_PORTS)
            raise ValueError(
                f"write one of {schemes}, then user:password@host:port, with the password percent-encoded"
            )
        return url


def _is_a_mail_server(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_more = parts.path.strip("/") or parts.query or parts.fragment
        return parts.scheme in MAIL_PORTS and bool(parts.hostname) and parts.port != 0 and not has_more
    except ValueError:
        return False
