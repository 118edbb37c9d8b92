"""What was remembered for a person and a header now holds for the list and each heading. The latest wins."""

import unicodedata

from django.db import migrations

FINISHED = (
    "archived held closed cancelled completed implemented rejected treated accepted expired revoked validated "
    "deprecated inactive achieved not_achieved decommissioned disposed"
)
RANKS = {"low": 2, "medium": 3, "high": 5, "critical": 7}
LINKS = {
    "scope": "scopes",
    "parent": "scopes",
    "review": "management_reviews",
    "supplier": "suppliers",
    "asset": "essential_assets",
    "risk": "risks",
    "requirement": "requirements",
    "framework": "frameworks",
    "indicator": "indicators",
}
CHOICES = ("status", "priority", "criticality", "sensitivity", "type", "change_type", "treatment_decision")


def move(apps, schema_editor):
    keys, meanings = {}, {}
    for mapping in apps.get_model("exchange", "RememberedMapping").objects.exclude(kind="people").order_by("pk"):
        keys |= {(mapping.kind, heading): key for heading, key in mapping.columns.items()}
        for key in mapping.values.keys() & CHOICES:
            meanings |= {(mapping.kind, key, text): meaning for text, meaning in mapping.values[key].items()}
    for (kind, heading), key in keys.items():
        if key:
            add_name(column(apps, kind, key), heading)
    for (kind, key, text), meaning in meanings.items():
        if meaning or key != "sensitivity":
            remember_value(apps, column(apps, kind, key), text, meaning)


def column(apps, kind, key):
    listed, _ = apps.get_model("register", "ListRow").objects.get_or_create(name=kind, awaits_upgrade=True)
    defaults = {"type": "text", "target": LINKS.get(key, "")}
    if key in ("progress", "compliance_level"):
        defaults |= {"unit": "%", "bounds": [0, 100]}
    return apps.get_model("register", "ColumnRow").objects.get_or_create(list=listed, key=key, defaults=defaults)[0]


def remember_value(apps, column, text, meaning):
    """The records hold the built-in value and not the text, so the text becomes another name for it."""
    values = apps.get_model("register", "ValueRow").objects
    if not meaning:
        plain = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
        values.get_or_create(column=column, key="".join(plain.casefold().split()), defaults={"text": text})
        return
    known = {"text": "", "meaning": meaning, "rank": RANKS.get(meaning), "is_finished": meaning in FINISHED.split()}
    add_name(values.get_or_create(column=column, key=meaning, defaults=known)[0], text)


def add_name(row, name):
    row.names.append(name)
    row.save()


class Migration(migrations.Migration):
    dependencies = [("exchange", "0001_initial"), ("register", "0003_move_records")]
    operations = [migrations.RunPython(move)]
