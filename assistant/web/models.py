from datetime import timedelta
from typing import ClassVar

from django.db import models
from django.utils import timezone


class FailedSignIn(models.Model):
    WINDOW = timedelta(minutes=15)

    account = models.CharField(max_length=64, db_index=True)
    """A keyed hash of the user name, since people type passwords there by mistake."""
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[models.Manager["FailedSignIn"]] = models.Manager()

    def __str__(self) -> str:
        return f"from {self.address} at {self.at}"

    @classmethod
    def recent(cls, account: str) -> models.QuerySet["FailedSignIn"]:
        return cls.objects.filter(account=account, at__gt=timezone.now() - cls.WINDOW)

    @classmethod
    def purge(cls) -> None:
        cls.objects.filter(at__lte=timezone.now() - cls.WINDOW).delete()
