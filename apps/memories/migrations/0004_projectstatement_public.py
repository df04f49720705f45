from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('memories', '0003_retention_from_arrival'),
    ]

    operations = [
        migrations.AddField(
            model_name='projectstatement',
            name='public',
            field=models.BooleanField(default=False),
        ),
    ]
