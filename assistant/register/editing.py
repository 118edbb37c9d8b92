"""The rules that every write follows, whether it comes from a file or from a form."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import count
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from filelock import FileLock

from assistant.register.access import visible
from assistant.register.lists import NUMBERED, List
from assistant.register.models import Person, Record, Revision
from assistant.register.roles import EDIT_RECORDS, Role
from assistant.register.text import name_key

NEVER_WRITTEN = UUID(int=0)
MAX_KEY_LENGTH = 255
"""References are indexed, and PostgreSQL bounds an index's entries."""


def machine_user() -> Person:
    """Whoever runs a command on the server. They can open the database, so nothing is kept from them."""
    person = Person(role=Role.ADMIN)
    person.reach = None
    return person


def writable(person: Person, list_: List) -> QuerySet[Record]:
    """Someone with scopes reads the records that have none, but those are everyone's, and not theirs."""
    records = visible(person, list_)
    if not person.has_perm(EDIT_RECORDS):
        return records.none()
    return records if person.reach is None else records.filter(scope__in=person.reach)


def home_scope(person: Person) -> Record | None:
    """Where a person's new records go unless they say otherwise."""
    limits = [] if person.reach is None else list(person.scopes.all())
    return limits[0] if len(limits) == 1 else None


def next_reference(person: Person, list_: List) -> str:
    """In the list's own style. It is counted from what this person sees, so it tells little of the rest."""
    # A reference that an import made up ends in hexadecimal digits.
    numbered = writable(person, list_).filter(reference__regex=r"(^|[^0-9A-Fa-f])[0-9]{1,8}$")
    last = numbered.filter(reference__startswith=f"{list_.prefix}-").last()
    if not last and list_.is_imported:
        last = numbered.last()
    found = NUMBERED.fullmatch(last.reference) if last else None
    prefix, digits = found.groups() if found else (f"{list_.prefix}-", "0")
    width = len(digits) if digits.startswith("0") else 1
    candidates = (f"{prefix}{number:0{width}}" for number in count(max(int(digits), list_.last_number) + 1))
    records = Record.objects.filter(list=list_.name)
    return next(reference for reference in candidates if not records.filter(reference=reference).exists())


def lock_register() -> UUID:
    """Makes other writers wait until this transaction ends. Gives the register's revision."""
    revision, _ = Revision.objects.select_for_update().get_or_create(pk=1, defaults={"token": NEVER_WRITTEN})
    return revision.token


def writers_turn() -> AbstractContextManager[object]:
    """Taken before a transaction. On SQLite, that would hold up every question as well as other writers."""
    return FileLock(settings.HOME / "register.lock") if connection.vendor == "sqlite" else nullcontext()


@contextmanager
def changing_register() -> Iterator[None]:
    with writers_turn(), transaction.atomic():
        lock_register()
        yield


def ancestors(scope: UUID, parents: Mapping[UUID, UUID | None]) -> set[UUID]:
    """It is among its own if the parents make a circle."""
    found: set[UUID] = set()
    while (parent := parents.get(scope)) and parent not in found:
        found.add(scope := parent)
    return found


class Owners:
    """Accounts by user name or full name. A full name that two people share names neither."""

    def __init__(self) -> None:
        people = list(Person.objects.all())
        by_name: dict[str, Person | None] = {}
        for person in people:
            by_name[name_key(person.name)] = None if name_key(person.name) in by_name else person
        self._by_key = by_name | {name_key(person.username): person for person in people} | {"": None}
        self._by_text: dict[str, Person | None] = {person.username: person for person in people}
        self.by_id = {person.pk: person for person in people}

    def account(self, text: str) -> Person | None:
        if text not in self._by_text:
            self._by_text[text] = self._by_key.get(name_key(text))
        return self._by_text[text]

    def text(self, record: Record, typed: str) -> str:
        """What reads back as the record's owner."""
        account = self.by_id.get(record.owner_account_id)
        return account.username if account and self.account(typed) != account else typed
