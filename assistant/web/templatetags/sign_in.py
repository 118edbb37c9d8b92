import re

from django import template
from django.http import HttpRequest

from assistant.accounts import rules, sessions
from assistant.register.models import Person
from config import env
from config.sign_in import SignIn

register = template.Library()


@register.simple_tag
def sign_in_settings() -> SignIn:
    return env.current().sign_in


@register.filter
def takes_passkeys(request: HttpRequest) -> bool:
    """Browsers make a passkey for a host's name, and never for an IP address."""
    return not re.fullmatch(r"([\d.]+|\[.*\])(:\d+)?", request.get_host())


@register.filter
def may_choose_a_password(request: HttpRequest) -> bool:
    came_by_link = request.session.get(sessions.CAME_BY_LINK)
    return bool(
        came_by_link and isinstance(request.user, Person) and not rules.must_use_provider(request.user)
    )
