"""Erasing records with their past. That it was done is recorded, and nothing of what they said."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet
from django.dispatch import Signal

from assistant.register.catalog import Catalog
from assistant.register.lists import List
from assistant.register.models import Means, PastLink, Person, Revision, Version, Write, records_erased
from assistant.register.removal import forget_what_is_gone
from assistant.register.roles import MANAGE_LISTS

erasing = Signal()
"""Sent for each list: its `name`, the `references` about to be erased from it, and `is_whole_list`."""


def may_erase(person: Person) -> bool:
    return person.has_perm(MANAGE_LISTS) and person.reach is None


def erase_records(person: Person, list_: List, ids: Collection[UUID]) -> None:
    """A record that was removed, with any that were part of it. Under `lock_register`."""
    versions = Version.objects.filter(record__in=ids)
    names = set(versions.values_list("list", flat=True))
    _erase(person, list_, versions)
    catalog = Catalog.load()
    for name in names:
        forget_what_is_gone(catalog[name])
    catalog.save()


def erase_list(person: Person, list_: List) -> None:
    """One that was deleted: another may take its name."""
    _erase(person, list_, Version.objects.filter(list=list_.name), is_whole_list=True)


def _erase(person: Person, list_: List, versions: QuerySet[Version], is_whole_list: bool = False) -> None:
    records, writes = versions.values("record"), set(versions.values_list("write", flat=True).distinct())
    for name in {list_.name, *versions.values_list("list", flat=True).distinct()}:
        references = set(versions.filter(list=name).values_list("reference", flat=True))
        erasing.send(Version, name=name, references=references, is_whole_list=is_whole_list)
    PastLink.objects.filter(source__in=records).delete()
    PastLink.objects.filter(target__in=records).delete()
    versions.delete()
    emptied = (pk for pk in writes if not Version.objects.filter(write=pk).exists())
    Write.objects.filter(pk__in=list(emptied)).update(label="")  # A file's name may tell of its content.
    Write.by(person, Means.ERASURE, label=list_.name).save()
    Revision.advance(list_.name)
    records_erased.send(Version)
