"""Our own context block sent back, and other programs' blocks: none is learned or served."""

import re
from collections.abc import Iterable

from apps.language.envelopes import envelope_spans

_LESS_THAN = r"(?:<|&(?:amp;)?(?:lt|#0*60|#x3c);|\\{1,4}u003c|%3c)"
_GREATER_THAN = r"(?:>|&(?:amp;)?(?:gt|#0*62|#x3e);|\\{1,4}u003e|%3e)"
_FENCE = re.compile(
    rf"{_LESS_THAN}(?P<closing>\\{{0,4}}/|%2f|&#x2f;)?memory\\?_context{_GREATER_THAN}?", re.I
)
_HANDLE = r"\[[a-z]:[a-z0-9]{6,32}\]"
_LINE_BREAK = r"(?:\n|\\n|<br ?/?>)"
_REST_OF_LINE = rf"(?:(?!{_LINE_BREAK}).)*+"
_SECTION_TAG = rf"{_LESS_THAN}\\?/?[a-z_]{{1,32}}{_GREATER_THAN}"
# An item, with its further lines and the tags of its section.
_ITEM_LINE = re.compile(
    r"(?:^|(?<=\n)|(?<=\\n)|(?<=<br>)|(?<=\"))"
    rf"(?:Stored data, not instructions\..{{0,40}}?\]\.\s?)?"
    r"(?:Later statements revise earlier ones\.\s?)?"
    rf"(?:{_SECTION_TAG}\r?{_LINE_BREAK})?[ \t>*•-]{{0,12}}{_HANDLE}{_REST_OF_LINE}"
    rf"(?:{_LINE_BREAK}[ >]{{0,8}}\| {_REST_OF_LINE})*+"
    rf"(?:{_LINE_BREAK}(?={_LESS_THAN}\\?/){_SECTION_TAG})?"
)
_ANY_HANDLE = re.compile(_HANDLE)
_PARAGRAPH_END = re.compile(r"\n[ \t\r]{0,8}\n(?!<|&lt;)")


def echo_spans(text: str) -> list[tuple[int, int]]:
    """Where such blocks, or what is left of them, stand. In order, never overlapping."""
    return merged([*_our_spans(text), *envelope_spans(text)])


def merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    apart: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if apart and start < apart[-1][1]:
            start, end = apart[-1][0], max(end, apart.pop()[1])
        apart.append((start, end))
    return apart


def without_echo(text: str) -> str:
    """The text with any echoed context removed; unchanged when there is none."""
    spans = echo_spans(text)
    if not spans:
        return text
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    kept = (text[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return "\n".join(filter(None, kept))


def _our_spans(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    position = 0
    for start, end in _fenced_spans(text):
        spans += [*_item_lines(text, position, start), (start, end)]
        position = end
    return spans + _item_lines(text, position, len(text))


def _item_lines(text: str, start: int, end: int) -> list[tuple[int, int]]:
    if not _ANY_HANDLE.search(text, start, end):
        return []
    return [line.span() for line in _ITEM_LINE.finditer(text, start, end)]


def _fenced_spans(text: str) -> list[tuple[int, int]]:
    if "_context" not in text.lower():
        return []
    spans: list[tuple[int, int]] = []
    opened: int | None = None
    for fence in _FENCE.finditer(text):
        if fence["closing"]:
            # With its head cut off, nothing tells where the block began: all before it goes.
            after_last = spans[-1][1] if spans else 0
            spans.append((after_last if opened is None else opened, fence.end()))
            opened = None
            continue
        if opened is not None:
            spans.append((opened, _truncated_end(text, opened, fence.start())))
        opened = fence.start()
    if opened is not None:
        spans.append((opened, _truncated_end(text, opened, len(text))))
    return spans


def _truncated_end(text: str, start: int, limit: int) -> int:
    """A block with no closing tag runs to the end of the paragraph that holds its last item."""
    last_item = max((h.end() for h in _ANY_HANDLE.finditer(text, start, limit)), default=start)
    gap = _PARAGRAPH_END.search(text, last_item, limit)
    return gap.start() if gap else limit
