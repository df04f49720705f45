from apps.recall.services.citations import Cited, cite
from apps.recall.services.context import Context, card, context
from apps.recall.services.search import search

__all__ = ["Cited", "Context", "card", "cite", "context", "search"]
