from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("core", "0001_initial"), ("jobs", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel("Job")])
    ]
