import uuid
from datetime import timedelta
from typing import Any, Self

from django.db import models
from django.utils import timezone

SILENCE = timedelta(minutes=3)
"""A rebuild that shows no sign of life for this long was killed, and a task that does not start was lost."""


class Space(models.Model):
    """One model's vectors. Those of two spaces are never compared."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    fingerprint = models.CharField(max_length=64, unique=True)
    model = models.TextField()
    probes = models.BinaryField()
    """The vectors of `texts.PROBES`."""

    def __str__(self) -> str:
        return self.model


class Embedding(models.Model):
    """Replaced and never updated, so that the ids above a worker's last one are all that it lacks."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+")
    record = models.OneToOneField("register.Record", models.CASCADE, related_name="embedding")
    content_hash = models.CharField(max_length=64)
    is_enhancement = models.BooleanField()
    vector = models.BinaryField()
    """Of unit length, in half-precision floats."""
    words = models.BinaryField()
    """A 32-bit hash of each distinct word."""

    def __str__(self) -> str:
        return self.content_hash


class Upkeep(models.Model):
    """One row. An update is owed while `requested` is ahead of `completed`, whatever the queue loses."""

    requested = models.BigIntegerField(default=0)
    completed = models.BigIntegerField(default=0)
    queued_at = models.DateTimeField(null=True)
    alive_at = models.DateTimeField(null=True)
    done = models.IntegerField(default=0)
    to_do = models.IntegerField(default=0)
    updated_at = models.DateTimeField(null=True)
    error = models.TextField(default="")
    failed_at = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0)
    """In a row."""

    def __str__(self) -> str:
        return f"{self.completed} of {self.requested}"

    @classmethod
    def load(cls) -> Self:
        return cls.objects.filter(pk=1).first() or cls()

    @classmethod
    def write(cls, **fields: Any) -> None:
        if not cls.objects.filter(pk=1).update(**fields):
            cls.objects.bulk_create([cls(pk=1)], ignore_conflicts=True)
            cls.objects.filter(pk=1).update(**fields)

    @property
    def is_owed(self) -> bool:
        return self.requested > self.completed

    @property
    def is_running(self) -> bool:
        return self.alive_at is not None and self.alive_at > timezone.now() - SILENCE

    @property
    def is_queued(self) -> bool:
        return self.queued_at is not None and self.queued_at > timezone.now() - SILENCE

    @property
    def is_backing_off(self) -> bool:
        """One minute after a first failure, doubling up to about an hour."""
        pause = timedelta(minutes=2 ** min(self.failures - 1, 6))
        return self.failed_at is not None and timezone.now() < self.failed_at + pause
