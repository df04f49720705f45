"""A six-layer multilingual transformer, run as int8 on one core."""

from apps.language.encoder.base import (
    REPOSITORY,
    Base,
    Tokens,
    download,
    is_downloaded,
    keep_in,
    open_base,
)
from apps.language.encoder.layers import Floats, Layers, open_session, quantised
from apps.language.encoder.recent import Recent

__all__ = [
    "REPOSITORY",
    "Base",
    "Floats",
    "Layers",
    "Recent",
    "Tokens",
    "download",
    "is_downloaded",
    "keep_in",
    "open_base",
    "open_session",
    "quantised",
]
