from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('policy', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='auditentry',
            name='bare_references',
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name='auditentry',
            name='outcome',
            field=models.CharField(choices=[('pending', 'No reply recorded'), ('ok', 'Succeeded'), ('discarded', 'Reply set aside'), ('blocked', 'Blocked by policy'), ('not_sent', 'Not sent: no connection'), ('timed_out', 'Sent, but no reply in time'), ('assistant_unreachable', 'Provider unavailable'), ('model_missing', 'Unknown model'), ('model_error', 'Refused or unusable')], default='pending', max_length=30),
        ),
    ]
