"""Turns a file's bytes into text and passages. No Django here, and no parser is imported
into the calling process: `parse` runs them in a capped subprocess."""

from .encodings import is_encoding
from .failures import ParseError, Reason
from .results import Limits, Location, Parsed, Passage
from .sandbox import parse

# Raised when files come out differently, so that one that is sent again is read again.
VERSION = 1

__all__ = [
    "VERSION",
    "Limits",
    "Location",
    "ParseError",
    "Parsed",
    "Passage",
    "Reason",
    "is_encoding",
    "parse",
]
