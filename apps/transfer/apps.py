from django.apps import AppConfig


class TransferConfig(AppConfig):
    name = "apps.transfer"

    def ready(self) -> None:
        from apps.jobs.services import job_failed
        from apps.transfer.services import uploads

        job_failed.connect(uploads.discard)
