"""History begins at the upgrade, with each record as it then stands."""

from datetime import date

from django.db import migrations
from django.utils import timezone

COPIED = """list, reference, cells, scope_id, own_scope_id, is_unplaced, is_phi, sort_key, "values", title,
    title_key, search_text, imported, owner_account_id"""


def begin(apps, schema_editor):
    if not apps.get_model("register", "Record").objects.exists():
        return
    write, today = apps.get_model("register", "Write").objects.create(means="upgrade"), timezone.localdate()
    with schema_editor.connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO register_version
                (record, write_id, action, day, since, until, is_undone, was_phi, {COPIED})
            SELECT id, %s, 'first', %s, CASE WHEN list = 'scopes' THEN %s ELSE %s END, %s, %s, is_phi, {COPIED}
            FROM register_record""",
            [write.pk, today, date.min, today, date.max, False],
        )
        cursor.execute(
            """INSERT INTO register_pastlink (version_id, source, "column", target)
            SELECT version.number, link.source_id, link."column", link.target_id
            FROM register_link link JOIN register_version version ON version.record = link.source_id
            ORDER BY link.id"""
        )


class Migration(migrations.Migration):
    dependencies = [("register", "0005_history")]

    operations = [migrations.RunPython(begin, migrations.RunPython.noop)]
