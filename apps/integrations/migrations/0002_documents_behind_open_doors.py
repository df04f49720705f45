"""Visitors could already reach every document of an agent with an open door, so those stay so."""

from django.db import migrations

MARK = """
    UPDATE knowledge_document SET public = true WHERE agent_id IN (
        SELECT agent_id FROM integrations_publicaccess
        WHERE page_enabled OR plain_widget_enabled OR subscriber_widget_enabled
    )
"""


class Migration(migrations.Migration):
    dependencies = [("integrations", "0001_initial"), ("knowledge", "0002_document_public")]

    operations = [migrations.RunSQL(MARK, migrations.RunSQL.noop)]
