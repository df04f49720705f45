import apps.core.ids
import django.contrib.postgres.fields
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Contact',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('token_digest', models.CharField(editable=False, max_length=64)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('email', models.EmailField(blank=True, max_length=254)),
                ('last_seen_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('agent', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='contacts', to='workspaces.agent')),
            ],
        ),
        migrations.CreateModel(
            name='ContactMessage',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('role', models.CharField(choices=[('user', 'User'), ('assistant', 'Assistant'), ('system', 'System'), ('tool', 'Tool')], max_length=16)),
                ('content', models.TextField()),
                ('contact', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='integrations.contact')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='PublicAccess',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('page_enabled', models.BooleanField(default=False, help_text='Anyone with the address can chat. Each visitor has a memory of their own here.', verbose_name='public page')),
                ('plain_widget_enabled', models.BooleanField(default=False, help_text="Memory stays in the visitor's browser. Their transcript is kept here.", verbose_name='plain widget')),
                ('subscriber_widget_enabled', models.BooleanField(default=False, help_text='Each subscriber gets a tag for their site, with its visitors beneath them.', verbose_name="subscribers' widgets")),
                ('allowed_origins', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=255), blank=True, default=list, help_text='The sites that may show a widget, such as https://shop.example.com.', size=200)),
                ('greeting', models.CharField(blank=True, help_text='What a visitor reads before their first message.', max_length=500)),
                ('instructions', models.TextField(blank=True, help_text="The model's system prompt in these chats. Visitors can get it to repeat them.", validators=[django.core.validators.MaxLengthValidator(8000)])),
                ('agent', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='public_access', to='workspaces.agent')),
            ],
            options={
                'verbose_name_plural': 'public access',
            },
        ),
        migrations.AddConstraint(
            model_name='contact',
            constraint=models.UniqueConstraint(fields=('agent', 'token_digest'), name='contact_once'),
        ),
    ]
