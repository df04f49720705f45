"""The extractor that needs no language model."""

from .extractor import BuiltinExtractor

__all__ = ["BuiltinExtractor"]
