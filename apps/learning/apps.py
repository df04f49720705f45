from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "apps.learning"

    def ready(self) -> None:
        from apps.learning.services.values import follow_retirement
        from apps.memories.signals import retirement_changed

        retirement_changed.connect(follow_retirement)
