from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("conversations", "0006_linked_identities")]

    operations = [
        migrations.AddField(
            model_name="message",
            name="imported",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
