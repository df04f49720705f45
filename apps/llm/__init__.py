"""The optional language model: any OpenAI-compatible endpoint, or Anthropic."""

from .chat import chat, chat_stream
from .endpoint import is_configured
from .errors import Failure, ModelError
from .sizes import tokens_of
from .structured import Answer, ask_for_json, text_of

__all__ = [
    "Answer",
    "Failure",
    "ModelError",
    "ask_for_json",
    "chat",
    "chat_stream",
    "is_configured",
    "text_of",
    "tokens_of",
]
