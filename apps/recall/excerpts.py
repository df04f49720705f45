"""Cut a message to the words that bear on a query."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from apps.language.outline import Sentence
from apps.language.terms import fold
from apps.recall.memo import Memo
from apps.recall.tokens import ELLIPSIS

SHORTEST_CLAUSE, LONGEST_CLAUSE = 40, 160
MOST_CLAUSES = 60
# What a clause is worth beyond its share of the query's words.
FIGURE, NAME, OPENING, LIST_ITEM, ADJOINING = 0.15, 0.1, 0.2, 0.12, 0.06
FOLLOWING_FIGURE = 0.2
CODE_WORTH, REPEAT_WORTH, HEADING_WORTH, ASKING_WORTH = 0.4, 0.35, 0.6, 0.5

_PAUSE = re.compile(r"(?:,(?!\s+\d)|[;:])\s+|\s[-–—]\s+|[，；：]")  # not in "7, 24"
_FOREIGN_LETTER = re.compile(r"[\u00c0-\u1fff\u2c00-\ufdff\uff00-\uffef]")
_FIGURE = re.compile(r"\d")
_NAME = re.compile(r"""[a-z] ["“]?[A-Z][a-z]""")
_MARKER = re.compile(r"[\W_]*\d{0,2}[\W_]*")
_LIST_ITEM = re.compile(r"[#*\s]*\d{1,2}[.)]\s|#+ |[-•*] ")
_HEADING = re.compile(r"#+ ")
# Asking for help and being polite tell less than what led up to them.
_ASKING = re.compile(
    r"""(?:(?:and|but|so|or)\ )?(?:(?:can|could|would|do)\ you\b
        |(?:I['’]m|I\ am|I\ was)\ (?:not\ sure|wondering)
        |thanks?\b|let\ me\ know|if\ you\ (?:have|need)\ any)""",
    re.IGNORECASE | re.X,
)

Span = tuple[int, int]


class _Clause(NamedTuple):
    start: int
    end: int
    bonus: float
    worth: float
    opens: bool
    has_figure: bool


_layouts: Memo[list[_Clause]] = Memo(4000)


class Cutter:
    def __init__(self, weights: Mapping[str, float]) -> None:
        """`weights` gives each term of the query its share."""
        # A stem may end in a letter that the word does not have, as "studi" does.
        self._shares = {term[:-1] if len(term) > 4 else term: it for term, it in weights.items()}

    def terms_in(self, text: str) -> list[str]:
        return list(filter(_folded(text).__contains__, self._shares))

    def share_in(self, text: str, *, beyond: str) -> float:
        """How much of the query the text holds that the other one does not."""
        return sum(self._shares[term] for term in {*self.terms_in(text)} - {*self.terms_in(beyond)})

    def cut(
        self, text: str, sentences: Sequence[Sentence], characters: int, *, opening: float = OPENING
    ) -> str:
        """About that many characters of these sentences, in their order, with the gaps marked.

        `opening` is what the first clause that says something is worth.
        """
        if sum(each.end - each.start for each in sentences) <= 1.2 * characters:
            return joined(text, [each[:2] for each in sentences])
        if len(sentences) > MOST_CLAUSES:
            sentences = self._most_telling(text, sentences)
        clauses = _layouts.get((text, *sentences), lambda: _clauses(text, sentences))
        held = self._terms_by_part(text, clauses)
        shares, bonuses = dict(self._shares), [it.bonus + opening * it.opens for it in clauses]
        left, places, chosen = characters, list(range(len(clauses))), list[Span]()
        share_of, worths = shares.__getitem__, [each.worth for each in clauses]
        while places and left >= SHORTEST_CLAUSE / 2:
            gains = [
                worths[it] * (bonuses[it] + (sum(map(share_of, held[it])) if held[it] else 0))
                for it in places
            ]
            place = places.pop(gains.index(max(gains)))
            start, end, *_ = clauses[place]
            chosen.append((start, end))
            left -= end - start
            for term in held[place]:
                shares[term] *= REPEAT_WORTH
            if place and start - clauses[place - 1].end <= 2:
                bonuses[place - 1] += ADJOINING
            if place + 1 < len(clauses) and clauses[place + 1].start - end <= 2:
                # In "the number of commits, which is now 165", the figure follows the words.
                follows_up = bool(held[place]) and clauses[place + 1].has_figure
                bonuses[place + 1] += ADJOINING + FOLLOWING_FIGURE * follows_up
            if characters - left >= 2 * SHORTEST_CLAUSE:  # less than that says too little
                room = left + SHORTEST_CLAUSE / 2
                places = [it for it in places if clauses[it].end - clauses[it].start <= room]
        return joined(text, sorted(chosen))

    def _most_telling(self, text: str, sentences: Sequence[Sentence]) -> list[Sentence]:
        held = self._terms_by_part(text, sentences)
        best = sorted(range(len(sentences)), key=lambda place: -len(held[place]))
        return [sentences[place] for place in sorted(best[:MOST_CLAUSES])]

    def _terms_by_part(self, text: str, parts: Sequence[_Clause | Sentence]) -> list[list[str]]:
        folded = _folded(text)
        if len(folded) != len(text):  # the offsets do not hold
            return [self.terms_in(text[each.start : each.end]) for each in parts]
        ends = [each.end for each in parts]
        held: list[list[str]] = [[] for _ in parts]
        for term in self._shares:
            at = folded.find(term)
            while at >= 0 and (place := bisect_left(ends, at + len(term))) < len(parts):
                start, end = parts[place][:2]
                if at >= start:
                    held[place].append(term)
                at = folded.find(term, end if at >= start else start)
        return held


