import apps.core.ids
import django.db.models.constraints
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('conversations', '0001_initial'),
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='FieldValue',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('name', models.CharField(max_length=64)),
                ('value', models.JSONField(blank=True, null=True)),
                ('source', models.CharField(choices=[('extracted', 'learned from a message'), ('tool', 'recorded by the agent'), ('key', 'written through the API'), ('member', 'written by a member'), ('user', 'set by the user'), ('system', 'written by memoryhub')], max_length=16)),
                ('said_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('renewed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('subject', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='values', to='workspaces.subject')),
            ],
            options={
                'verbose_name': 'profile value',
            },
        ),
        migrations.CreateModel(
            name='FieldChange',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('event', models.CharField(choices=[('set', 'Set'), ('cleared', 'Cleared'), ('converted', 'Converted'), ('confirmed', 'Confirmed'), ('outdated', 'Outdated'), ('disputed', 'Disputed')], max_length=16)),
                ('old', models.JSONField(blank=True, null=True)),
                ('new', models.JSONField(blank=True, null=True)),
                ('source', models.CharField(choices=[('extracted', 'learned from a message'), ('tool', 'recorded by the agent'), ('key', 'written through the API'), ('member', 'written by a member'), ('user', 'set by the user'), ('system', 'written by memoryhub')], max_length=16)),
                ('actor_id', models.UUIDField(blank=True, null=True)),
                ('reason', models.TextField(blank=True)),
                ('said_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('quote', models.TextField(blank=True)),
                ('feedback', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='field_changes', to='conversations.feedback')),
                ('message', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='field_changes', to='conversations.message')),
                ('value', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='history', to='schemas.fieldvalue')),
            ],
            options={
                'verbose_name': 'profile change',
                'ordering': ['said_at', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Progress',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('kind', models.CharField(choices=[('stage', 'Stage'), ('goal', 'Goal')], max_length=8)),
                ('name', models.CharField(max_length=200)),
                ('status', models.CharField(choices=[('open', 'Open'), ('in_progress', 'In Progress'), ('done', 'Done')], default='in_progress', max_length=16)),
                ('renewed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('subject', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='progress', to='workspaces.subject')),
            ],
            options={
                'verbose_name_plural': 'progress',
            },
        ),
        migrations.CreateModel(
            name='Schema',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('version', models.PositiveIntegerField()),
                ('fields', models.JSONField(blank=True, default=list)),
                ('stages', models.JSONField(blank=True, default=list)),
                ('goals', models.JSONField(blank=True, default=list)),
                ('author_id', models.UUIDField(blank=True, null=True)),
                ('agent', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='schemas', to='workspaces.agent')),
            ],
            options={
                'verbose_name': 'schema version',
            },
        ),
        migrations.AddConstraint(
            model_name='fieldvalue',
            constraint=models.UniqueConstraint(deferrable=django.db.models.constraints.Deferrable['IMMEDIATE'], fields=('subject', 'name'), name='value_once'),
        ),
        migrations.AddConstraint(
            model_name='progress',
            constraint=models.UniqueConstraint(deferrable=django.db.models.constraints.Deferrable['IMMEDIATE'], fields=('subject', 'kind', 'name'), name='progress_once'),
        ),
        migrations.AddConstraint(
            model_name='progress',
            constraint=models.UniqueConstraint(condition=models.Q(('kind', 'stage')), fields=('subject',), name='one_stage'),
        ),
        migrations.AddConstraint(
            model_name='schema',
            constraint=models.UniqueConstraint(fields=('agent', 'version'), name='schema_version'),
        ),
    ]
