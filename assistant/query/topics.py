"""A topic is searched for once, before its query is compiled, and becomes the records that were found."""

from dataclasses import fields, replace
from typing import Any

from django.utils.translation import ngettext

from assistant.query import tree
from assistant.query.errors import too_large
from assistant.register import catalog
from assistant.register.access import visible
from assistant.register.models import Person
from assistant.search.search import nearest

MOST_MATCHES = 20
_MOST_TOPICS = 5


class Topics:
    """Nearness is decided before any filter, so a narrower question never finds more than a wider one."""

    def __init__(self, person: Person):
        self.person = person
        self.found: dict[str, list[str]] = {}
        """By topic, the references, the nearest first."""
        self.notices: list[str] = []

    def pinned(self, node: Any) -> Any:
        """Raises Unavailable. It embeds, so it never runs in a web process."""
        if isinstance(node, tuple):
            return tuple(map(self.pinned, node))
        if isinstance(node, tree.About):
            references = tuple(self._search(node.topic.strip()))
            return tree.Among("reference", references) if references else tree.NOTHING
        if not isinstance(node, tree.Node):
            return node
        return replace(node, **{f.name: self.pinned(getattr(node, f.name)) for f in fields(node)})

    def _search(self, topic: str) -> list[str]:
        if topic not in self.found:
            if len(self.found) == _MOST_TOPICS:
                raise too_large()
            requirements = visible(self.person, catalog.current()["requirements"])
            matches = nearest(topic, requirements, self.person.username, MOST_MATCHES)
            self.found[topic] = matches.references
            if count := matches.unindexed:
                notice = ngettext(
                    "{count} requirement is not in the semantic index, and was not searched.",
                    "{count} requirements are not in the semantic index, and were not searched.",
                    count,
                )
                self.notices.append(notice.format(count=count))
        return self.found[topic]


def has_topic(query: tree.Query) -> bool:
    return any(isinstance(node, tree.About) for node in tree.walk(query))
