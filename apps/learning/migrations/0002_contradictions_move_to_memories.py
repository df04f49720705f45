from django.db import migrations


class Migration(migrations.Migration):
    """Hands the table over. A migration of ``memories`` takes it."""

    dependencies = [("learning", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.AlterModelTable("Contradiction", "memories_contradiction")
            ],
            state_operations=[migrations.DeleteModel("Contradiction")],
        )
    ]
