"""Turns a file's bytes into text and passages. No Django here, and no parser is imported
into the calling process: `parse` runs them in a capped subprocess."""

from .failures import ParseError, Reason
from .results import Limits, Location, Parsed, Passage
from .sandbox import parse

__all__ = ["Limits", "Location", "ParseError", "Parsed", "Passage", "Reason", "parse"]
