"""What was remembered for a person and a header now holds for the list and each heading."""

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


def move(apps, schema_editor):
    ListRow, ColumnRow, ValueRow = (apps.get_model("register", name) for name in ("ListRow", "ColumnRow", "ValueRow"))

    def column(kind, key):
        listed = ListRow.objects.get_or_create(name=kind)[0]
        defaults = {"type": "text", "target": LINKS.get(key, "")}
        if key in ("progress", "compliance_level"):
            defaults |= {"unit": "%", "bounds": [0, 100]}
        return ColumnRow.objects.get_or_create(list=listed, key=key, defaults=defaults)[0]

    for mapping in apps.get_model("exchange", "RememberedMapping").objects.exclude(kind="people").order_by("pk"):
        for heading, key in mapping.columns.items():
            if key and heading not in (row := column(mapping.kind, key)).names:
                row.names.append(heading)
                row.save()
        for key, meanings in mapping.values.items():
            for text, meaning in meanings.items():
                folded = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
                value_key = "".join(folded.casefold().split())
                if meaning and value_key != meaning:
                    known = {"meaning": meaning, "rank": RANKS.get(meaning), "is_finished": meaning in FINISHED.split()}
                    ValueRow.objects.update_or_create(
                        column=column(mapping.kind, key), key=value_key, defaults={"text": text, **known}
                    )


class Migration(migrations.Migration):
    dependencies = [("exchange", "0001_initial"), ("register", "0003_move_records")]
    operations = [migrations.RunPython(move)]
