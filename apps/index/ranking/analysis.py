"""What the ranker keeps of a text."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from enum import IntFlag, auto
from typing import Any, NamedTuple

import numpy as np

from apps.index.ranking import speakers
from apps.language import dates
from apps.language.lexicon import ENGLISH_STOP_WORDS, FOREIGN_STOP_WORDS, STOP_WORDS
from apps.language.outline import CODE
from apps.language.terms import prefixes, stem, term_hash, words

# Traits and dates are read from the opening of a text; its terms from all of it.
OPENING_CHARACTERS = 2000
REPLY_OPENING_CHARACTERS = 400


class Trait(IntFlag):
    ASKS = auto()
    FIRST_PERSON = auto()
    TELLS_TIME = auto()
    NAMES_SOMETHING = auto()
    HAS_NUMBER = auto()
    ASSISTANT = auto()
    FOREIGN = auto()
    CALENDAR_DATES_ONLY = auto()  # it has no "yesterday" that a block must explain


class Analysis(NamedTuple):
    terms: bytes  # sorted 32-bit hashes, so the order of the words is not kept
    length: int
    speaker: bytes
    traits: int
    first_day: int  # of the period that the text speaks of; 0 when it names none
    last_day: int


_PATTERNS = {
    Trait.ASKS: re.compile("[?？؟]"),
    Trait.FIRST_PERSON: re.compile(r"\b(?:i|im|ive|my|we|our)\b", re.IGNORECASE),
    Trait.TELLS_TIME: re.compile(
        r"\b(?:ago|recently|lately|since|just|soon|the other day|years?|months?|weeks?|weekend)\b",
        re.IGNORECASE,
    ),
    Trait.NAMES_SOMETHING: re.compile(r'[a-z] ["“]?[A-Z][a-z]'),
    Trait.HAS_NUMBER: re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten)\b"),
}


def analyse(
    text: str,
    at: datetime,
    speaker: str = "",
    role: str = "",
    metadata: Mapping[str, Any] | None = None,
) -> Analysis:
    found = words(text)
    stems = [stem(word) for word in found if word not in STOP_WORDS]
    labels = [term for pair in (metadata or {}).items() for term in metadata_terms(*pair)]
    hashes = sorted(map(term_hash, stems + prefixes(stems) + labels))
    opening = text[:OPENING_CHARACTERS]
    period, is_relative = dates.period_in(opening.lower(), at.date())
    traits: int = sum(trait for trait, pattern in _PATTERNS.items() if pattern.search(opening))
    traits |= Trait.TELLS_TIME if period else 0
    traits |= Trait.CALENDAR_DATES_ONLY if period and not is_relative else 0
    traits |= Trait.ASSISTANT if role == "assistant" else 0
    traits |= Trait.FOREIGN if is_foreign(found) else 0
    return Analysis(
        np.array(hashes, ">u4").tobytes(),
        len(stems),
        speakers.signature(speaker),
        int(traits),
        *(period or (0, 0)),
    )


def gist(text: str, role: str) -> str:
    """What to embed of an item. A message's prose says what it is about; a reply's opening does."""
    prose = (CODE.sub("\n", text).strip() or text) if role else text
    return prose[:REPLY_OPENING_CHARACTERS] if role == "assistant" else prose


def metadata_terms(key: str, value: Any) -> tuple[str, str]:
    """A term for having the key, and one for having it with this value. No word is like them."""
    return json.dumps([key]), json.dumps([key, value], sort_keys=True)


def is_foreign(found: list[str]) -> bool:
    """Whether folded words are plainly not English."""
    if 2 * sum(word[0] >= "\u0250" for word in found) > len(found):
        return True
    foreign = sum(word in FOREIGN_STOP_WORDS for word in found)
    return foreign > sum(word in ENGLISH_STOP_WORDS for word in found)
