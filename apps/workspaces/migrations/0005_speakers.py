from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('workspaces', '0004_formermember'),
    ]

    operations = [
        migrations.AddField(
            model_name='subject',
            name='speaker',
            field=models.CharField(blank=True, max_length=255),
        ),
    ]
