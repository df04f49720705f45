from django.apps import AppConfig
from django.conf import settings

from apps.language import encoder


class IndexConfig(AppConfig):
    name = "apps.index"
    verbose_name = "Search index"

    def ready(self) -> None:
        encoder.keep_in(settings.MODEL_CACHE_DIR)
