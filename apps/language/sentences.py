"""Sentence boundaries in chat text, where capitals and full stops are optional."""

import re

_AND = "and but und aber et mais y pero e ma mas en maar och men og i ale ve ama dan и но і"
CLAUSE_BREAK = re.compile(rf"[,;，；、،] ?| (?:{'|'.join(_AND.split())}|[-–—]) ")

_CLOSERS = "\"'”’»)\\]」』）"
_BOUNDARY = re.compile(
    rf"[\n\r\u2028\u2029]|[。！？｡।॥؟۔።။։]++[{_CLOSERS}]*+"
    rf"|(?<![.!?…])[.!?…]++[{_CLOSERS}]*+(?=\s|$|[\u3040-\u9fff])"
)
_LAST_WORD = re.compile(r"(?<![\w.'’])[\w.]+$")
_NEXT_CHARACTER = re.compile(r"[ \t]{0,8}(.?)")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_NEVER_FINAL = frozenset(
    "mr mrs ms mx dr prof rev sr sra mme mlle mt vs cf e.g i.e eg ie z.b bzw approx incl".split()
)
_SOMETIMES_FINAL = frozenset(
    "etc inc ltd co corp jr dept est ave rd jan feb apr aug sep sept oct nov dec".split()
)
_BEFORE_A_NUMBER = frozenset("no nr fig vol p pp ch sec ext ca".split())


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Start and end of each sentence, without the space around it. A line break ends one."""
    spans: list[tuple[int, int]] = []
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        if _ends_sentence(text, boundary):
            spans += _trimmed(text, start, boundary.end())
            start = boundary.end()
    return spans + _trimmed(text, start, len(text))


def _trimmed(text: str, start: int, end: int) -> list[tuple[int, int]]:
    piece = text[start:end].lstrip()
    start = end - len(piece)
    return [(start, start + len(piece.rstrip()))] if piece else []


def _ends_sentence(text: str, boundary: re.Match[str]) -> bool:
    if boundary[0] != ".":
        return True
    dot = boundary.start()
    last = _LAST_WORD.search(text, max(0, dot - 8), dot)
    upcoming = _NEXT_CHARACTER.match(text, boundary.end())
    if not last or not upcoming:
        return True
    word, following = last[0].lower(), upcoming[1]
    if word in _NEVER_FINAL or last[0] == "St":
        return False
    if word in _BEFORE_A_NUMBER and following.isdigit():
        return False
    if word.isdigit():  # the number of a list item
        return len(word) > 2 or (last.start() > 0 and text[last.start() - 1] != "\n")
    if len(word) == 1 and last[0].isupper() and word != "i":
        return not _is_initial(text, last.start(), boundary.end())
    if word in _SOMETIMES_FINAL or _DOTTED.fullmatch(word):
        return following.isupper()
    return True


def _is_initial(text: str, start: int, end: int) -> bool:
    """Tell "Ursula K. Le Guin" and "J. K. Rowling" from "I write C. It is fast"."""
    before, after = text[max(0, start - 24) : start].split(), text[end : end + 24].split()
    if not after or not after[0][0].isupper() or after[0] in ("I", "I'm", "It", "The", "My", "We"):
        return False
    return not before or before[-1][0].isupper() or after[0][1:] == "."