def _folded(text: str) -> str:
    """Curly quotes and dashes are common, and need none of the slow work."""
    return fold(text) if not text.isascii() and _FOREIGN_LETTER.search(text) else text.lower()


def _clauses(text: str, sentences: Sequence[Sentence]) -> list[_Clause]:
    clauses: dict[str, _Clause] = {}
    has_opened = False
    for sentence in sentences:
        for start, end in _clause_spans(text, sentence):
            if _MARKER.fullmatch(words := text[start:end]):
                continue
            worth = _worth(words, sentence)
            opens = not has_opened and worth == 1 and len(words) >= SHORTEST_CLAUSE
            has_opened |= opens
            bonus = LIST_ITEM * bool(_LIST_ITEM.match(words))
            has_figure = bool(_FIGURE.search(words, 3))
            bonus += FIGURE * has_figure + NAME * bool(_NAME.search(words))
            clauses.setdefault(words, _Clause(start, end, bonus, worth, opens, has_figure))
    return list(clauses.values())


def only_asks(clause: str) -> bool:
    return bool(_ASKING.match(clause))


def _worth(clause: str, sentence: Sentence) -> float:
    if sentence.is_code:
        return CODE_WORTH
    if only_asks(clause):
        return ASKING_WORTH
    return HEADING_WORTH if _HEADING.match(clause) else 1


def joined(text: str, spans: Sequence[Span]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        gap = text[position:start]
        is_cut = bool(gap.strip())
        pieces += [f" {ELLIPSIS} " if is_cut and position else ELLIPSIS if is_cut else gap]
        pieces += [text[start:end]]
        position = end
    return "".join(pieces).strip() + (ELLIPSIS if spans and text[position:].strip() else "")


def _clause_spans(text: str, sentence: Sentence) -> Iterator[Span]:
    """A sentence stays whole unless it is long. Then it is parted at pauses, or else at spaces."""
    start, end = sentence.start, sentence.end
    while end - start > 3 * SHORTEST_CLAUSE:
        last = min(start + LONGEST_CLAUSE, end - SHORTEST_CLAUSE // 2)
        if pause := _PAUSE.search(text, start + SHORTEST_CLAUSE, last):
            stop = pause.end()
        elif end - start <= LONGEST_CLAUSE:
            break
        else:
            stop = text.rfind(" ", start + SHORTEST_CLAUSE, last) + 1 or last
        yield start, start + len(text[start:stop].rstrip())
        start = stop
    yield start, end
