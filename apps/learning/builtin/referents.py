"""Puts back what "she", "it" or "there" stands for, from earlier in the same message."""

from . import things
from .clauses import Clause
from .framing import Turn
from .lexicon import either, pattern
from .spelling import spell_out
from .vocabulary import COMPANIONS

_COMPANION = pattern(
    rf"\b(?:my|our|(?:have|got|adopted) an?) (?:[\w-]+ ){{0,3}}?({either(COMPANIONS)})\b"
)
_PRONOUN = pattern(r"(?:s?he|(?:his|her)(?= name)|it(?= is (?:called|named)))\b")
_DEVICE = pattern(rf"\b{either(things.DEVICES)}\b")
_DISPOSAL = pattern(
    r"((?:I|we) (?:have |just )*(?:replaced|swapped|traded|upgraded|sold)) it\b(.*)"
)
_DENIAL = pattern(r"""
    \b(?:((?:I|we) )do not (\w+ (?:in |at |on |for |with )?)
    |((?:my|our) [\w' ]{2,30} (?:is|are) )not )
    [^,;.]{1,40}[,;.] ?$""")
_NAMED_PLACE = pattern(r"\b(?:in|at|to|with|for) ((?-i:[A-Z][\w'-]+(?: [A-Z][\w'-]+){0,2}))")
_THERE = pattern(r"((?:I|we) (?:\w+ ){0,3}(work|liv|stud|teach)\w*) there\b(.*)")


def with_referent(clause: Clause, turn: Turn) -> str:
    text = clause.text
    before = spell_out(turn.text.partition(clause.quote)[0][-300:])[0]
    if text.startswith("it is ") and (stated := _it_is(text[6:], before, turn.text)):
        return stated
    if (disposal := _DISPOSAL.match(text)) and (devices := _DEVICE.findall(before)):
        return f"{disposal[1]} my {devices[-1]}{disposal[2]}"
    if (there := _THERE.match(text)) and (places := _NAMED_PLACE.findall(before)):
        return f"{there[1]} {'in' if there[2] == 'liv' else 'at'} {places[-1]}{there[3]}"
    if text.startswith("I am with ") and pattern(r"\b(?:work\w*|jobs?)\b").search(turn.text):
        return text.replace("I am with ", "I work at ", 1) if _NAMED_PLACE.search(text) else text
    if (pronoun := _PRONOUN.match(text)) and (companions := _COMPANION.findall(before)):
        possessive = "'s" if pronoun[0].lower() in {"his", "her"} else ""
        return f"my {companions[-1]}{possessive}{text[pronoun.end() :]}"
    return text


def _it_is(value: str, before: str, message: str) -> str:
    """The "it is X" that follows "we do not use Y" or "got a new phone" finishes that thought."""
    if denial := _DENIAL.search(before):
        return "".join(filter(None, denial.groups())) + value
    if owned := pattern(r"(an? .{2,40}?)(?:,.*)?$").match(value):
        is_theirs = pattern(r"\b(?:my|(?:had|bought|got) it|now)\b").search(message)
        is_model = things.maker_sort(owned[1]) or pattern(r"an? (?-i:[A-Z]\w+ [A-Z0-9])").match(
            value
        )
        if is_theirs and is_model:
            return f"I have {owned[1]}"
    news = pattern(r"\bnew (\w+(?: \w+)?)\W+$").search(before)
    return f"my {news[1]} is {value}" if news else ""
