"""Text to unit vectors, with whichever model the settings name. Having none is not an error."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from django.conf import settings

from apps.index.embedding.base import Embedder, Vectors
from apps.language.encoder import is_downloaded
from apps.language.keeper import Keeper, State

__all__ = [
    "Vectors",
    "embed",
    "embed_by_sentence",
    "embed_query",
    "model",
    "needs_download",
    "runs_here",
    "state",
    "warm_up",
]

_WARNING = "No embedding model (%s). Keyword search serves meanwhile."

T = TypeVar("T")

_keepers: dict[tuple[str, ...], Keeper[Embedder]] = {}
_lock = threading.Lock()


def warm_up() -> None:
    """Load the model now, and return once it is ready or has failed."""
    if keeper := _keeper():
        keeper.load()


def state() -> State:
    keeper = _keeper()
    return keeper.state if keeper else "off"


def runs_here() -> bool:
    return _keeper() is not None and not settings.EMBEDDING_BASE_URL


def needs_download() -> bool:
    if not runs_here() or Path(name := settings.EMBEDDING_MODEL).is_dir():
        return False
    from apps.index.embedding.builtin import ENGLISH_MODEL
    from apps.index.embedding.local import cached_files

    if name == "builtin":
        return not (is_downloaded() and cached_files(ENGLISH_MODEL, settings.MODEL_CACHE_DIR))
    return not cached_files(name, settings.MODEL_CACHE_DIR)


def model() -> Embedder | None:
    """The model, loaded on first use. It is returned even while its endpoint is down."""
    keeper = _keeper()
    return keeper.get() if keeper else None


def embed(texts: Sequence[str], *, as_query: bool = False) -> Vectors | None:
    """One float32 unit vector for each text, or None when no model is at hand."""
    if not texts:
        return _run(lambda it: np.empty((0, it.dimensions), np.float32))
    return _run(lambda it: it.embed(texts, as_query=as_query))


def embed_by_sentence(texts: Sequence[str]) -> tuple[Vectors, list[Vectors]] | None:
    if not texts:
        return _run(lambda it: (np.empty((0, it.dimensions), np.float32), []))
    return _run(lambda it: it.embed_by_sentence(texts))


def embed_query(text: str, *, all_english: bool) -> Vectors | None:
    return _run(lambda it: it.embed_query(text, all_english=all_english))


def _run(work: Callable[[Embedder], T]) -> T | None:
    keeper = _keeper()
    if not keeper or not (embedder := keeper.get()) or keeper.state != "ready":
        return None
    try:
        return work(embedder)
    except Exception as error:
        # Only the type: the message of such an error can quote the text.
        keeper.fail(type(error).__name__)
        return None


def _keeper() -> Keeper[Embedder] | None:
    name = settings.EMBEDDING_MODEL
    if not name or name.lower() in {"off", "none"}:
        return None
    config = (
        name,
        settings.EMBEDDING_BASE_URL or "",
        settings.EMBEDDING_API_KEY or "",
        str(settings.MODEL_CACHE_DIR or ""),
    )
    with _lock:
        if config not in _keepers:
            _keepers[config] = Keeper(partial(_open, *config), _WARNING)
        return _keepers[config]


def _open(name: str, base_url: str, api_key: str, cache_dir: str) -> Embedder:
    # Imported late: each costs memory that a process which never embeds should not pay.
    if base_url:
        from apps.index.embedding.remote import RemoteEmbedder

        return RemoteEmbedder(name, base_url, api_key)
    from apps.index.embedding.builtin import BuiltinEmbedder
    from apps.index.embedding.local import LocalEmbedder

    folder = Path(cache_dir) if cache_dir else None
    return BuiltinEmbedder(folder) if name == "builtin" else LocalEmbedder(name, folder)
