"""The model fields that kinds are declared with."""

from typing import Any

from django.db import models


class Choice(models.TextField):
    """A column with known values. Others are stored as typed, so the database does not constrain it."""

    def __init__(self, *values: str, finished: tuple[str, ...] = (), ranked: bool = False, **options: Any):
        self.values = values + finished
        self.finished = finished
        self.ranked = ranked
        super().__init__(**{"blank": True, "default": "", **options})

    def deconstruct(self) -> Any:
        name, _, args, options = super().deconstruct()
        return name, "django.db.models.TextField", args, options


def severity() -> Choice:
    return Choice("low", "medium", "high", "critical", ranked=True)


def text() -> Any:
    return models.TextField(blank=True, default="")


def day() -> Any:
    return models.DateField(null=True, blank=True)


def number() -> Any:
    return models.FloatField(null=True, blank=True)


def percent() -> Any:
    return Percent(null=True, blank=True)


class Percent(models.FloatField):
    """A number from 0 to 100."""


def link(model: str) -> Any:
    # PROTECT: a record that lost its parent would lose its scope, and so become visible to everyone.
    return models.ForeignKey(model, models.PROTECT, null=True, blank=True, related_name="+")
