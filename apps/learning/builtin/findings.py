"""What a rule found in a clause, and how that is worded as a note."""

import re
from dataclasses import dataclass

from apps.learning.proposals import NoteKind

from . import lexicon
from .clauses import tidy
from .lexicon import ADVERB, pattern


@dataclass(frozen=True)
class Finding:
    text: str = ""  # empty when the clause only says that something has ended
    kind: NoteKind = "fact"
    slot: str = ""
    value: str = ""
    exclusive: bool = False
    ended: str = ""  # words for what this takes the place of
    changed: bool = False  # worded as news, so it may replace a note on the same matter
    tentative: bool = False  # not firm enough to replace a note that disagrees
    only_as_update: bool = False  # kept only if its slot is already filled
    requested: bool = False
    quote: str = ""


_THEIRS = {
    "i am": "they are", "i was": "they were", "i": "they", "me": "them", "my": "their",
    "mine": "theirs", "myself": "themselves", "we": "they", "us": "them", "our": "their",
    "ours": "theirs",
}  # fmt: skip
_FIRST_PERSON = re.compile(
    r"\"[^\"]*\"|(?<![\w./@-])(?:I am|I was|I|[Mm](?:e|y|ine|yself)|[Ww]e|us|[Oo]urs?)(?![\w/@-])"
)
_SUBJECT_AND_VERB = pattern(rf"(?:I|we) ((?:{ADVERB} |no longer )*)(\w+)(.*)")
_NEXT_VERB = re.compile(rf"\b((?:and|but) (?:{ADVERB} )?)(prefer|find|avoid|do|have|am|refuse)\b")
_OLD_VALUE = pattern(
    r"(?:,? (?:instead of|rather than|in place of)|(?:,| and| but) not(?! (?:just|only|even|too))"
    r"|(?<!\bdo)(?<!does)(?<!\bis)(?<!\bam)(?<!are)(?<!can)(?<!will)(?<!ould)(?<!ave)(?<!prefer)"
    r"(?<!rather)(?<!did)(?<!was)(?<!has)(?<!ly) not(?= \S+(?: \S+){0,2}$)) ([^,]{1,60})"
)
_SPARE_WORDS = pattern(r" (?:instead|too|as well|by trade|for a living)$|\b(?:also|actually) ")


def statement(text: str) -> str:
    """ "I live in my van" as "Lives in their van." """
    text = _SPARE_WORDS.sub("", tidy(text))
    if clause := _SUBJECT_AND_VERB.match(text):
        adverbs = re.sub(r"\b(?:just|finally|still) ", "", clause[1])
        rest = _NEXT_VERB.sub(lambda it: it[1] + lexicon.third_person(it[2]), clause[3])
        text = adverbs + lexicon.third_person(clause[2].lower()) + rest
    text = _FIRST_PERSON.sub(lambda it: _THEIRS.get(it[0].lower(), it[0]), text)
    text = text.replace("can not", "cannot").replace("Can not", "Cannot")
    first = text.split(" ")[0]
    if first.islower() and first.replace("'", "").replace("-", "").rstrip(",:").isalpha():
        text = text[0].upper() + text[1:]
    return text + "."


def split_old_value(text: str) -> tuple[str, str]:
    """Takes "not npm" out of "we use pnpm, not npm", and returns both parts."""
    old = _OLD_VALUE.search(text)
    if not old or len(text[: old.start()].split()) < 2:
        return text, ""
    return text[: old.start()] + text[old.end() :], old[1]


_VALUE_END = pattern(
    r"[,(]| (?:now|these days|nowadays|currently|since|for|as|with|and|but|last|yesterday|today"
    r"|recently|this|because|which|where|too|instead|from|on|in|at|back|\w+ \w+ ago)\b"
)


def core_value(phrase: str) -> str:
    """The name in "the Rotterdam office since May", without what surrounds it."""
    phrase = pattern(r"^(?:(?:now|still|called|named|an?|the) )+").sub("", phrase.strip())
    return tidy(_VALUE_END.split(phrase, maxsplit=1)[0])
