import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Sight',
            fields=[
                ('key', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('marks', models.BinaryField()),
                ('used', models.DateTimeField(default=django.utils.timezone.now)),
                ('is_kept', models.BooleanField(default=False)),
            ],
        ),
    ]
