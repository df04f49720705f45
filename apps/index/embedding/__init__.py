"""Text to unit vectors, with whichever model the settings name. Having none is not an error."""

import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from django.conf import settings

from apps.index.embedding.base import Embedder, Vectors
from apps.index.embedding.keeper import Keeper, State

__all__ = ["Vectors", "embed", "model", "state", "warm_up"]

_keepers: dict[tuple[str, ...], Keeper] = {}
_lock = threading.Lock()


def warm_up() -> None:
    """Load the model now, and return once it is ready or has failed."""
    if keeper := _keeper():
        keeper.load()


def state() -> State:
    keeper = _keeper()
    return keeper.state if keeper else "off"


def model() -> Embedder | None:
    """The model, loaded on first use. It is returned even while its endpoint is down."""
    keeper = _keeper()
    return keeper.get() if keeper else None


def embed(texts: Sequence[str]) -> Vectors | None:
    """One float32 unit vector for each text, or None when no model is at hand."""
    keeper = _keeper()
    return keeper.embed(texts) if keeper else None


def _keeper() -> Keeper | None:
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
            _keepers[config] = Keeper(partial(_open, *config))
        return _keepers[config]


def _open(name: str, base_url: str, api_key: str, cache_dir: str) -> Embedder:
    # Imported late: each costs memory that a process which never embeds should not pay.
    if base_url:
        from apps.index.embedding.remote import RemoteEmbedder

        return RemoteEmbedder(name, base_url, api_key)
    from apps.index.embedding.local import LocalEmbedder

    return LocalEmbedder(name, Path(cache_dir) if cache_dir else None)
