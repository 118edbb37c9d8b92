from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("exchange", "0002_choices_move_to_the_lists")]
    operations = [migrations.DeleteModel(name="RememberedMapping")]
