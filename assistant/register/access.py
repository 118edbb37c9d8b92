"""Who sees what. Every read of a record for a person starts at `visible`."""

from django.db.models import Q, QuerySet

from assistant.register import catalog
from assistant.register.lists import List
from assistant.register.models import Person, Record
from assistant.register.roles import MANAGE_LISTS


def may_read(person: Person, list_: List) -> bool:
    if list_.kind:
        return person.has_perm(list_.kind.permission)
    return person.has_perm(MANAGE_LISTS) or (person.is_active and person.role in list_.readers)


def readable_lists(person: Person) -> list[List]:
    return [list_ for list_ in catalog.current().values() if may_read(person, list_)]


def visible(person: Person, *lists: List) -> QuerySet[Record]:
    records = Record.objects.filter(list__in=[list_.name for list_ in lists if may_read(person, list_)])
    if not person.sees_phi:
        records = records.filter(is_phi=False)
    if person.reach is None:
        return records
    return records.filter(Q(scope__in=person.reach) | Q(scope=None, is_unplaced=False))


def sees_all(person: Person) -> bool:
    """Of the lists that they read."""
    return person.sees_phi and person.reach is None
