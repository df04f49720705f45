"""Words of which only the place on a page is known, and how they lie to each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from statistics import median

PROSE_WORDS = 5
PROSE_CHARACTERS = 14  # in scripts with no spaces


@dataclass(eq=False, slots=True)
class Phrase:
    """Words of one line with no wide gap between them. Heights count upwards."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    order: float = 0
    lines: int = 1  # more for a table's cell that wraps

    @property
    def height(self) -> float:
        """Of one line."""
        return (self.top - self.bottom) / self.lines

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def is_level_with(self, other: "Phrase") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared > 0.5 * min(self.height, other.height)


Row = list[Phrase]
Span = tuple[float, float]


def number(phrases: list[Phrase]) -> None:
    for order, phrase in enumerate(phrases, 1):
        phrase.order = order


def rows_of(phrases: Iterable[Phrase]) -> list[Row]:
    rows: list[Row] = []
    for phrase in sorted(phrases, key=lambda phrase: -phrase.middle):
        if rows and phrase.is_level_with(rows[-1][0]):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [sorted(row, key=attrgetter("left")) for row in rows]


def merged(phrases: list[Phrase], joint: str, lines: int) -> Phrase:
    return Phrase(
        joint.join(it.text for it in phrases),
        min(it.left for it in phrases),
        min(it.bottom for it in phrases),
        max(it.right for it in phrases),
        max(it.top for it in phrases),
        phrases[0].order,
        lines,
    )


def is_prose(phrases: list[Phrase]) -> bool:
    texts = [phrase.text for phrase in phrases]
    unspaced = median(sum(char >= "\u2e80" for char in text) for text in texts)
    return median(len(text.split()) for text in texts) >= PROSE_WORDS or unspaced > PROSE_CHARACTERS


def gap_between(upper: Row, lower: Row) -> float:
    return min(it.bottom for it in upper) - max(it.top for it in lower)


def overlaps(phrase: Phrase, span: Span) -> bool:
    return phrase.left < span[1] and span[0] < phrase.right
