from django.apps import AppConfig


class TransferConfig(AppConfig):
    name = "apps.transfer"

    def ready(self) -> None:
        from apps.jobs.services import job_failed
        from apps.privacy.services.people import people_erased
        from apps.transfer.services import uploads

        job_failed.connect(uploads.discard)
        people_erased.connect(uploads.discard_those_for)
