import django.contrib.postgres.fields
import django.contrib.postgres.indexes
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('audit', '0002_holds_and_ledger'),
    ]

    operations = [
        migrations.AddField(
            model_name='entry',
            name='subject_ids',
            field=django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), null=True, size=None),
        ),
        migrations.AddIndex(
            model_name='entry',
            index=django.contrib.postgres.indexes.GinIndex(condition=models.Q(('subject_ids__isnull', False)), fields=['subject_ids'], name='audit_by_subjects'),
        ),
    ]
