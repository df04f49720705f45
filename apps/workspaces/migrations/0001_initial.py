import apps.core.ids
import apps.workspaces.models.agents
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
    ]

    operations = [
        migrations.CreateModel(
            name='Agent',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('slug', models.SlugField(db_index=False, max_length=64)),
                ('name', models.CharField(max_length=200)),
                ('memory_enabled', models.BooleanField(default=True, help_text='Learn and serve per-user memory. Retention keeps counting when off.')),
                ('retention_days', models.PositiveSmallIntegerField(blank=True, choices=[(30, '30 days'), (90, '90 days'), (180, '180 days')], default=90, help_text='How long per-user memory is served; none means without limit.', null=True)),
                ('auto_cleanup', models.BooleanField(default=True, help_text='Delete memory once it expires.')),
                ('auto_extract', models.BooleanField(default=True, help_text='Learn after every turn.')),
                ('semantic_search', models.BooleanField(default=True, help_text='Search by meaning as well as by keyword.')),
                ('dedup_and_merge', models.BooleanField(default=True, help_text='Merge duplicate notes daily.')),
                ('compression', models.BooleanField(default=False, help_text='Condense crowded topics daily.')),
                ('search_past_threads', models.BooleanField(default=True, help_text="Recall from a user's other conversations.")),
                ('sensitive_topics', models.BooleanField(default=False, help_text='Learn about health, religion, sexuality and politics.')),
                ('focus_instructions', models.TextField(blank=True, help_text='What a language model should look for when it learns.', validators=[django.core.validators.MaxLengthValidator(4000)])),
                ('review_idle_minutes', models.PositiveIntegerField(default=180, help_text='How long a thread is quiet before its review.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(43200)])),
                ('identity_key', models.CharField(default=apps.workspaces.models.agents.new_identity_key, editable=False, max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name='LoginFailures',
            fields=[
                ('bucket', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('count', models.PositiveIntegerField(default=0)),
                ('blocked_until', models.DateTimeField()),
                ('forget_at', models.DateTimeField()),
            ],
            options={
                'verbose_name_plural': 'login failures',
            },
        ),
        migrations.CreateModel(
            name='Workspace',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('name', models.CharField(max_length=200)),
                ('memory_enabled', models.BooleanField(default=True)),
                ('audit_retention_days', models.PositiveIntegerField(blank=True, null=True)),
                ('daily_token_cap', models.PositiveIntegerField(blank=True, default=2000000, null=True)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Login',
            fields=[
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('is_superuser', models.BooleanField(default=False, help_text='Designates that this user has all permissions without explicitly assigning them.', verbose_name='superuser status')),
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('email', models.EmailField(max_length=254, unique=True)),
                ('is_active', models.BooleanField(default=True)),
                ('groups', models.ManyToManyField(blank=True, help_text='The groups this user belongs to. A user will get all permissions granted to each of their groups.', related_name='user_set', related_query_name='user', to='auth.group', verbose_name='groups')),
                ('user_permissions', models.ManyToManyField(blank=True, help_text='Specific permissions for this user.', related_name='user_set', related_query_name='user', to='auth.permission', verbose_name='user permissions')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Subscriber',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('external_id', models.CharField(max_length=255)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('registered', models.BooleanField(default=False)),
                ('agent', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='subscribers', to='workspaces.agent')),
                ('login', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='subscriptions', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Subject',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('channel', models.CharField(choices=[('api', 'API'), ('web', 'Web'), ('whatsapp', 'WhatsApp'), ('telegram', 'Telegram'), ('slack', 'Slack'), ('im', 'IM'), ('email', 'Email'), ('visitor', 'Visitor'), ('widget', 'Widget'), ('preview', 'Preview')], max_length=16)),
                ('external_id', models.CharField(max_length=255)),
                ('digest', models.CharField(editable=False, max_length=64)),
                ('standing', models.CharField(choices=[('direct', "The owner's side"), ('subscriber', "A subscriber's own"), ('nested', "A subscriber's visitor")], max_length=16)),
                ('last_seen_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('oldest_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('agent', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='subjects', to='workspaces.agent')),
                ('subscriber', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='subjects', to='workspaces.subscriber')),
            ],
            options={
                'verbose_name': 'user',
            },
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('role', models.CharField(choices=[('viewer', 'Viewer'), ('owner', 'Owner'), ('admin', 'Admin')], max_length=8)),
                ('login', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='workspaces.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('email', models.EmailField(max_length=254)),
                ('role', models.CharField(choices=[('viewer', 'Viewer'), ('owner', 'Owner'), ('admin', 'Admin')], max_length=8)),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('author_id', models.UUIDField(blank=True, null=True)),
                ('expires_at', models.DateTimeField()),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='workspaces.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='ApiKey',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('name', models.CharField(max_length=200)),
                ('prefix', models.CharField(editable=False, max_length=12)),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('read_only', models.BooleanField(default=False)),
                ('reaches_subscribers', models.BooleanField(default=False)),
                ('pinned_digest', models.CharField(blank=True, editable=False, max_length=64)),
                ('pinned_user', models.CharField(blank=True, max_length=255)),
                ('pinned_channel', models.CharField(blank=True, choices=[('api', 'API'), ('web', 'Web'), ('whatsapp', 'WhatsApp'), ('telegram', 'Telegram'), ('slack', 'Slack'), ('im', 'IM'), ('email', 'Email'), ('visitor', 'Visitor'), ('widget', 'Widget'), ('preview', 'Preview')], max_length=16)),
                ('expires_at', models.DateTimeField(blank=True, null=True)),
                ('revoked_at', models.DateTimeField(blank=True, null=True)),
                ('last_used_at', models.DateTimeField(blank=True, null=True)),
                ('agent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='keys', to='workspaces.agent')),
                ('pinned_subscriber', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='keys', to='workspaces.subscriber')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='keys', to='workspaces.workspace')),
            ],
            options={
                'verbose_name': 'key',
            },
        ),
        migrations.AddField(
            model_name='agent',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='agents', to='workspaces.workspace'),
        ),
        migrations.CreateModel(
            name='Pause',
            fields=[
                ('id', models.UUIDField(default=apps.core.ids.uuid7, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('digest', models.CharField(max_length=64)),
                ('agent', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='pauses', to='workspaces.agent')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('agent', 'digest'), name='pause_once')],
            },
        ),
        migrations.AddConstraint(
            model_name='subscriber',
            constraint=models.UniqueConstraint(fields=('agent', 'external_id'), name='subscriber_once'),
        ),
        migrations.AddIndex(
            model_name='subject',
            index=models.Index(fields=['agent', 'id'], name='subject_by_agent'),
        ),
        migrations.AddIndex(
            model_name='subject',
            index=models.Index(fields=['agent', 'oldest_at'], name='subject_to_clean'),
        ),
        migrations.AddConstraint(
            model_name='subject',
            constraint=models.UniqueConstraint(fields=('agent', 'digest'), name='subject_once'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('workspace', 'login'), name='member_once'),
        ),
        migrations.AddConstraint(
            model_name='apikey',
            constraint=models.CheckConstraint(condition=models.Q(('agent__isnull', False), ('pinned_digest', ''), _connector='OR'), name='only_agent_keys_are_pinned'),
        ),
        migrations.AddConstraint(
            model_name='agent',
            constraint=models.UniqueConstraint(fields=('workspace', 'slug'), name='agent_slug'),
        ),
    ]
