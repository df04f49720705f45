"""When two notes plainly cannot both hold. In doubt, they can."""

import re
from dataclasses import dataclass

from apps.language.terms import terms
from apps.learning.places import extent_of

_LONGEST = 300  # characters; a longer note says several things
_PERSON = re.compile(r"^(?:the )?(?:user|customer|i|they|he|she|my|their|his|her)(?:['’][sm])? ")
_CHANGE = re.compile(r"\b(?:now|no longer|any ?more|instead|actually|these days|moved|switched)\b")
_FILLER = re.compile(r"\b(?:now|currently|actually|really|still|any ?more|these days|instead)\b")
_NEGATION = re.compile(r"\b(?:no longer|not|never|no|cannot)\b|n['’]t\b|\bdis(?=like)")
_QUALIFIED = re.compile(r"\b(?:also|too|when|if|during|until|used to|was|but|except|and|or)\b|;")
_HOME = re.compile(
    r"(?:(?:lives?|living|resides?|(?:is |am )?based) in|(?:has )?moved to) (?!an? |the )(.+)"
)
_ONE_EACH = re.compile(
    r"((?:favou?rite|preferred|default|primary|main|current) [\w -]{1,40}?"
    r"|name|birthday|date of birth|age|time ?zone|home ?town|blood type|shoe size|native language)"
    r"(?: is|:) (.+)"
)
_AUXILIARIES = frozenset(terms("does doesn don isn aren can won"))


@dataclass(frozen=True)
class Claim:
    matter: str  # something a person has one of, if the note names such a thing
    words: frozenset[str]
    negative: bool
    is_news: bool  # worded as a change

    def clashes_with(self, other: "Claim") -> bool:
        if not (self.words and other.words) or self.matter != other.matter:
            return False
        if self.negative != other.negative:
            return self.words == other.words
        return bool(self.matter) and not self.negative and self.words.isdisjoint(other.words)


def claim_of(text: str) -> Claim:
    said = text.strip().lower().rstrip(".")
    if len(said) > _LONGEST or _QUALIFIED.search(said):
        return Claim("", frozenset(), negative=False, is_news=False)
    plain, negations = _NEGATION.subn("", _FILLER.sub("", _PERSON.sub("", said)))
    plain = " ".join(plain.split()).removeprefix("does ").removeprefix("do ")
    matter = ""
    if home := _HOME.fullmatch(plain):
        matter, plain = f"home {extent_of(home[1])}", home[1]
    elif named := _ONE_EACH.fullmatch(plain):
        matter, plain = " ".join(terms(named[1].replace("favorite", "favourite"))), named[2]
    words = frozenset(terms(plain)) - _AUXILIARIES
    return Claim(matter, words, negations % 2 == 1, _CHANGE.search(said) is not None)
