"""Resolves citation handles in text that arrives in pieces."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from apps.recall import rendering
from apps.recall.rendering import Citation
from apps.recall.services.citations import MOST_HANDLES

Resolve = Callable[[Sequence[str]], Sequence[Citation]]

# The end of a text, where it may yet turn out to be a handle or the space before one.
_UNDECIDED = re.compile(r" ?(?:\[\[?(?:[a-z](?::[a-z0-9:,; ]{0,700})?)?\]?)?\Z", re.IGNORECASE)


class Citing:
    """Each handle is resolved once, and numbered in order of appearance."""

    def __init__(self, resolve: Resolve, *, as_links: bool) -> None:
        self._resolve, self._as_links = resolve, as_links
        self._seen: set[str] = set()
        self._held = ""
        self.found: dict[str, Citation] = {}

    def feed(self, text: str) -> str:
        """As much as can be shown by now."""
        text = self._held + text
        undecided = _UNDECIDED.search(text)
        cut = undecided.start() if undecided else len(text)
        self._held = text[cut:]
        return self._render(text[:cut])

    def flush(self) -> str:
        text, self._held = self._held, ""
        return self._render(text)

    def _render(self, text: str) -> str:
        new = [handle for handle in rendering.handles_in(text) if handle not in self._seen]
        if new := new[: MOST_HANDLES - len(self._seen)]:
            self._seen.update(new)
            for citation in self._resolve(new):
                handle = citation.item.cite.strip("[]")
                self.found[handle] = replace(citation, number=len(self.found) + 1)
        return rendering.as_markdown(rendering.split(text, self.found if self._as_links else {}))
