"""The frame around every page: what this person can open."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from assistant.policy.effective import assistant_refusal
from assistant.register import roles
from assistant.register.access import readable_lists
from assistant.register.models import Person
from config import env

THEMES = {"": _("Automatic"), "light": _("Light"), "dark": _("Dark")}

_OWN_LISTS = _("Your lists")
# By the first part of a kind's permission.
_SECTIONS = {
    "risks": _("Risk"),
    "compliance": _("Compliance"),
    "assets": _("Assets"),
    "context": _("Context"),
    "reports": _("Governance"),
}
_ADMINISTRATION = [
    (_("Import"), "import", roles.EDIT_RECORDS),
    (_("People"), "people", roles.MANAGE_PEOPLE),
    (_("AI policy"), "ai-policy", roles.READ_CONFIG),
    (_("Assistant feedback"), "assistant:feedback-list", roles.READ_FEEDBACK),
]


@dataclass(frozen=True)
class Link:
    label: Any
    url: str
    is_current: bool


def frame(request: HttpRequest) -> dict[str, Any]:
    theme = request.COOKIES.get("theme", "")
    return {
        "sections": SimpleLazyObject(lambda: _sections(request)),
        "assistant_is_on": lambda: assistant_refusal() is None,
        "themes": THEMES,
        "theme": theme if theme in THEMES else "",
    }


def _sections(request: HttpRequest) -> list[tuple[Any, list[Link]]]:
    person = request.user
    if not isinstance(person, Person):
        return []

    def link(label: Any, url: str) -> Link:
        return Link(label, url, request.path.startswith(url))

    sections: dict[Any, list[Link]] = {title: [] for title in (_OWN_LISTS, *_SECTIONS.values())}
    for list_ in readable_lists(person):
        title = _SECTIONS[list_.kind.permission.split(".")[0]] if list_.kind else _OWN_LISTS
        sections[title].append(link(capfirst(list_.plural), reverse("records", args=[list_.name])))
    allowed = ((label, name) for label, name, permission in _ADMINISTRATION if person.has_perm(permission))
    sections[_("Administration")] = [link(label, reverse(name)) for label, name in allowed]
    if person.has_perm(roles.READ_CONFIG) and env.current().assistant.enabled:
        sections[_("Administration")].append(link(_("Semantic index"), reverse("assistant:semantic-index")))
    return [(title, links) for title, links in sections.items() if links]
