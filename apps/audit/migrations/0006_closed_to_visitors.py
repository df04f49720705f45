from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('audit', '0005_removed_webhooks'),
    ]

    operations = [
        migrations.AlterField(
            model_name='ledgerentry',
            name='kind',
            field=models.CharField(choices=[('fact', 'Fact'), ('thread', 'Thread'), ('user', 'User'), ('subscriber', 'Subscriber'), ('agent', 'Agent'), ('workspace', 'Workspace'), ('rows', 'Rows'), ('key', 'Key'), ('invitation', 'Invitation'), ('member', 'Member'), ('role', 'Role'), ('webhook', 'Webhook'), ('closed', 'Closed'), ('undone', 'Undone'), ('final', 'Final')], max_length=16),
        ),
    ]
