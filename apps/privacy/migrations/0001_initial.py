import apps.core.ids
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Receipt',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('kind', models.CharField(choices=[('note', 'Note'), ('field', 'Field'), ('words', 'Words'), ('thread', 'Thread'), ('user', 'User'), ('subscriber', 'Subscriber'), ('agent', 'Agent'), ('workspace', 'Workspace')], max_length=16)),
                ('workspace_id', models.UUIDField()),
                ('agent_id', models.UUIDField(null=True)),
                ('subject_id', models.UUIDField(null=True)),
                ('actor_kind', models.CharField(max_length=16)),
                ('actor_id', models.UUIDField(null=True)),
                ('erased', models.JSONField(default=dict)),
                ('shared', models.JSONField(default=list)),
            ],
            options={
                'indexes': [models.Index(fields=['workspace_id', 'id'], name='receipt_by_workspace')],
            },
        ),
    ]
