import hashlib
import json
import uuid
from collections.abc import Sequence
from datetime import timedelta
from typing import ClassVar

from django.db import models
from django.utils import timezone

from assistant.register.models import Person


class Upload(models.Model):
    """A file between its preview and its import. It is in the database, where any worker can reach it."""

    LIFETIME = timedelta(hours=1)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    name = models.TextField()
    content = models.BinaryField()
    created = models.DateTimeField(default=timezone.now)

    objects: ClassVar[models.Manager["Upload"]] = models.Manager()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def purge(cls) -> None:
        cls.objects.filter(created__lt=timezone.now() - cls.LIFETIME).delete()


class RememberedMapping(models.Model):
    """What a person chose the last time that they imported a sheet with these headings."""

    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    """None for the command line."""
    header = models.CharField(max_length=64, db_index=True)
    kind = models.CharField(max_length=40)
    columns = models.JSONField()
    values = models.JSONField()

    objects: ClassVar[models.Manager["RememberedMapping"]] = models.Manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.kind} {self.header}"

    @staticmethod
    def digest(header: Sequence[str]) -> str:
        return hashlib.sha256(json.dumps(sorted(header)).encode()).hexdigest()

    @classmethod
    def of(cls, person: Person, header: Sequence[str]) -> models.QuerySet["RememberedMapping"]:
        return cls.objects.filter(person_id=person.pk, header=cls.digest(header))
