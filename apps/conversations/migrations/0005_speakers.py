from django.db import migrations, models

FIRST_NAME_THAT_SPOKE = """
    UPDATE workspaces_subject s SET speaker = first.owner_name FROM (
        SELECT DISTINCT ON (subject_id) subject_id, owner_name FROM conversations_thread
        WHERE owner_name <> '' ORDER BY subject_id, id
    ) first WHERE first.subject_id = s.id
"""


class Migration(migrations.Migration):

    dependencies = [
        ('conversations', '0004_holds_and_ledger'),
        ('workspaces', '0005_speakers'),
    ]

    operations = [
        migrations.AddField(
            model_name='message',
            name='guest_in_reach',
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.RunSQL(FIRST_NAME_THAT_SPOKE, migrations.RunSQL.noop),
    ]
