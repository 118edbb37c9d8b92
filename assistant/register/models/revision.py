import uuid

from django.db import connection, models
from django.dispatch import Signal

records_changed = Signal()
"""Sent inside the transaction of any write, with the names of the `lists`."""
records_erased = Signal()
"""Sent inside the transaction of an erasure, for whatever may keep a trace of removed records."""


class Revision(models.Model):
    """One row, which changes with the register, so that a process knows when its caches are stale."""

    token = models.UUIDField()
    lists_token = models.UUIDField(null=True)
    """Changes only with the lists, their columns and their values."""

    def __str__(self) -> str:
        return str(self.token)

    @classmethod
    def current(cls) -> uuid.UUID | None:
        return cls._read("token")

    @classmethod
    def of_lists(cls) -> uuid.UUID | None:
        return cls._read("lists_token")

    @classmethod
    def _read(cls, column: str) -> uuid.UUID | None:
        """A question asks dozens of times, and the ORM would take ten times as long as the database."""
        with connection.cursor() as cursor:
            row = cursor.execute(f"SELECT {column} FROM {cls._meta.db_table}").fetchone()
        return uuid.UUID(str(row[0])) if row and row[0] else None

    @classmethod
    def advance(cls, *lists: str) -> None:
        cls.objects.update_or_create(pk=1, defaults={"token": uuid.uuid4()})
        records_changed.send(cls, lists=lists)

    @classmethod
    def advance_lists(cls) -> uuid.UUID:
        token = uuid.uuid4()
        cls.objects.update_or_create(pk=1, defaults={"token": token, "lists_token": token})
        return token
