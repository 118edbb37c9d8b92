import uuid
from typing import Any, ClassVar

from django.db import models, transaction
from django.dispatch import Signal
from django.urls import reverse

from assistant.register.fields import Choice, link, text
from assistant.register.kinds import Kind, Type
from assistant.register.text import fold, name_key, natural_key
from assistant.register.translations import translated

records_changed = Signal()
"""Sent inside the transaction of any write, bulk ones too, with `kinds`."""


class Revision(models.Model):
    """One row, which changes with the register, so that a process knows when its caches are stale."""

    token = models.UUIDField()

    def __str__(self) -> str:
        return str(self.token)

    @classmethod
    def current(cls) -> uuid.UUID | None:
        return cls.objects.values_list("token", flat=True).first()

    @classmethod
    def advance(cls, *kinds: Kind) -> None:
        cls.objects.update_or_create(pk=1, defaults={"token": uuid.uuid4()})
        records_changed.send(cls, kinds=kinds)


class Record(models.Model):
    kind: ClassVar[Kind]
    DERIVED = ("sort_key", "title_key", "search_text")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    reference = models.TextField(unique=True)
    title = models.TextField()
    description = text()
    owner = text()
    owner_account = models.ForeignKey(
        "register.Person", models.SET_NULL, null=True, editable=False, related_name="+"
    )
    scope = link("register.Scope")
    sensitivity = Choice("ordinary", "phi", default="ordinary")
    # What an imported file held that no column here does, by its heading.
    extra = models.JSONField(default=dict, editable=False)

    sort_key = models.TextField(editable=False, db_index=True)
    title_key = models.TextField(editable=False)
    search_text = models.TextField(editable=False)

    objects: ClassVar[models.Manager[Any]] = models.Manager()

    class Meta:
        abstract = True
        ordering = ["sort_key"]

    def __str__(self) -> str:
        return self.reference

    @transaction.atomic
    def save(self, *args: Any, **options: Any) -> None:
        self.derive()
        super().save(*args, **options)
        Revision.advance(self.kind)

    def get_absolute_url(self) -> str:
        return reverse("record", args=[self.kind.name, self.pk])

    @transaction.atomic
    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        deleted = super().delete(*args, **options)
        Revision.advance(self.kind)
        return deleted

    @property
    def shown_title(self) -> str:
        return translated(self, "title")

    def derive(self) -> None:
        """Fills the DERIVED fields. A bulk write must call it, and then `Revision.advance`."""
        texts = [getattr(self, column.name) for column in self.kind.columns_of(Type.PROSE, Type.TEXT)]
        self.sort_key = natural_key(self.reference)
        self.title_key = name_key(self.title)
        self.search_text = fold("\n".join([*texts, *self.extra.values()]))
