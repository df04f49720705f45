"""A LangGraph store. Needs the `langgraph` extra."""

from .store import MemoryhubStore

__all__ = ["MemoryhubStore"]
