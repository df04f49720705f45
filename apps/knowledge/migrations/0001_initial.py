import apps.core.ids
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
            name='Document',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('confined', models.BooleanField(default=False)),
                ('name', models.CharField(max_length=255)),
                ('file', models.FileField(blank=True, db_index=True, upload_to='')),
                ('size', models.PositiveBigIntegerField()),
                ('digest', models.CharField(max_length=64)),
                ('uploaded_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('replacement', models.FileField(blank=True, db_index=True, upload_to='')),
                ('replacement_name', models.CharField(blank=True, max_length=255)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('parsing', 'Parsing'), ('ready', 'Ready'), ('failed', 'Failed')], default='queued', max_length=8)),
                ('reason', models.CharField(blank=True, max_length=32)),
                ('error', models.TextField(blank=True)),
                ('job_id', models.UUIDField(blank=True, null=True)),
                ('format', models.CharField(blank=True, max_length=16)),
                ('warning', models.TextField(blank=True)),
                ('text', models.TextField(blank=True)),
                ('characters', models.PositiveIntegerField(default=0)),
                ('passage_count', models.PositiveIntegerField(default=0)),
                ('agent', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='documents', to='workspaces.agent')),
                ('subject', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='attachments', to='workspaces.subject')),
                ('thread', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='attachments', to='conversations.thread')),
            ],
        ),
        migrations.CreateModel(
            name='Passage',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('position', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('page', models.PositiveIntegerField(blank=True, null=True)),
                ('slide', models.PositiveIntegerField(blank=True, null=True)),
                ('sheet', models.TextField(blank=True)),
                ('heading', models.TextField(blank=True)),
                ('document', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='knowledge.document')),
            ],
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['agent', 'digest'], name='document_by_agent'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['subject', 'digest'], name='document_by_subject'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(condition=models.Q(('status__in', ['queued', 'parsing'])), fields=['job_id'], name='document_unfinished'),
        ),
        migrations.AddConstraint(
            model_name='document',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('agent__isnull', False), ('subject', None), ('thread', None)), models.Q(('agent', None), ('subject__isnull', False), ('thread__isnull', False)), _connector='OR'), name='document_one_owner'),
        ),
        migrations.AddConstraint(
            model_name='passage',
            constraint=models.UniqueConstraint(fields=('document', 'position'), name='passage_position'),
        ),
    ]
