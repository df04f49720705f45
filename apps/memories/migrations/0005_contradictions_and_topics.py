from django.db import migrations, models
from django.db.models.functions import MD5, Cast
from django.utils import timezone

from apps.core.ids import uuid7

TOPICS = {
    "name": ["form of address"],
    "home": ["time zone"],
    "work": ["employer", "occupation", "job", "job title"],
    "need": ["diet", "allergy"],
    "language": ["reply language"],
    "style": ["units", "temperature scale", "spelling", "clock", "date format", "answer length"],
}


def name_topics(apps, schema_editor):
    """A slot with no plain topic is left, and gets one when its note is next compared."""
    notes = apps.get_model("memories", "Note").objects
    for topic, slots in TOPICS.items():
        notes.filter(slot__in=slots).update(slot=topic)


def side(model, related_name="+"):
    return models.ForeignKey(model, models.CASCADE, null=True, blank=True, related_name=related_name)


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0004_projectstatement_public"),
        ("learning", "0002_contradictions_move_to_memories"),
        ("schemas", "0001_initial"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    contradiction = migrations.CreateModel(
        name="Contradiction",
        fields=[
            ("id", models.UUIDField(default=uuid7, editable=False, primary_key=True, serialize=False)),
            ("created_at", models.DateTimeField(default=timezone.now, editable=False)),
            ("subject", models.ForeignKey("workspaces.subject", models.CASCADE, related_name="contradictions")),
            ("first", side("memories.note")),
            ("second", side("memories.note")),
            ("change", side("schemas.fieldchange", "contradictions")),
            ("resolution", models.CharField(blank=True, choices=[("keep_first", "Keep the first"), ("keep_second", "Keep the second"), ("keep_both", "Keep both"), ("write_new", "Write a new one")], max_length=16)),
            ("resolved_at", models.DateTimeField(blank=True, null=True)),
        ],
        options={
            "constraints": [models.UniqueConstraint(fields=("first", "second"), name="contradiction_once")]
        },
    )

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[contradiction]),
        migrations.AddField("evidence", "reworded", models.BooleanField(default=False)),
        migrations.RemoveConstraint("note", "note_text_once"),
        migrations.AddConstraint(
            "note",
            models.UniqueConstraint(
                models.F("subject"),
                models.F("text_digest"),
                models.F("key"),
                MD5(Cast("metadata", models.TextField())),
                condition=models.Q(status="active"),
                name="note_text_once",
            ),
        ),
        migrations.RunSQL(
            "UPDATE django_content_type SET app_label = 'memories' WHERE app_label = 'learning' AND model = 'contradiction'",
            "UPDATE django_content_type SET app_label = 'learning' WHERE app_label = 'memories' AND model = 'contradiction'",
        ),
        migrations.RunPython(name_topics, migrations.RunPython.noop),
        migrations.RunSQL(
            "UPDATE memories_evidence e SET reworded = true FROM memories_note note "
            "WHERE note.id = e.note_id AND note.text <> ("
            "SELECT r.text FROM memories_revision r WHERE r.note_id = note.id "
            "AND r.created_at <= e.created_at ORDER BY r.created_at DESC LIMIT 1)",
            migrations.RunSQL.noop,
        ),
    ]
