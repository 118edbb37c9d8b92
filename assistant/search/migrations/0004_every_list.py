from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("semantic", "0003_index_of_words")]
    operations = [migrations.RenameField("embedding", "requirement", "record")]
