"""Lines up the words of two texts, to find what one says and the other does not.

Vectors cannot tell a synonym from a sibling ("beef", "pork"), so they only join forms of one word.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from apps.language import encoder, numbers
from apps.language.lexicon import STOP_WORDS
from apps.language.negation import is_negated
from apps.language.terms import fold, stem

_SAME_WORD, _SAME_ROOT = 0.87, 0.82  # cosines
_LONGEST_COMPARED = 40  # words
_IDEOGRAPHS = "\u3400-\u9fff"
_WORD = re.compile(
    rf"[{_IDEOGRAPHS}]|[\u30a0-\u30ff]+|(?:[^\W\d_{_IDEOGRAPHS}\u3040-\u30ff]|[\u0900-\u0dff])+"
    r"(?:['’]t\b)?"
)
_GLUED = re.compile(r"(?<=\d)(?:st|nd|rd|th|am|pm|k|s)\b|['’](?:s|m|d|re|ve|ll)\b", re.I)
_CLAUSE_BREAK = re.compile(
    r"[.,;:!?]+(?:\s|$)|[。，；！？\n]|\s(?:and|but|so|und|aber|mais|pero|но)\s"
)
_NUMBER = re.compile(r"(\d+(?:[.,]\d+)*)\s?(k|m|million|bn|billion|万)?(?![a-z])|(\d+)", re.I)
_SCALES = {"k": 1e3, "万": 1e4, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_THOUSANDS = re.compile(r"[.,](?=\d{3}\b)")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_AMOUNTS = {word: place for place, word in enumerate(_ORDINALS, 1)}
_AMOUNTS |= {"dozen": 12, "half": 30, "twice": 2, "couple": 2, "both": 2, "两": 2}
_TURNS_AWAY = re.compile(
    r"\b(?:dislikes?|hates?|avoids?|quit|stop(?:s|ped)?|gave up|sold|nope|nein)\b", re.I
)
FIRST_PERSON = re.compile(
    r"\b(?:i|im|ive|me|my|we|us|our|ich|mein\w*|wir|unser\w*|je|j|mon|nous|yo|mis?|eu|meu|minha"
    r"|io|mi[oa]|ik|mijn|я|мы|мо[йяи]|меня)\b|我|私|저는",
    re.I,
)


def _stems(words: str) -> frozenset[str]:
    return frozenset(stem(fold(word)) for word in words.split())


# What turns "I" into a note about someone. A wording may add these without claiming more.
FRAMING = _stems(
    """user person prefer like love enjoy want use own named called live based work currently
    usually year old longer rather instead answer reply response chose favourite favorite
    hat besitzt arbeitet wohnt lebt mag bevorzugt nutzer benutzer tiene vive prefiere usuario
    vit habite préfère utilisateur tem mora heeft пользователь живёт 用 户 ユーザー"""
)
# What people say around a fact. A wording may leave these out.
FILLER = _stems(
    """please always now actually really btw lol ok okay yes yeah yep yup sure thanks great one
    got remember note correct exactly right hi hey well anyway still bin bitte ja meinen soy tengo
    suis oui sí sou tenho minha meu меня 我 们 的 是 了 很 在 有 和 也 对 好 私"""
)


@dataclass(frozen=True)
class Word:
    written: str
    is_name: bool
    is_denied: bool  # its clause is

    @cached_property
    def folded(self) -> str:
        return fold(self.written)

    @cached_property
    def root(self) -> str:
        return stem(self.folded)

    @cached_property
    def _vector(self) -> encoder.Floats:
        vector = encoder.open_base().embed(self.written.lower())
        return vector / np.linalg.norm(vector)

    def likeness(self, other: "Word") -> float:
        return float(self._vector @ other._vector)


def words_in(text: str) -> list[Word]:
    """Those that carry meaning, in order."""
    found = []
    for clause in _CLAUSE_BREAK.split(text):
        is_denied = denies(clause)
        for place, written in enumerate(_WORD.findall(_GLUED.sub("", clause))):
            is_name = written[0].isupper() and len(written) > 1 and (place > 0 or written.isupper())
            is_small = fold(written) in STOP_WORDS or (written.isascii() and len(written) < 3)
            if (is_name or not is_small) and not denies(written):
                found.append(Word(written, is_name, is_denied))
    return found


def denies(text: str) -> bool:
    return is_negated(text) or bool(_TURNS_AWAY.search(text))


def counterparts(word: Word, among: Sequence[Word]) -> list[Word]:
    """The same word in another form, or a compound that holds it."""
    if same := [it for it in among if it.root == word.root]:
        return same
    if len(word.folded) < 2:
        return []
    return [it for it in among[:_LONGEST_COMPARED] if _is_form_of(word, it)]


def _is_form_of(word: Word, other: Word) -> bool:
    if len(word.root) >= 4 and len(other.folded) >= len(word.folded) + 5:
        is_part = word.root in other.folded
        if is_part and word.likeness(other) >= _SAME_ROOT - 0.04:
            return True
    shared = sum(takewhile(bool, map(str.__eq__, word.folded, other.folded)))
    if word.is_name or other.is_name:  # "June" and "July" are as near as any two forms of a word
        return shared >= max(4, len(word.folded) - 3) and word.likeness(other) >= _SAME_WORD
    is_alike = shared >= 3 or word.folded[1:] == other.folded[1:]  # Arabic inflects at the start
    return is_alike and word.likeness(other) >= (_SAME_ROOT if shared >= 3 else _SAME_WORD)


def has_numbers_of(text: str, source: str) -> bool:
    """Whether the source gives every number that the text has in digits, in whatever way."""
    given = numbers_in(source)
    given |= {hour + 12 for hour in given if hour < 12} if re.search(r"\d:\d\d", text) else set()
    return all(readings & given for readings in _digits(text.replace(":00", "")))


def numbers_in(text: str) -> set[float]:
    """Every reading, since the language is not known."""
    found = numbers.numbers_in(text).union(*_digits(text))
    found.update(_AMOUNTS[word] for word in _WORD.findall(text.lower()) if word in _AMOUNTS)
    return found | {hour - 12 for hour in found if 12 < hour < 24 and ":" in text}


def _digits(text: str) -> Iterator[set[float]]:
    for written, scale, plain in _NUMBER.findall(text):
        written, readings = written or plain, set()
        for digits in (_THOUSANDS.sub("", written), written.replace(",", ".")):
            with suppress(ValueError):
                readings |= {float(digits), round(float(digits) * _SCALES.get(scale.lower(), 1), 6)}
        if readings:
            yield readings
        else:  # a version or an address
            yield from ({float(part)} for part in re.findall(r"\d+", written))


def closeness(one: str, other: str) -> float:
    """The cosine of two texts. Unrelated ones have about 0.55."""
    return Word(one, False, False).likeness(Word(other, False, False))
