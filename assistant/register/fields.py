"""The first migration names this field."""

from django.db import models


class Percent(models.FloatField):
    pass
