from django.apps import AppConfig


class ConversationsConfig(AppConfig):
    name = "apps.conversations"

    def ready(self) -> None:
        from apps.conversations import indexing
        from apps.index import sources

        sources.register(indexing.KIND, indexing.texts_to_embed, spoken=True)
