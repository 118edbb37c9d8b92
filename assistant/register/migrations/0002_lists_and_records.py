import django.db.models.deletion
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('register', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='ListRow',
            fields=[
                ('name', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('title', models.TextField(default='')),
                ('names', models.JSONField(default=list)),
                ('readers', models.JSONField(default=list)),
                ('roles', models.JSONField(default=dict)),
                ('better', models.TextField(default='')),
                ('last_number', models.BigIntegerField(default=0)),
                ('conditions', models.JSONField(default=dict)),
                ('awaits_upgrade', models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name='revision',
            name='lists_token',
            field=models.UUIDField(null=True),
        ),
        migrations.CreateModel(
            name='ColumnRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=64)),
                ('type', models.CharField(max_length=16)),
                ('heading', models.TextField(default='')),
                ('names', models.JSONField(default=list)),
                ('unit', models.TextField(default='')),
                ('bounds', models.JSONField(default=list)),
                ('convention', models.TextField(default='')),
                ('target', models.TextField(default='')),
                ('target_key', models.TextField(default='')),
                ('has_strays', models.BooleanField(default=False)),
                ('is_type_chosen', models.BooleanField(default=False)),
                ('list', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='register.listrow')),
            ],
        ),
        migrations.CreateModel(
            name='Record',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('list', models.CharField(max_length=64)),
                ('is_phi', models.BooleanField(default=False)),
                ('is_unplaced', models.BooleanField(default=False)),
                ('reference', models.TextField()),
                ('sort_key', models.TextField()),
                ('values', models.JSONField(default=dict)),
                ('title', models.TextField()),
                ('title_key', models.TextField()),
                ('search_text', models.TextField()),
                ('cells', models.JSONField(default=dict)),
                ('imported', models.JSONField(default=dict)),
                ('own_scope', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='register.record')),
                ('owner_account', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('scope', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='register.record')),
            ],
            options={
                'ordering': ['sort_key'],
            },
        ),
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('column', models.CharField(max_length=64)),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='links', to='register.record')),
                ('target', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='register.record')),
            ],
        ),
        migrations.CreateModel(
            name='ValueRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.TextField()),
                ('text', models.TextField()),
                ('meaning', models.TextField(default='')),
                ('rank', models.FloatField(null=True)),
                ('is_finished', models.BooleanField(null=True)),
                ('names', models.JSONField(default=list)),
                ('column', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='register.columnrow')),
            ],
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(fields=['list', 'sort_key'], name='register_re_list_225cf8_idx'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(fields=['list', 'title_key'], name='register_re_list_fe966b_idx'),
        ),
        migrations.AddConstraint(
            model_name='record',
            constraint=models.UniqueConstraint(fields=('list', 'reference'), name='reference_once_a_list'),
        ),
        migrations.AddIndex(
            model_name='record',
            index=models.Index(condition=models.Q(('is_phi', True)), fields=['list'], name='phi_records'),
        ),
    ]
