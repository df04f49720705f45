"""Where the index gets text when it has to make a vector after the fact."""

from collections.abc import Callable, Mapping, Sequence
from uuid import UUID

Loader = Callable[[Sequence[UUID]], Mapping[UUID, str]]

loaders: dict[str, Loader] = {}
spoken_kinds: set[str] = set()


def register(kind: str, loader: Loader, *, spoken: bool = False) -> None:
    """`loader(ids)` gives the text of those items that should have a vector."""
    loaders[kind] = loader
    if spoken:
        spoken_kinds.add(kind)
