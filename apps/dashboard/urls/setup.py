from django.urls import include, path, re_path

from apps.dashboard.views import overview
from apps.dashboard.views.setup import agents, catalog, first_steps, keys, schema, subscribers

PART = f"(?P<part>{'|'.join(schema.PARTS)})"
SOURCE = f"(?P<source>{'|'.join(schema.SOURCES)})"

memory = [
    path("retention", agents.retention, name="agent-retention"),
    path("delete", agents.delete, name="agent-delete"),
    path("schema", schema.schema, name="agent-schema"),
    path("schema/export", schema.export, name="schema-export"),
    path("schema/confirm", schema.confirm, name="schema-confirm"),
    re_path(f"^schema/{SOURCE}$", schema.bring_in, name="schema-source"),
    re_path(f"^schema/{PART}$", schema.edit, name="schema-edit"),
    re_path(f"^schema/{PART}/remove$", schema.remove, name="schema-remove"),
    path("keys", keys.keys, name="agent-keys"),
    path("keys/new", keys.create, name="key-create"),
    path("keys/<uuid:key_id>/revoke", keys.revoke, name="key-revoke"),
    path("subscribers", subscribers.subscribers, name="agent-subscribers"),
    path("subscribers/new", subscribers.add, name="subscriber-add"),
    path("subscribers/<uuid:subscriber_id>/delete", subscribers.delete, name="subscriber-delete"),
    path("subscribers/<uuid:subscriber_id>/name", subscribers.rename, name="subscriber-rename"),
    path("subscribers/<uuid:subscriber_id>/login", subscribers.give_login, name="subscriber-login"),
    path("catalog", catalog.catalog, name="agent-catalog"),
    path("catalog/edit", catalog.edit, name="catalog-edit"),
]

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("first-steps", first_steps.progress, name="first-steps"),
    path("jobs/retry", overview.retry_jobs, name="jobs-retry"),
    path("jobs/<uuid:job_id>/retry", overview.retry_job, name="job-retry"),
    path("new-agent", agents.create, name="agent-create"),
    path("agents/<slug:slug>", agents.home, name="agent"),
    path("agents/<slug:slug>/memory", agents.settings, name="agent-memory"),
    path("agents/<slug:slug>/memory/", include(memory)),
]
