"""The optional language model: any OpenAI-compatible endpoint, or Anthropic.

It is plain HTTP through httpx, because a provider's SDK adds 50 to 75 MB to each process.
"""

from .chat import chat, chat_stream, tokens_of
from .endpoint import is_configured
from .errors import Failure, ModelError
from .structured import Answer, ask_for_json

__all__ = [
    "Answer",
    "Failure",
    "ModelError",
    "ask_for_json",
    "chat",
    "chat_stream",
    "is_configured",
    "tokens_of",
]
