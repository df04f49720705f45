from django.apps import AppConfig


class MemoriesConfig(AppConfig):
    name = "apps.memories"

    def ready(self) -> None:
        from apps.index import sources
        from apps.memories import indexing
        from apps.memories.services.notes import follow_correction
        from apps.schemas.signals import value_corrected

        sources.register(indexing.KIND, indexing.texts_to_embed)
        value_corrected.connect(follow_correction)
