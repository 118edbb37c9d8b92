import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("semantic", "0001_initial"), ("register", "0003_move_records")]
    run_before = [("register", "0004_drop_the_kinds_tables")]
    operations = [
        migrations.AlterField(
            model_name="embedding",
            name="requirement",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="embedding", to="register.record"
            ),
        ),
    ]
