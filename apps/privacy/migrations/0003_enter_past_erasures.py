"""Starts the ledger with the erasures and revocations that the database already knows of."""

from django.db import migrations

# An entry takes the id of its source, so every copy of a database arrives at the same ledger.
ENTER = """
    INSERT INTO audit_ledgerentry
        (id, created_at, kind, ids, workspace_id, agent_id, digest, receipt_id, details)
    SELECT e.id, e.timestamp, known.kind,
        CASE WHEN known.kind IN ('user', 'thread', 'fact') THEN ARRAY[e.subject_id]
            ELSE e.object_ids[1:1] END,
        e.workspace_id, e.agent_id, '',
        CASE WHEN e.event LIKE '%.forget' THEN e.object_ids[cardinality(e.object_ids)] END,
        jsonb_build_object('cuts', '[]'::jsonb, 'hashes', '[]'::jsonb, 'rows', ARRAY(
            SELECT id FROM unnest(e.object_ids) id EXCEPT SELECT id FROM schemas_fieldvalue
        ))
    FROM audit_entry e JOIN (VALUES
        ('user.forget', 'user'), ('thread.forget', 'thread'), ('note.forget', 'fact'),
        ('field.forget', 'fact'), ('subscriber.forget', 'subscriber'), ('agent.forget', 'agent'),
        ('workspace.forget', 'workspace'), ('member.delete', 'member')
    ) known (event, kind) USING (event)
    WHERE e.subject_id IS NOT NULL OR known.kind NOT IN ('user', 'thread', 'fact')
    UNION ALL
    SELECT id, revoked_at, 'key', ARRAY[id], NULL, NULL, '', NULL, '{}'
    FROM workspaces_apikey WHERE revoked_at IS NOT NULL
"""


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0002_holds_and_ledger"),
        ("privacy", "0002_holds_and_ledger"),
        ("schemas", "0001_initial"),
    ]

    operations = [migrations.RunSQL([ENTER], migrations.RunSQL.noop)]
