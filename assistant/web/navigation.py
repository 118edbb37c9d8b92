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
from assistant.register.access import readable_lists, visible
from assistant.register.lists import List
from assistant.register.models import Person
from config import env

THEMES = {"": _("Automatic"), "light": _("Light"), "dark": _("Dark")}

_ANSWERS, _OWN_LISTS, _EMPTY_LISTS = _("Your answers"), _("Your lists"), _("Empty lists")
# By the first part of a kind's permission.
_SECTIONS = {
    "risks": _("Risk"),
    "compliance": _("Compliance"),
    "assets": _("Assets"),
    "context": _("Context"),
    "reports": _("Governance"),
}
_SAVED = [(_("Saved questions"), "saved-questions"), (_("Digests"), "digests"), (_("Documents"), "reports")]
_ADMINISTRATION = [
    (_("Import"), "import", roles.EDIT_RECORDS),
    (_("Past imports"), "past-imports", roles.EDIT_RECORDS),
    (_("People"), "people", roles.MANAGE_PEOPLE),
    (_("AI policy"), "ai-policy", roles.READ_CONFIG),
    (_("Assistant feedback"), "assistant:feedback-list", roles.READ_FEEDBACK),
]


@dataclass(frozen=True)
class Link:
    label: object
    url: str
    is_current: bool


@dataclass(frozen=True)
class Section:
    title: object
    links: list[Link]
    is_folded: bool = False

    @property
    def is_current(self) -> bool:
        return any(link.is_current for link in self.links)


def frame(request: HttpRequest) -> dict[str, Any]:
    theme = request.COOKIES.get("theme", "")
    return {
        "sections": SimpleLazyObject(lambda: _sections(request)),
        "assistant_is_on": lambda: assistant_refusal() is None,
        "themes": THEMES,
        "theme": theme if theme in THEMES else "",
    }


def _sections(request: HttpRequest) -> list[Section]:
    person = request.user
    if not isinstance(person, Person):
        return []

    def link(label: object, url: str) -> Link:
        return Link(label, url, request.path.startswith(url))

    sections: dict[object, list[Link]] = {
        each: [] for each in (_ANSWERS, _OWN_LISTS, *_SECTIONS.values(), _EMPTY_LISTS)
    }
    for list_ in readable_lists(person):
        url = reverse("records", args=[list_.name])
        sections[_section_of(person, list_)].append(link(capfirst(list_.plural), url))
    if any(sections.values()):
        sections[_ANSWERS] = [link(label, reverse(name)) for label, name in _SAVED]
    allowed = ((label, name) for label, name, permission in _ADMINISTRATION if person.has_perm(permission))
    sections[_("Administration")] = [link(label, reverse(name)) for label, name in allowed]
    if person.has_perm(roles.READ_CONFIG) and env.current().assistant.enabled:
        sections[_("Administration")].append(link(_("Semantic index"), reverse("assistant:semantic-index")))
    return [Section(title, links, title is _EMPTY_LISTS) for title, links in sections.items() if links]


def _section_of(person: Person, list_: List) -> object:
    if not list_.kind:
        return _OWN_LISTS
    if not visible(person, list_).exists():
        return _EMPTY_LISTS
    return _SECTIONS[list_.kind.permission.split(".")[0]]
