"""What stands around a value: in its sentence, in the ones beside it, or in the question."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from ..skimming import matches
from . import cues, labels

Words = re.Pattern[str]
Span = tuple[int, int]

_REACH = 100  # characters on either side of a value
_POSTAL_REACH = 80
_LONGEST_LINK = 24
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[。！？\n]")
_CLAUSE_END = re.compile(r"[,;.!?](?=\s)|[，、。\n]| (?:and|but) ")
# Little words between a cue and its value: "opens with 4821", "the door is now 4821".
_LINK = re.compile(
    rf"(?: (?:for|on|of|at|de|del|da|do|du|am|от)(?: [\w']{{1,12}}){{1,3}}?(?= ?{labels.IS}))?"
    rf"(?:{labels.IS}|{cues.INSTRUMENT.pattern}|[\s\"'`(,]|\b(?:to|on|now|still|it|c'est|на|na)\b"
    r"|[的の]?(?:番号|密码)|بـ|بالرقم)*+"
)
_PAUSE = re.compile(r"[\"'` ]*+(?:for the |ile |से |[でを]|으?로 ?|就?能)?")
_AFTER_A_WORD = re.compile(r"[a-z0-9\u00df-\u052f][\"'`]? [\"'`]?\Z")
# What a number may count: a unit, a plural, or a word in a script whose plurals are not known here.
_COUNTED = re.compile(r" (?:[0-9\u00df-\u052f]|[a-z]{1,3}\b|[a-z]{1,20}(?:s|en|i)\b)")
_CUES = (cues.TYPING, cues.OPENING, cues.ENTERING, cues.LOCK, labels.PIN, labels.PASSWORD)
_BEFORE_A_NAME = re.compile(
    r"\b(?:on|(?<!put )(?<!type )(?<!typed )in|into|at|my|the|an?|from|as|uses"
    r"|(?:in|on) to) [\"'`]?\Z"
)
_STATES = re.compile(rf"{labels.IS} ?[\"'`]?\Z")
_NUMBERED = re.compile(r"\b(?:gate|door|puerta|porte|porta) \Z")
_SIX_DIGITS = re.compile(r"[1-8]\d\d ?\d{3}")
_PIN = re.compile(r"\bpin[ -]?code\b|पिन")
_MOSTLY_POSTAL = re.compile(r"pincode|पिन ?कोड")
_GUARDED = labels.any_of("""
    *phone, ipad, tablet, laptop, sim, card, bank*, atm, upi, app, (un)?lock*, key pad, alarm, safe,
    door, gate, log in, mijn, telefoon, कार्ड, फ़?ोन, बैंक, एटीएम
