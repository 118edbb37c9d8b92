from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('feedback', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='assistantfeedback',
            name='sight',
            field=models.CharField(default='', max_length=64),
        ),
    ]
