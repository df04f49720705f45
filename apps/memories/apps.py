from django.apps import AppConfig


class MemoriesConfig(AppConfig):
    name = "apps.memories"

    def ready(self) -> None:
        from apps.index import sources
        from apps.memories import indexing

        sources.register(indexing.KIND, indexing.texts_to_embed)
