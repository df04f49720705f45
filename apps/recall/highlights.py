"""The part of a text that a query found, with the matching words marked, for people to read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from apps.index import embedding
from apps.language.sentences import sentence_spans
from apps.language.terms import places, stem, terms, words
from apps.recall.tokens import ELLIPSIS

STRETCH = 220  # the characters within which matches count as one place
LEAD, SHOWN = 80, 360
LONGEST_GAP = 24  # of the query's own small words, between two marks that become one
MOST_SENTENCES = 24  # that are compared by meaning

Span = tuple[int, int]


@dataclass(frozen=True)
class Highlight:
    text: str
    marks: list[Span]  # in `text`

    @property
    def parts(self) -> list[tuple[str, bool]]:
        """The text in pieces, and whether each is marked."""
        edges = [0, *(edge for mark in self.marks for edge in mark), len(self.text)]
        pieces = (self.text[start:end] for start, end in pairwise(edges))
        return [(piece, place % 2 == 1) for place, piece in enumerate(pieces) if piece]

    @property
    def marked(self) -> str:
        return " ".join(self.text[start:end] for start, end in self.marks)


def stems_of(query: str) -> set[str]:
    """A query of nothing but small words, such as "IT", means those."""
    return set(terms(query) or map(stem, words(query)))


def by_words(text: str, query: str) -> Highlight:
    """Around the stretch that has most of the query's words."""
    found = list(places(text, stems_of(query)))
    counts = Counter(term for *_, term in found)

    def worth(first: int) -> tuple[float, int]:
        start = found[first][0]
        near = [each for each in found[first : first + STRETCH] if each[1] <= start + STRETCH]
        ends = {term: end for _, end, term in reversed(near)}
        return sum(1 + 1 / counts[term] for term in ends), start - max(ends.values(), default=start)

    best = found[max(range(len(found)), key=worth)][0] if found else 0
    return _around(text, best, _joined(text, [each[:2] for each in found], set(words(query))))


def by_meaning(text: str, query: str) -> Highlight:
    """Around the sentence that is nearest in meaning, which is marked whole."""
    spans = sentence_spans(text)
    size = -(-len(spans) // MOST_SENTENCES) or 1
    spans = [(spans[at][0], spans[at : at + size][-1][1]) for at in range(0, len(spans), size)]
    if len(spans) > 1:
        asked = embedding.embed([query], as_query=True)
        vectors = embedding.embed([text[start:end] for start, end in spans])
        if asked is None or vectors is None:
            return _around(text, 0, [])
        spans = [spans[int((vectors @ asked[0]).argmax())]]
    return _around(text, spans[0][0] if spans else 0, spans)


def highlight(text: str, query: str, *, semantic: bool) -> Highlight:
    found = by_words(text, query)
    return found if found.marks or not semantic else by_meaning(text, query)


def _joined(text: str, spans: Sequence[Span], asked: set[str]) -> list[Span]:
    marks: list[Span] = []
    for start, end in sorted(spans):
        gap = text[marks[-1][1] : start] if marks else "\n"
        if len(gap) <= LONGEST_GAP and "\n" not in gap and asked.issuperset(words(gap)):
            marks[-1] = marks[-1][0], max(end, marks[-1][1])
        else:
            marks.append((start, end))
    return marks


def _around(text: str, place: int, marks: Sequence[Span]) -> Highlight:
    """It starts with a sentence if one begins close enough, and else with a word."""
    earliest = max(0, min(place - LEAD, len(text) - SHOWN))
    openings = [start for start, _ in sentence_spans(text) if earliest <= start <= place]
    start = openings[0] if openings else text.find(" ", earliest, place) + 1 or earliest
    end = min(len(text), start + SHOWN)
    if end < len(text) and (space := text.rfind(" ", end - LEAD // 2, end)) > 0:
        end = space
    before = f"{ELLIPSIS} " if text[:start].strip() else ""
    after = f" {ELLIPSIS}" if text[end:].strip() else ""
    shift = len(before) - start
    inside = [
        (max(a, start) + shift, min(b, end) + shift) for a, b in marks if a < end and b > start
    ]
    return Highlight(before + text[start:end] + after, inside)
