from django.db import migrations

# A quote is out of date if its note was given other words after the quote was added.
MARK = """
    UPDATE memories_evidence e SET reworded = true
    FROM memories_note n
    WHERE n.id = e.note_id AND n.text <> (
        SELECT r.text FROM memories_revision r
        WHERE r.note_id = n.id AND r.created_at <= e.created_at
        ORDER BY r.created_at DESC LIMIT 1
    )
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0007_summaries")]

    operations = [migrations.RunSQL(MARK, migrations.RunSQL.noop)]
