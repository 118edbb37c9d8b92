"""The records of every list are rows of one table, so that importing a new list runs no DDL."""

import uuid
from typing import Any, ClassVar

from django.db import models

from assistant.register import addresses
from assistant.register.translations import translated


class Titled:
    """What a record and its past states have in common."""

    pk: Any
    list: Any
    reference: Any
    title: Any
    cells: Any

    def __str__(self) -> str:
        return self.reference

    def get_absolute_url(self) -> str:
        return addresses.of_record(self.list, self.pk)

    @property
    def shown_title(self) -> str:
        return translated(self.cells, "title") or self.title


class Record(Titled, models.Model):
    """`writing` changes records, and keeps what is derived from their cells in step."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # SQLite reads a row from its start, so what queries test comes first.
    list = models.CharField(max_length=64)
    scope = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    """The one in force: its parent's, if it has a parent. A scope is in itself."""
    is_phi = models.BooleanField(default=False)
    """It is marked so, or a parent is."""
    is_unplaced = models.BooleanField(default=False)
    """Its parent is unknown, or its parents are in several scopes. People with scopes do not see it."""
    own_scope = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    owner_account = models.ForeignKey("register.Person", models.SET_NULL, null=True, related_name="+")
    reference = models.TextField()
    sort_key = models.TextField()
    values = models.JSONField(default=dict)
    """By column, what its type made of the cell."""
    title = models.TextField()
    title_key = models.TextField()
    search_text = models.TextField()
    cells = models.JSONField(default=dict)
    """By column, the text as typed."""
    imported = models.JSONField(default=dict)
    """For each cell that was edited since, what the last import gave."""

    scope_id: uuid.UUID | None
    own_scope_id: uuid.UUID | None
    owner_account_id: int | None

    objects: ClassVar[models.Manager["Record"]] = models.Manager()

    is_removed = False

    class Meta:
        ordering = ["sort_key"]
        constraints = [models.UniqueConstraint(fields=["list", "reference"], name="reference_once_a_list")]
        indexes = [
            models.Index(fields=["list", "sort_key"]),
            models.Index(fields=["list", "title_key"]),
            models.Index(fields=["list"], condition=models.Q(is_phi=True), name="phi_records"),
        ]

    @property
    def is_new(self) -> bool:
        return self._state.adding


class Link(models.Model):
    source = models.ForeignKey(Record, models.CASCADE, related_name="links")
    column = models.CharField(max_length=64)
    # PROTECT: a record that lost its parent would lose its scope, and so become visible to everyone.
    target = models.ForeignKey(Record, models.PROTECT, related_name="+")

    objects: ClassVar[models.Manager[Any]] = models.Manager()

    def __str__(self) -> str:
        return self.column
