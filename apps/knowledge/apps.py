from django.apps import AppConfig
from django.db.models.signals import pre_delete


class KnowledgeConfig(AppConfig):
    name = "apps.knowledge"

    def ready(self) -> None:
        from apps.index import sources
        from apps.knowledge import indexing, services
        from apps.knowledge.models import Document

        sources.register(indexing.KIND, indexing.texts_to_embed)
        # A signal, because a document also goes with its thread, subject or agent.
        pre_delete.connect(services.release, sender=Document)
