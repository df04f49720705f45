from django.apps import AppConfig


class BrokerConfig(AppConfig):
    name = "memoryhub.broker"

    def ready(self) -> None:
        from memoryhub.celery import app

        app.set_default()
