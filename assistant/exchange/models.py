import uuid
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
