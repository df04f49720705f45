import django.core.serializers.json
import django.utils.timezone
from django.db import migrations, models

import apps.core.ids


class Migration(migrations.Migration):
    """Takes over the table that core's first migration made."""

    initial = True

    dependencies = [("core", "0001_initial"), ("contenttypes", "0002_remove_content_type_name")]

    state = [
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('kind', models.CharField(max_length=64)),
                ('queue', models.CharField(default='default', max_length=32)),
                ('workspace_id', models.UUIDField()),
                ('agent_id', models.UUIDField(null=True)),
                ('subject_id', models.UUIDField(db_index=True, null=True)),
                ('payload', models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='queued', max_length=8)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('result', models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('error', models.TextField(blank=True)),
                ('resend_at', models.DateTimeField()),
                ('finished_at', models.DateTimeField(null=True)),
            ],
            options={
                'db_table': 'core_job',
                'indexes': [models.Index(fields=['workspace_id', 'id'], name='job_by_workspace'), models.Index(condition=models.Q(('status__in', ['queued', 'running'])), fields=['resend_at'], name='job_unfinished'), models.Index(condition=models.Q(('status', 'failed')), fields=['workspace_id'], name='job_failed')],
            },
        ),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=state),
        migrations.RunSQL(
            "UPDATE django_content_type SET app_label = 'jobs' WHERE app_label = 'core' AND model = 'job'",
            "UPDATE django_content_type SET app_label = 'core' WHERE app_label = 'jobs' AND model = 'job'",
        ),
    ]
