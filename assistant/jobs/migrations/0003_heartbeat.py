from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_sight")]
    operations = [
        migrations.RemoveConstraint("pulse", "one_pulse_a_role"),
        migrations.RenameModel("Pulse", "Heartbeat"),
        migrations.AddConstraint(
            "heartbeat", models.UniqueConstraint(fields=["process", "role"], name="one_heartbeat_a_role")
        ),
    ]
