"""A topic is searched for once, before its query is compiled, and keeps the records that were found."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.query import tree
from assistant.query.errors import NotUnderstood, too_large
from assistant.register.access import visible
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.search.search import Matches, alike, nearest

MOST_NEAR, MOST_ALIKE = 20, 10
_MOST_TOPICS = 5


class Topics:
    """Nearness is decided before any filter, so a narrower question never finds more than a wider one."""

    def __init__(self, person: Person):
        self.person = person
        self.searched: dict[tuple[List, tree.About], Matches] = {}

    def pinned(self, list_: List, about: tree.About) -> tree.About:
        """Raises Unavailable. It embeds, so it never runs in a web process."""
        about = unpinned(list_, about)
        if (list_, about) not in self.searched:
            if len(self.searched) == _MOST_TOPICS:
                raise too_large()
            self.searched[list_, about] = self._search(list_, about)
        found = self.searched[list_, about].records
        return replace(about, found=tuple(reference for _name, reference in found))

    def _search(self, list_: List, about: tree.About) -> Matches:
        among = visible(self.person, list_)
        if not about.like:
            return nearest(about.topic.strip(), among, self.person.username, MOST_NEAR)
        record = visible(self.person, list_.catalog[about.like]).filter(reference=about.topic).first()
        if matches := record and alike(record, among, MOST_ALIKE):
            return matches
        message = _("{reference} is not in the semantic index, so I cannot tell what is like it.")
        raise NotUnderstood(message.format(reference=about.topic), [about.topic])

    @property
    def are_doubtful(self) -> bool:
        return not all(matches.is_clear and matches.records for matches in self.searched.values())

    @property
    def notices(self) -> list[str]:
        found = []
        for (_list, about), matches in self.searched.items():
            if matches.records and not matches.is_clear:
                notice = _("No record is clearly about “{topic}”. These are only the nearest.")
                found.append(notice.format(topic=about.topic))
            if about.like:
                notice = _("These are near {reference} in meaning. That does not make them linked to it.")
                found.append(notice.format(reference=about.topic))
            if count := matches.unindexed:
                notice = ngettext(
                    "{count} record is not in the semantic index, and was not searched by meaning.",
                    "{count} records are not in the semantic index, and were not searched by meaning.",
                    count,
                )
                found.append(notice.format(count=count))
        return list(dict.fromkeys(found))


def lists_about(person: Person, lists: Sequence[List], topic: str) -> tuple[list[str], bool]:
    """The names of those that have the nearest records, the best first, and whether that one is clear."""
    if not lists:
        return [], False
    matches = nearest(topic, visible(person, *lists), person.username, MOST_NEAR)
    return list(dict.fromkeys(name for name, _reference in matches.records)), matches.is_clear


def nothing_close(topic: str) -> NotUnderstood:
    message = _("I found nothing close to “{topic}”. Other words may find something.")
    return NotUnderstood(message.format(topic=topic), [topic])


def unpinned(_list: List, about: tree.About) -> tree.About:
    return replace(about, found=None)


def topics_of(query: tree.Node | None) -> list[tree.About]:
    return [node for node in tree.walk(query) if isinstance(node, tree.About)]


def has_topic(query: tree.Query) -> bool:
    return bool(topics_of(query))


def needs_a_search(query: tree.Query) -> bool:
    return any(about.found is None for about in topics_of(query))
