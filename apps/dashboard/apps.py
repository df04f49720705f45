from django.apps import AppConfig


class DashboardConfig(AppConfig):
    name = "apps.dashboard"

    def ready(self) -> None:
        from apps.dashboard.services import links
        from apps.privacy.services import credentials

        credentials.ending.connect(links.end_links)
