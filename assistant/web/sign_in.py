"""What commands need of signing in."""

from assistant.accounts import links
from assistant.register.models import Person
from config import env


def site_address(port: int = 8000) -> str:
    url = env.current().server.url
    return str(url).rstrip("/") if url else f"http://127.0.0.1:{port}"


def sign_in_path(person: Person, is_rescue: bool = False) -> str:
    """A new link, which ends the one before."""
    return links.path_of(links.make(person, is_rescue=is_rescue))


def sign_in_link(person: Person, port: int, is_rescue: bool = False) -> str:
    return site_address(port) + sign_in_path(person, is_rescue)
