import apps.core.ids
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('conversations', '0001_initial'),
        ('memories', '0001_initial'),
        ('schemas', '0001_initial'),
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='CurationRound',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='CurationRun',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('job_id', models.UUIDField(db_index=True)),
                ('dry_run', models.BooleanField(default=False)),
                ('active_before', models.PositiveIntegerField()),
                ('active_after', models.PositiveIntegerField()),
                ('expires_from', models.DateTimeField(blank=True, default=django.utils.timezone.now, null=True)),
                ('subject', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='curation_runs', to='workspaces.subject')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='CurationStep',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('action', models.CharField(choices=[('merge', 'Merge'), ('compress', 'Compress'), ('supersede', 'Supersede'), ('retire', 'Retire'), ('contradict', 'Contradict')], max_length=16)),
                ('refusal', models.CharField(blank=True, max_length=32)),
                ('undone_at', models.DateTimeField(blank=True, null=True)),
                ('result', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='memories.note')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='steps', to='learning.curationrun')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='CurationSource',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('note', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memories.note')),
                ('step', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='learning.curationstep')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('messages_read', models.PositiveIntegerField()),
                ('comments_read', models.PositiveIntegerField()),
                ('reason', models.CharField(blank=True, max_length=32)),
                ('reviewed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('thread', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='review', to='conversations.thread')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='CatalogObject',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('name', models.CharField(max_length=255)),
                ('key', models.CharField(max_length=255)),
                ('gone_at', models.DateTimeField(blank=True, null=True)),
                ('changed_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('agent', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='catalog', to='workspaces.agent')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('agent', 'key'), name='catalog_name_once')],
            },
        ),
        migrations.CreateModel(
            name='Contradiction',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('resolution', models.CharField(blank=True, choices=[('keep_first', 'Keep the first'), ('keep_second', 'Keep the second'), ('keep_both', 'Keep both'), ('write_new', 'Write a new one')], max_length=16)),
                ('resolved_at', models.DateTimeField(blank=True, null=True)),
                ('change', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='schemas.fieldchange')),
                ('first', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memories.note')),
                ('second', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memories.note')),
                ('subject', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='contradictions', to='workspaces.subject')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('first', 'second'), name='contradiction_once')],
            },
        ),
        migrations.CreateModel(
            name='TokenUsage',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('day', models.DateField()),
                ('tokens', models.PositiveBigIntegerField(default=0)),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='token_usage', to='workspaces.workspace')),
            ],
            options={
                'verbose_name_plural': 'token usage',
                'constraints': [models.UniqueConstraint(fields=('workspace', 'day'), name='usage_once')],
            },
        ),
    ]
