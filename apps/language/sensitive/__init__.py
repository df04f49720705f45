"""Finds the words of a sensitive topic. A text is split once, and most end at a set look-up."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from .senses import HARMLESS, MEDICAL_ENDINGS, NOT_MEDICAL, PERSONAL_SENSES
from .vocabulary import STEMS, TERMS, UNSPACED

_WORD = re.compile(r"\w+")
_PAUSE = re.compile(r"[,.;:!?](?=\s)|\n")
_ACCENTS = re.compile("[\u0300-\u036f]")


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(text.lower())


_TOPIC_OF_TERM = {
    " ".join(_words(term.replace("_", " "))): topic
    for topic, terms in TERMS.items()
    for term in terms.split()
}
_PHRASES: dict[str, dict[str, str]] = defaultdict(dict)
for _term, _topic in _TOPIC_OF_TERM.items():
    if " " in _term:
        _PHRASES[max(_term.split(), key=len)][_term] = _topic
_SENSES: dict[str, list[tuple[str, re.Pattern[str]]]] = defaultdict(list)
for _topic, _cues, _context in PERSONAL_SENSES:
    _pattern = re.compile(rf" (?:{_context.replace('@', f'(?:{_cues})')}) ")
    for _cue in _cues.split("|"):
        _SENSES[_cue].append((_topic, _pattern))
_STEMS: dict[str, list[tuple[str, str]]] = defaultdict(list)
for _topic, _stems in STEMS.items():
    for _stem in _words(_stems):
        _STEMS[_stem[:5]].append((_stem, _topic))
_CUES = frozenset([*_SENSES, *_PHRASES, *_TOPIC_OF_TERM])
_CUE_ENDINGS = ("s", *MEDICAL_ENDINGS)
_UNSPACED = {topic: re.compile("|".join(terms.split())) for topic, terms in UNSPACED.items()}


def topic_by_words(text: str) -> str | None:
    """One of "health", "religion", "sexuality" and "politics", or None for ordinary text."""
    if not text.isascii():
        for topic, terms in _UNSPACED.items():
            if terms.search(text):
                return topic
    if not _has_cue(text):
        return None
    line = f" {' '.join(_words(_PAUSE.sub(' _ ', text)))} "
    return _topic_in(line) and _topic_in(HARMLESS.sub(" _", line))


def _has_cue(text: str) -> bool:
    found = set(_words(text))
    return not found.isdisjoint(_CUES) or any(map(_topic_of, _suspects(found)))


def _suspects(words: Iterable[str]) -> list[str]:
    """The few words that any rule could have something to say about."""
    return [
        word
        for word in words
        if word in _CUES or (len(word) > 4 and (word[:5] in _STEMS or word.endswith(_CUE_ENDINGS)))
    ]


def _topic_of(word: str) -> str | None:
    if (topic := _TOPIC_OF_TERM.get(word)) or len(word) < 5:
        return topic
    singular = word.removesuffix("s")
    if topic := _TOPIC_OF_TERM.get(singular):
        return topic
    for stem, topic in _STEMS.get(word[:5], ()):
        if word.startswith(stem):
            return topic
    is_medical = word.endswith(MEDICAL_ENDINGS) or singular.endswith(MEDICAL_ENDINGS)
    return "health" if is_medical and len(word) > 6 and singular not in NOT_MEDICAL else None


def _topic_in(line: str) -> str | None:
    """The topic of a line of lower-case words, each with one space on either side."""
    tried: set[re.Pattern[str]] = set()
    for word in _suspects(dict.fromkeys(line.split())):
        if found := _topic_of(word):
            return found
        for phrase, topic in _PHRASES.get(word, {}).items():
            if f" {phrase} " in line or f" {phrase}s " in line:
                return topic
        for topic, sense in _SENSES.get(word, ()):
            if sense not in tried and sense.search(line):
                return topic
            tried.add(sense)
    return None
