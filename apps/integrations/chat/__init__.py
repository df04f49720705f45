"""Answering with memory: the chat endpoint, and what the playground and the widgets share of it."""
