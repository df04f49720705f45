from django.db import migrations

# pgmq's own notifications depend on an unlogged table, so they stop after a database crash.
WAKE_LISTENERS = """
    CREATE FUNCTION pgmq.wake_listeners() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM pg_notify('pgmq.' || TG_TABLE_NAME || '.INSERT', NULL);
        RETURN NULL;
    END $$
"""


def install_pgmq(apps, schema_editor):
    from pgmq import install_pgmq_from_sql

    with schema_editor.connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('pgmq.meta')")
        if cursor.fetchone()[0] is None:
            install_pgmq_from_sql(conn=schema_editor.connection.connection)


def create_queue(name):
    return migrations.RunSQL(
        [
            f"SELECT pgmq.create('{name}')",
            f"CREATE TRIGGER wake_listeners AFTER INSERT ON pgmq.q_{name} "
            "EXECUTE FUNCTION pgmq.wake_listeners()",
        ]
    )


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.RunPython(install_pgmq),
        migrations.RunSQL([WAKE_LISTENERS]),
        create_queue("default"),
        create_queue("parsing"),
    ]
