"""Which words of a message are the writer's own, and what they ask of memory."""

from .erasure import asks_to_forget_everything, asks_to_forget_thread
from .quoting import own_words
from .requests import asks_to_forget, asks_to_remember

__all__ = [
    "asks_to_forget",
    "asks_to_forget_everything",
    "asks_to_forget_thread",
    "asks_to_remember",
    "own_words",
]
