from django.db import migrations


def index_by_priority(queue):
    return migrations.RunSQL(
        [
            f"CREATE INDEX q_{queue}_by_priority ON pgmq.q_{queue} "
            "(((message #>> '{properties,priority}')::integer), msg_id)"
        ]
    )


class Migration(migrations.Migration):
    dependencies = [("broker", "0001_initial")]

    operations = [
        migrations.RunSQL(
            [
                "SELECT pgmq.create('bulk')",
                "CREATE TRIGGER wake_listeners AFTER INSERT ON pgmq.q_bulk "
                "EXECUTE FUNCTION pgmq.wake_listeners()",
            ]
        ),
        *map(index_by_priority, ["default", "bulk", "parsing"]),
    ]
