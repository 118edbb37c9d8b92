"""Each write, and each state that it left a record in. `recording` adds to them, and `access` reads them."""

from datetime import date
from typing import Any, ClassVar
from uuid import UUID

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from assistant.register.models.people import Person
from assistant.register.models.records import Record, Titled

FOREVER = date.max


class Means(models.TextChoices):
    FORM = "form", gettext_lazy("Form")
    IMPORT = "import", gettext_lazy("Import of a file")
    DELETION = "deletion", gettext_lazy("Deletion")
    RESTORATION = "restoration", gettext_lazy("Restoration")
    UNDO = "undo", gettext_lazy("Undo of an import")
    ERASURE = "erasure", gettext_lazy("Erasure")
    UPGRADE = "upgrade", gettext_lazy("Upgrade")


class Action(models.TextChoices):
    FIRST = "first", gettext_lazy("First seen")
    """It was there when its sheet's history began."""
    ADDED = "added", gettext_lazy("Added")
    CHANGED = "changed", gettext_lazy("Changed")
    REMOVED = "removed", gettext_lazy("Removed")
    RESTORED = "restored", gettext_lazy("Restored")
    FOLLOWED = "followed", gettext_lazy("Followed a linked record")
    """No cell changed: its parent moved, or a record that it links to was removed."""


EVENTS = (Action.ADDED, Action.CHANGED, Action.REMOVED, Action.RESTORED)


class Write(models.Model):
    at = models.DateTimeField(default=timezone.now)
    person = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    """None for a command on the server."""
    means = models.CharField(max_length=16)
    label = models.TextField(default="")
    """An import's files, or the list in which something was erased."""
    as_of = models.DateField(null=True)
    """The day that an imported copy was of."""
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")

    person_id: Any
    undoes_id: Any

    objects: ClassVar[models.Manager["Write"]] = models.Manager()

    def __str__(self) -> str:
        return f"{self.means} {self.pk}"

    @classmethod
    def by(cls, person: Person, means: Means, **details: Any) -> "Write":
        """It is stored with its first version, so a write that changes nothing leaves no trace."""
        return cls(person_id=person.pk, means=means, **details)

    @property
    def day(self) -> date:
        return self.as_of or timezone.localdate(self.at)

    @property
    def author(self) -> str:
        return self.person.name if self.person else _("the command line")

    @property
    def how(self) -> str:
        return str(Means(self.means).label)


def _reference_to(model: Any, **options: Any) -> Any:
    """What it names may have been deleted since."""
    unchecked: dict[str, Any] = {"db_constraint": False, "db_index": False, "null": True, "related_name": "+"}
    return models.ForeignKey(model, models.DO_NOTHING, **unchecked | options)


class State(Titled, models.Model):
    """A record's fields under their own names, so that a query reads a past state as it does the record."""

    list = models.CharField(max_length=64)
    action = models.CharField(max_length=8)
    day = models.DateField()
    since = models.DateField()
    until = models.DateField()
    """It stands from `since` to the day before this. A record's last state has FOREVER."""
    is_undone = models.BooleanField()
    """It is an import's change that was undone, or that undoing. Questions count neither."""
    write = _reference_to(Write, null=False, db_index=True)
    previous = _reference_to("register.Version")
    scope = _reference_to(Record)
    was_phi = models.BooleanField()
    is_phi = models.BooleanField()
    """It was so then, or its record is now."""
    is_unplaced = models.BooleanField()
    own_scope = _reference_to(Record)
    owner_account = _reference_to(Person)
    reference = models.TextField()
    sort_key = models.TextField()
    values = models.JSONField()
    title = models.TextField()
    title_key = models.TextField()
    search_text = models.TextField()
    cells = models.JSONField()
    imported = models.JSONField()

    scope_id: UUID | None
    own_scope_id: UUID | None
    owner_account_id: Any
    previous_id: int | None
    write_id: int
    number: Any

    class Meta:
        abstract = True

    @property
    def is_removed(self) -> bool:
        """It then holds the cells that the record last had."""
        return self.action == Action.REMOVED


class Version(State):  # noqa: DJ008
    number = models.BigAutoField(primary_key=True)
    record = models.UUIDField()

    objects: ClassVar[models.Manager["Version"]] = models.Manager()

    class Meta:
        indexes = [
            models.Index(fields=["record", "list", "until"]),
            models.Index(fields=["list", "action", "day"]),
            models.Index(fields=["list"], condition=models.Q(is_phi=True), name="phi_versions"),
        ]


class PastRecord(State):  # noqa: DJ008
    """The versions again, with their record's id as their key. Those that stand on one day are records."""

    id = models.UUIDField(primary_key=True, db_column="record")
    number = models.BigIntegerField()

    objects: ClassVar[models.Manager[Any]] = models.Manager()

    class Meta:
        managed = False
        db_table = "register_version"
        ordering = ["sort_key"]


class PastLink(models.Model):
    version = models.ForeignKey(Version, models.DO_NOTHING, db_constraint=False, related_name="+")
    source = models.UUIDField(db_index=True)
    column = models.CharField(max_length=64)
    target = models.UUIDField(db_index=True)

    objects: ClassVar[models.Manager[Any]] = models.Manager()

    def __str__(self) -> str:
        return self.column
