import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('register', '0004_drop_the_kinds_tables'),
    ]

    operations = [
        migrations.CreateModel(
            name='PastRecord',
            fields=[
                ('list', models.CharField(max_length=64)),
                ('action', models.CharField(max_length=8)),
                ('day', models.DateField()),
                ('since', models.DateField()),
                ('until', models.DateField()),
                ('is_undone', models.BooleanField()),
                ('was_phi', models.BooleanField()),
                ('is_phi', models.BooleanField()),
                ('is_unplaced', models.BooleanField()),
                ('reference', models.TextField()),
                ('sort_key', models.TextField()),
                ('values', models.JSONField()),
                ('title', models.TextField()),
                ('title_key', models.TextField()),
                ('search_text', models.TextField()),
                ('cells', models.JSONField()),
                ('imported', models.JSONField()),
                ('id', models.UUIDField(db_column='record', primary_key=True, serialize=False)),
                ('number', models.BigIntegerField()),
            ],
            options={
                'db_table': 'register_version',
                'ordering': ['sort_key'],
                'managed': False,
            },
        ),
        migrations.CreateModel(
            name='Version',
            fields=[
                ('list', models.CharField(max_length=64)),
                ('action', models.CharField(max_length=8)),
                ('day', models.DateField()),
                ('since', models.DateField()),
                ('until', models.DateField()),
                ('is_undone', models.BooleanField()),
                ('was_phi', models.BooleanField()),
                ('is_phi', models.BooleanField()),
                ('is_unplaced', models.BooleanField()),
                ('reference', models.TextField()),
                ('sort_key', models.TextField()),
                ('values', models.JSONField()),
                ('title', models.TextField()),
                ('title_key', models.TextField()),
                ('search_text', models.TextField()),
                ('cells', models.JSONField()),
                ('imported', models.JSONField()),
                ('number', models.BigAutoField(primary_key=True, serialize=False)),
                ('record', models.UUIDField()),
                ('own_scope', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='register.record')),
                ('owner_account', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('previous', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='register.version')),
                ('scope', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='register.record')),
            ],
        ),
        migrations.CreateModel(
            name='PastLink',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.UUIDField(db_index=True)),
                ('column', models.CharField(max_length=64)),
                ('target', models.UUIDField(db_index=True)),
                ('version', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='register.version')),
            ],
        ),
        migrations.CreateModel(
            name='Write',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('means', models.CharField(max_length=16)),
                ('label', models.TextField(default='')),
                ('as_of', models.DateField(null=True)),
                ('person', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('undoes', models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='undone_by', to='register.write')),
            ],
        ),
        migrations.AddField(
            model_name='version',
            name='write',
            field=models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='register.write'),
        ),
        migrations.AddIndex(
            model_name='version',
            index=models.Index(fields=['record', 'list', 'until'], name='register_ve_record_99c609_idx'),
        ),
        migrations.AddIndex(
            model_name='version',
            index=models.Index(fields=['list', 'action', 'day'], name='register_ve_list_57d4fb_idx'),
        ),
        migrations.AddIndex(
            model_name='version',
            index=models.Index(condition=models.Q(('is_phi', True)), fields=['list'], name='phi_versions'),
        ),
    ]