""")


class Passage:
    """Flattened text. It is searched once for each list of words, and only when a value asks."""

    def __init__(self, flat: str, question: str = "") -> None:
        self.flat, self.question = flat, question
        self._spans: dict[Words, list[Span]] = {}
        self._asked: dict[Words, bool] = {}

    def asks_about(self, words: Words) -> bool:
        if words not in self._asked:
            self._asked[words] = bool(words.search(self.question))
        return self._asked[words]

    def place(self, start: int, end: int) -> "Place":
        return Place(self, self.flat, start, end)

    def within(self, words: Words, start: int, end: int) -> list[Span]:
        """Where the words begin between two places."""
        if (spans := self._spans.get(words)) is None:
            spans = self._spans[words] = [it.span() for it in matches(words, self.flat)]
        return spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]


@dataclass(frozen=True)
class Place:
    """Where one value stands."""

    passage: Passage
    flat: str
    start: int
    end: int

    def has(self, *lists: Words) -> bool:
        """Whether its sentence has one of the words."""
        return self._has_between(lists, *self._bounds(_SENTENCE_END, 1))

    def has_nearby(self, *lists: Words) -> bool:
        """Whether its sentence or one beside it does."""
        return self._has_between(lists, *self._bounds(_SENTENCE_END, 2))

    def follows(self, *lists: Words) -> bool:
        """With nothing but "is", "with" or the like in between."""
        ends = (end for _, end in self._before(lists, self.start - 2 * _LONGEST_LINK))
        is_asked = any(map(self.passage.asks_about, lists))
        return is_asked or any(_LINK.fullmatch(self.flat, end, self.start) for end in ends)

    def precedes(self, *lists: Words) -> bool:
        pause = _PAUSE.match(self.flat, self.end, self.end + _LONGEST_LINK)
        return any(words.match(self.flat, pause.end() if pause else self.end) for words in lists)

    def touches(self, *lists: Words) -> bool:
        return self.follows(*lists) or self.precedes(*lists)

    def is_a_name(self) -> bool:
        """After "on" or "my", a word with digits names a product, a host or a person."""
        return bool(_BEFORE_A_NAME.search(self.flat, max(0, self.start - 12), self.start))

    def is_stated(self) -> bool:
        """After "is" or a colon."""
        return bool(_STATES.search(self.flat, max(0, self.start - 12), self.start))

    def stands_alone(self) -> bool:
        """Whether a number neither counts the word after it nor is named by the one before."""
        if _COUNTED.match(self.flat, self.end) and not self.precedes(cues.FOLLOWS, *_CUES):
            return False
        if not _AFTER_A_WORD.search(self.flat, max(0, self.start - 4), self.start):
            return True
        start = max(0, self.start - _LONGEST_LINK)
        if _NUMBERED.search(self.flat, start, self.start):
            return False
        leads = (cues.LEADS, cues.INSTRUMENT, *_CUES)
        return any(
            not self.flat[word.end() : self.start].strip(" \"'`")
            for words in leads
            for word in words.finditer(self.flat, start, self.start)
        )

    def is_called_harmless(self) -> bool:
        """Whether the last name before it in its clause is "order", "room", "price" or the like."""
        names = (labels.REFERENCE, cues.HARMLESS)
        if any(map(self.passage.asks_about, names)):
            return True
        start, _ = self._bounds(_CLAUSE_END, 1)
        harmless = max((end for _, end in self._before(names, start)), default=None)
        if harmless is None:
            return labels.is_reference(self.flat, self.start)
        # Neither the lock in "the order for the lock" nor the code in "discount code" is nearer.
        nearer = (it for it in (*_CUES, cues.INSTRUMENT) if it is not cues.LOCK)
        return not any(self._before(tuple(nearer), harmless + 2))

    def _before(self, lists: tuple[Words, ...], start: int) -> Iterator[Span]:
        for words in lists:
            yield from (it for it in self.passage.within(words, start, self.start))

    def _has_between(self, lists: tuple[Words, ...], start: int, end: int) -> bool:
        return any(
            self.passage.within(words, start, self.start)
            or self.passage.within(words, self.end, end)
            or self.passage.asks_about(words)
            for words in lists
        )

    def _bounds(self, ends: re.Pattern[str], count: int) -> Span:
        """As far as the so-manyth end on either side, within reach."""
        first, last = max(0, self.start - _REACH), self.end + _REACH
        before = [it.end() for it in ends.finditer(self.flat, first, self.start)]
        after = [it.start() for it in ends.finditer(self.flat, self.end, last)]
        return ([first] * count + before)[-count], (after + [last] * count)[count - 1]


def is_postcode(flat: str, start: int, end: int) -> bool:
    """In India a PIN code is a postcode, of six digits."""
    around = flat[max(0, start - _POSTAL_REACH) : end + _POSTAL_REACH]
    return bool(_SIX_DIGITS.fullmatch(flat, start, end)) and _speaks_of_a_postcode(around)


def answers_with_a_postcode(flat: str, question: str) -> bool:
    return bool(_SIX_DIGITS.search(flat)) and _speaks_of_a_postcode(question)


def _speaks_of_a_postcode(flat: str) -> bool:
    is_postal = _PIN.search(flat) and (cues.POSTAL.search(flat) or _MOSTLY_POSTAL.search(flat))
    return bool(is_postal) and not _GUARDED.search(flat)
