from django.apps import AppConfig


class WebhooksConfig(AppConfig):
    name = "apps.webhooks"

    def ready(self) -> None:
        from apps.audit.services import recorded
        from apps.jobs.services import job_failed
        from apps.webhooks import events

        recorded.connect(events.on_audit_entry)
        job_failed.connect(events.on_failed_job)
