from django.apps import AppConfig


class MemoriesConfig(AppConfig):
    name = "apps.memories"

    def ready(self) -> None:
        from apps.memories import indexing
        from apps.index import sources

        sources.register(indexing.KIND, indexing.texts_to_embed)
