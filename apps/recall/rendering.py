"""An answer with its citations as links. A link carries no authority: its page asks for a login."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from apps.recall.items import Item

SLACK_SECTION_CHARACTERS = 3000

# One handle, or several in one pair of brackets, as models like to write them.
_HANDLE = r"[a-z]:[a-z0-9]{6,32}"
_MARK = re.compile(rf"( ?)\[\[?({_HANDLE}(?:[,; ]{{1,3}}{_HANDLE}){{0,19}})\]\]?", re.IGNORECASE)


@dataclass(frozen=True)
class Citation:
    number: int
    item: Item
    url: str


Part = str | Citation


def handles_in(answer: str) -> list[str]:
    found = (re.findall(_HANDLE, mark[2].lower()) for mark in _MARK.finditer(answer))
    return list(dict.fromkeys(handle for handles in found for handle in handles))


def split(answer: str, citations: dict[str, Citation]) -> list[Part]:
    """The answer as text and citations. Handles that are not in `citations` are left out."""
    parts: list[Part] = []
    position = 0
    for mark in _MARK.finditer(answer):
        known = [citations[handle] for handle in handles_in(mark[0]) if handle in citations]
        parts += [answer[position : mark.start()] + (mark[1] if known else ""), *known]
        position = mark.end()
    return [*parts, answer[position:]]


def as_text(parts: Sequence[Part]) -> str:
    return _join(parts, str, lambda cited: f"[{cited.number}]")


# Links show a number and never the memory: others in a channel can see them.
def as_markdown(parts: Sequence[Part]) -> str:
    return _join(parts, str, lambda cited: f"[[{cited.number}]]({cited.url})")


def as_html(parts: Sequence[Part]) -> str:
    chip = '<a class="memory-chip" href="{}" target="_blank" rel="noopener noreferrer">{}</a>'
    return _join(parts, html.escape, lambda c: chip.format(html.escape(c.url), c.number))


def as_slack(parts: Sequence[Part]) -> str:
    return _join(parts, _slack_escape, _slack_link)


def slack_blocks(parts: Sequence[Part]) -> list[dict[str, Any]]:
    texts = [""]
    for piece in _slack_pieces(parts):
        if len(texts[-1]) + len(piece) > SLACK_SECTION_CHARACTERS:
            texts.append("")
        texts[-1] += piece
    return [
        {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
        for text in texts
        if text.strip()
    ]


def _slack_pieces(parts: Sequence[Part]) -> Iterator[str]:
    """Words and links: a block may end between them, but not inside one."""
    for part in parts:
        if isinstance(part, str):
            yield from map(_slack_escape, re.findall(r"\S{1,500}|\s{1,500}", part))
        else:
            yield _slack_link(part)


def _slack_escape(text: str) -> str:
    return html.escape(text, quote=False)


def _slack_link(cited: Citation) -> str:
    return f"<{cited.url}|[{cited.number}]>"


def _join(
    parts: Sequence[Part], text: Callable[[str], str], link: Callable[[Citation], str]
) -> str:
    return "".join(text(part) if isinstance(part, str) else link(part) for part in parts)


FORMATS = {"markdown": as_markdown, "html": as_html, "slack": as_slack, "text": as_text}
