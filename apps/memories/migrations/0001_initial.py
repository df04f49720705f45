import apps.core.ids
import django.contrib.postgres.fields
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
            name='Note',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('title', models.CharField(max_length=120)),
                ('text', models.TextField()),
                ('text_digest', models.CharField(editable=False, max_length=32)),
                ('kind', models.CharField(choices=[('fact', 'Fact'), ('preference', 'Preference'), ('correction', 'Correction'), ('definition', 'Definition'), ('project', 'Project'), ('recovery', 'Recovery')], default='fact', max_length=16)),
                ('status', models.CharField(choices=[('active', 'Active'), ('superseded', 'Superseded'), ('retired', 'Retired')], default='active', max_length=16)),
                ('scope', models.CharField(choices=[('user', 'User'), ('project', 'Project')], default='user', max_length=8)),
                ('key', models.CharField(blank=True, max_length=255)),
                ('entities', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=255), blank=True, default=list, size=None)),
                ('catalog_objects', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=255), blank=True, default=list, size=None)),
                ('metadata', models.JSONField(blank=True, default=dict)),
                ('slot', models.CharField(blank=True, max_length=255)),
                ('value', models.CharField(blank=True, max_length=255)),
                ('source', models.CharField(choices=[('extracted', 'Learned from a message'), ('requested', 'The user asked for it to be remembered'), ('review', 'Learned when the thread was reviewed'), ('merged', 'Merged from other notes'), ('tool', 'Recorded by the agent'), ('key', 'Written through the API'), ('member', 'Written by a member'), ('user', 'Written by the user'), ('system', 'Written by memoryhub')], max_length=16)),
                ('author_id', models.UUIDField(blank=True, null=True)),
                ('merged', models.BooleanField(default=False)),
                ('said_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('valid_from', models.DateTimeField(default=django.utils.timezone.now)),
                ('valid_until', models.DateTimeField(blank=True, null=True)),
                ('renewed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('version', models.PositiveIntegerField(default=1)),
                ('confirmations', models.PositiveIntegerField(default=0)),
                ('recall_count', models.PositiveIntegerField(default=0)),
                ('last_recalled_at', models.DateTimeField(blank=True, null=True)),
                ('citation_count', models.PositiveIntegerField(default=0)),
                ('last_cited_at', models.DateTimeField(blank=True, null=True)),
                ('lesson_of', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='lesson', to='conversations.thread')),
                ('subject', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notes', to='workspaces.subject')),
                ('superseded_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='predecessors', to='memories.note')),
            ],
            options={
                'verbose_name': 'note',
            },
        ),
        migrations.CreateModel(
            name='Evidence',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('quote', models.TextField()),
                ('said_at', models.DateTimeField()),
                ('feedback', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='evidence', to='conversations.feedback')),
                ('message', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='evidence', to='conversations.message')),
                ('note', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='evidence', to='memories.note')),
            ],
            options={
                'verbose_name_plural': 'evidence',
                'ordering': ['said_at', 'id'],
            },
        ),
        migrations.CreateModel(
            name='ProjectStatement',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('text', models.TextField()),
                ('author_id', models.UUIDField(blank=True, null=True)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('promoted_from', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='promotions', to='memories.note')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='project_context', to='workspaces.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('event', models.CharField(choices=[('created', 'Created'), ('edited', 'Edited'), ('retired', 'Retired'), ('reactivated', 'Reactivated'), ('superseded', 'Superseded')], max_length=16)),
                ('text', models.TextField()),
                ('actor_kind', models.CharField(max_length=16)),
                ('actor_id', models.UUIDField(blank=True, null=True)),
                ('note', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='history', to='memories.note')),
            ],
            options={
                'ordering': ['created_at', 'id'],
            },
        ),
        migrations.AddIndex(
            model_name='note',
            index=models.Index(fields=['updated_at'], name='note_changed'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=models.Index(condition=models.Q(('kind__in', ['correction', 'preference']), ('status', 'active')), fields=['subject', 'kind', '-said_at', '-id'], name='note_standing'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=models.Index(condition=models.Q(models.Q(('status', 'active'), _negated=True), ('merged', False)), fields=['subject', 'status', '-updated_at'], name='note_withdrawn'),
        ),
        migrations.AddConstraint(
            model_name='note',
            constraint=models.UniqueConstraint(condition=models.Q(('status', 'active')), fields=('subject', 'text_digest', 'key'), name='note_text_once'),
        ),
        migrations.AddConstraint(
            model_name='note',
            constraint=models.UniqueConstraint(condition=models.Q(models.Q(('key', ''), _negated=True), models.Q(('status', 'superseded'), _negated=True)), fields=('subject', 'key'), name='note_key_once'),
        ),
    ]
