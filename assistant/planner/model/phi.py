"""Whether a query, apart from its result, tells of `phi` records."""

from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.selection import Selection
from assistant.query.topics import has_topic
from assistant.register.access import readable_lists, visible
from assistant.register.models import Person


def names_phi(person: Person, query: tree.Query) -> bool:
    """It may hold a name known only from them, as "not owned by X" can while it matches none of them."""
    return _sees_phi(person) and _resolved(person.without_phi(), query) != query


def finds_only_phi(person: Person, query: tree.Query) -> bool:
    """Planners choose among lists by whether they have a match, so the choice of this one would tell."""
    if has_topic(query) or not _sees_phi(person):
        return False
    return _has_records(person, query) != _has_records(person.without_phi(), query)


def _sees_phi(person: Person) -> bool:
    return visible(person, *readable_lists(person)).filter(is_phi=True).exists()


def _resolved(person: Person, query: tree.Query) -> tree.Query | None:
    try:
        return Selection(person, query, is_dry=True).asked
    except (Denied, NotUnderstood):
        return None


def _has_records(person: Person, query: tree.Query) -> bool:
    try:
        return Selection(person, query).records.exists()
    except (Denied, NotUnderstood):
        return False
