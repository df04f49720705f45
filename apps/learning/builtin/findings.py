"""What a rule found in a clause, and how that is worded as a note."""

import re
from dataclasses import dataclass
from string import capwords

from apps.learning.proposals import NoteKind

from . import lexicon
from .lexicon import ADVERB, pattern
from .phrases import first_word, tidy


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
_NEXT_VERB = re.compile(
    rf"\b((?:and|but) ({ADVERB} )?)"
    r"((?(2)[a-z]+|(?:prefer|find|avoid|do|have|am|refuse|keep(?= [A-Z]))))\b"
)
_SPARE_WORDS = pattern(r"""
    [ ](?:instead|too|as well|by trade|for a living)(?=$|,)|,? actually(?=,)|\b(?:also|actually)\s
    |(?<=^I )do (?=(?:like|love|enjoy|prefer) )|, like$""")
_CONTRAST = pattern(r"""
    (?:,? (?:instead of|rather than|in place of)|(?:,| and| but) not(?! (?:just|only|even|too))
    |(?P<bare> not)(?= \S+(?: \S+){0,2}$)) (?P<old>[^,]{1,60})""")


def statement(text: str) -> str:
    """Words a clause as a note: "I live in my van" becomes "Lives in their van."."""
    text = _SPARE_WORDS.sub("", tidy(text))
    if clause := _SUBJECT_AND_VERB.match(text):
        adverbs = re.sub(r"\b(?:just|finally|still|both) ", "", clause[1])
        rest = _NEXT_VERB.sub(_agreeing, clause[3])
        text = adverbs + lexicon.third_person(clause[2].lower()) + rest
    text = _FIRST_PERSON.sub(lambda it: _THEIRS.get(it[0].lower(), it[0]), text)
    text = re.sub(r"\b([Cc]an) not\b", r"\1not", text)
    if re.fullmatch(r"[^\W\d_A-Z]+(?:['-][a-z]+)*[,:]?", first_word(text)):
        text = text[0].upper() + text[1:]  # but not "iPhone" or "ledger_reversals"
    text = pattern(r"(?<=\w )(?:now|these days|nowadays|currently)$").sub("now", text)
    unclosed = text.count("(") - text.count(")")
    return (text.rstrip(")") if unclosed < 0 else text + ")" * bool(unclosed)) + "."


def _agreeing(joined: re.Match[str]) -> str:
    verb = joined[3]
    is_verb = not joined[2] or (lexicon.is_base_verb(verb) and "ADJ" not in lexicon.classes(verb))
    return joined[1] + lexicon.third_person(verb) if is_verb else joined[0]


def with_capitals(text: str, name: str) -> str:
    """Writes a name that was typed in lower case as a name."""
    is_plain = name.islower() and all(map(lexicon.is_name, name.split()))
    return text.replace(name, capwords(name), 1) if is_plain else text


def fact(clause: str, slot: str = "", value: str = "", *, exclusive: bool = False) -> Finding:
    return Finding(statement(clause), "fact", slot, value, exclusive)


def preference(clause: str, *, ended: str = "") -> Finding:
    return Finding(statement(clause), "preference", ended=ended)


def split_old_value(text: str) -> tuple[str, str]:
    """Takes "not npm" out of "we use pnpm, not npm", and returns both parts."""
    contrast = _CONTRAST.search(text)
    before = text[: contrast.start()].lower().split() if contrast else []
    if not contrast or len(before) < 2:
        return text, ""
    negates_verb = before[-1] in lexicon.AUXILIARIES | lexicon.ADVERBS | {"prefer"}
    if contrast["bare"] and (negates_verb or before[-1].endswith("ly")):
        return text, ""
    return text[: contrast.start()] + text[contrast.end() :], contrast["old"]
