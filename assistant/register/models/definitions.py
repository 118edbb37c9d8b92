"""Where `catalog` keeps the lists, columns and values. Nothing else reads these rows."""

from django.db import models


class ListRow(models.Model):
    name = models.CharField(max_length=64, primary_key=True)
    title = models.TextField(default="")
    names = models.JSONField(default=list)
    readers = models.JSONField(default=list)
    roles = models.JSONField(default=dict)
    better = models.TextField(default="")
    last_number = models.BigIntegerField(default=0)
    conditions = models.JSONField(default=dict)
    awaits_upgrade = models.BooleanField(default=False)
    """A migration has moved its cells, and `exchange.upgrade` has yet to read them."""

    def __str__(self) -> str:
        return self.name

    @classmethod
    def is_upgrade_owed(cls) -> bool:
        return cls.objects.filter(awaits_upgrade=True).exists()


class ColumnRow(models.Model):
    key = models.CharField(max_length=64)
    type = models.CharField(max_length=16)
    heading = models.TextField(default="")
    names = models.JSONField(default=list)
    unit = models.TextField(default="")
    bounds = models.JSONField(default=list)
    convention = models.TextField(default="")
    target = models.TextField(default="")
    target_key = models.TextField(default="")
    has_strays = models.BooleanField(default=False)
    is_type_chosen = models.BooleanField(default=False)
    list = models.ForeignKey(ListRow, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return self.key


class ValueRow(models.Model):
    column = models.ForeignKey(ColumnRow, models.CASCADE, related_name="+")
    key = models.TextField()
    text = models.TextField()
    meaning = models.TextField(default="")
    rank = models.FloatField(null=True)
    is_finished = models.BooleanField(null=True)
    names = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.key
