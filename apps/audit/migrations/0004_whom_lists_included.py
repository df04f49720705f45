"""Files earlier reads of lists and exports under the people they included, who still exist."""

from django.db import migrations

LISTS = """
    WITH owners AS (
        SELECT id, id AS subject_id FROM workspaces_subject
        UNION ALL SELECT id, subject_id FROM memories_note
        UNION ALL SELECT id, subject_id FROM conversations_thread
        UNION ALL SELECT id, subject_id FROM knowledge_document WHERE subject_id IS NOT NULL
        UNION ALL SELECT id, subject_id FROM schemas_fieldvalue
        UNION ALL SELECT id, subject_id FROM learning_contradiction
    ), included AS (
        SELECT e.id, array_agg(DISTINCT owners.subject_id) AS people
        FROM audit_entry e, unnest(e.object_ids) AS read (id) JOIN owners USING (id)
        WHERE e.action = 3 AND e.subject_id IS NULL GROUP BY e.id
    )
    UPDATE audit_entry e SET subject_ids = people FROM included WHERE e.id = included.id
"""
# A member's export never held subscribers' visitors, and an owner's held no subscriber either.
EXPORTS = """
    UPDATE audit_entry e SET subject_ids = (
        SELECT array_agg(s.id)
        FROM workspaces_subject s JOIN workspaces_agent a ON a.id = s.agent_id
        WHERE a.workspace_id = e.workspace_id AND a.id = coalesce(e.agent_id, a.id)
        AND s.created_at <= e.timestamp
        AND (e.actor_kind <> 'member' OR s.standing = 'direct' OR s.standing = 'subscriber' AND (
            e.agent_id IS NULL
            OR e.actor_id IN (SELECT id FROM workspaces_member WHERE role = 'admin')
        ))
    ) WHERE e.event IN ('agent.export', 'workspace.export')
"""


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0003_entries_about_several"),
        *((app, "0001_initial") for app in ("knowledge", "learning", "memories", "schemas")),
    ]
    run_before = [("learning", "0002_contradictions_move_to_memories")]  # which renames a table

    operations = [migrations.RunSQL([LISTS, EXPORTS], migrations.RunSQL.noop)]
