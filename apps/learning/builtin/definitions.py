"""Terms that the user defines."""

from dataclasses import replace

from . import lexicon
from .answers import is_short_answer
from .clauses import Clause
from .findings import Finding, statement
from .framing import Sentence
from .lexicon import either, pattern
from .phrases import first_word, tidy, without_lead_in
from .vocabulary import PASSING, WHEN

_TERM = r"""(?P<term>(?:an? |the )?"[^"]{1,50}"|'[^']{1,50}'|[\w&/+#.-]+(?: [\w&/+#.-]+){0,3}?)"""
_MEANING = r"(?P<meaning>\S.{1,300})"
_LOCALLY = r"""(?:(?:around |round |over )?here|internally|for us|to us|at work|from now on
    |(?:in|at|on|for|within) (?:our|my|this) [\w'-]+(?: [\w-]+)??)"""
_LABEL = either(
    "term word name shorthand slang jargon nickname codename abbreviation acronym label"
)
_JUST = r"(?:(?:always|just|basically|really|only|usually|simply|actually|now) )?"
_MENTION = either(
    "say write mention refer_to talk_about ask_for ask_about use use_the_word use_the_term"
)
_DEFINING = [
    pattern(expression)
    for expression in (
        rf"""(?:(?:when(?:ever)?|if|any ?time) (?:I|we) {_MENTION}|by) {_TERM},? (?:(?:that|it) is
        |(?:I|we|that|it) {_JUST}(?:means?|(?:am|are) (?:referring to
        |talking about))) {_MEANING}""",
        rf"{_MEANING} (?:is|are) what (?:I|we) call {_TERM}$",
        rf"""(?:the (?:term|word) )?{_TERM},? (?:{_LOCALLY},? )?{_JUST}
        (?:stands for|means|refers to|is short for|is defined as|(?:is|are) what (?:I|we) call
        |is (?:(?:our|my|the) )?(?:[\w']+ )?{_LABEL} for) {_MEANING}""",
        rf"(?:(?:I|we) {_JUST})?define {_TERM} as {_MEANING}",
        rf"""(?:I|we) {_JUST}(?:use|say) {_TERM}
        [ ](?:to mean|to refer to|as shorthand for|(?<=" )(?:for|when)) {_MEANING}""",
        rf"{_MEANING},? (?:I|we) call (?:it |that |them |those )?{_TERM}$",
        rf"{_MEANING} (?:is|are) (?:known|referred to) (?:{_LOCALLY} )?as {_TERM}$",
        rf"""when(?:ever)? you see {_TERM}(?: in (?:my|our) \w+)?,?
        [ ](?:that is|it is|it means|read it as) {_MEANING}""",
        rf"(?:our|my) definition of {_TERM} is {_MEANING}",
        rf"(?:what )?(?:I|we) (?:call|mean by) {_TERM} (?:is|are) {_MEANING}",
        rf"{_TERM} ?= ?(?P<meaning>[a-z][\w'-]* [^=]{{2,200}})$",
    )
]
_COPULA = pattern(rf"{_TERM} (?:{_LOCALLY} )?{_JUST}(?:is|are) {_JUST}{_MEANING}")
# Definitions that are kept in the user's own wording.
_NAMING = pattern(rf"""
    (?:I|we) {_JUST}(?:call|refer to|(?:count|consider|class(?:ify)?|treat) (?=.* (?:as|if|when
    |once) ))
    [ ]?(?!(?:it|him|her|them|you) (?:a day|back|later)|.*\bevery\b).{{6,200}}
    |\S+(?: \S+)? {_LOCALLY} {_JUST}(?:in|ex)cludes .{{3,200}}
    |.{{3,60}} (?:only )?(?:counts?|qualif(?:y|ies)|(?:is|are) (?:considered|classed|counted))
    [ ].{{2,40}} (?:if|when|once|after) .{{3,200}}""")
_SETTING = pattern(rf"""
    (?:in|at|on|for|within) (?:(?!say|call)[^"]){{3,50}}?(?=(?:an? |the )?")|{_LOCALLY}[,:]?\s""")
_ASKS_MEANING = pattern(
    r"\b(?:defin\w+|mean by|counts? as|stand for|what(?:'s| is| are) (?:an? |the )?\S+(?: \S+)?\?)"
)
_ASKS_FOR_TERM = pattern(r"""
    what(?:'s| is| does| do you mean by) (?:an? |the )?((?-i:[A-Z]{2,8})|"[^"?]{2,40}"
    |(?<=a )[\w-]+(?: [\w-]+)?|(?<=by )[\w -]{2,30})
    (?: mean| stand for)?(?: here)?\?\s*$""")
_CONTINUES = pattern(r"^(?:it is|that is|i\.?e\.?|meaning) ")
_ABOUT_THE_TERM = pattern(rf"\b(?:our|my) {_LABEL}\b")
_NO_MEANING = pattern(r"(?:a lot|so much|nothing|everything|the world|that|I|we|you)\b")
_QUOTES = ('"', "'")


def read_definition(sentence: Sentence, prompt: str) -> Finding | None:
    stated = [clause for clause in sentence.clauses if not clause.is_question]
    asked = _ASKS_FOR_TERM.search(prompt)
    for index, clause in enumerate(stated):
        text = clause.text
        if asked and not index and asked[1].lower() not in text.lower() and _is_a_gloss(clause):
            text = f"{asked[1]} means {_CONTINUES.sub('', text, count=1)}"
        for following in stated[index + 1 : index + 2]:
            if pattern(r"(?:when|whenever|if|by) ").match(text) and " mean" not in text:
                text = f"{text}, {following.text}"
            elif (
                _CONTINUES.match(following.text) and not _ABOUT_THE_TERM.search(following.text)
            ) or ":" in following.lead_in:
                text = f"{text}: {following.text}"
        setting = " ".join([*(it.text for it in stated[:index]), text.partition(" is ")[0]])
        is_local = bool(pattern(rf"\b{_LOCALLY}\b").search(setting))
        if found := _define(text, prompt, is_local=is_local):
            return replace(found, quote=sentence.text)
    return None


def _is_a_gloss(clause: Clause) -> bool:
    """A noun phrase, which may hold a clause of its own: "members who have not paid"."""
    noun = pattern(r" (?:who|that|which|where|when|with) ").split(_CONTINUES.sub("", clause.text))[
        0
    ]
    return is_short_answer(replace(clause, text=pattern(r"^any").sub("some", noun)))


def _define(text: str, prompt: str, *, is_local: bool) -> Finding | None:
    if setting := _SETTING.match(text):
        text = without_lead_in(text[setting.end() :])
    parts = next((found for shape in _DEFINING if (found := shape.match(text))), None)
    if not parts and (copula := _COPULA.match(text)):
        defines = _is_defining(copula["term"], copula["meaning"], prompt, is_local=is_local)
        parts = copula if defines else None
    if not parts:
        is_naming = _NAMING.match(text) and not PASSING.search(text)
        return Finding(statement(text), "definition") if is_naming else None
    term = pattern(r"^(?:an?|the) ").sub("", parts["term"]).strip("\"' ")
    meaning = tidy(parts["meaning"])
    is_word = first_word(term).lower() not in lexicon.FUNCTION_WORDS - {"on", "off", "in", "up"}
    if not (is_word or parts["term"].endswith(_QUOTES)) or term == "lot":
        return None
    if PASSING.fullmatch(meaning) or WHEN.fullmatch(term) or _NO_MEANING.match(meaning):
        return None
    worded = statement(f'"{term}" means {meaning}')
    return Finding(worded, "definition", f"term {term.lower()}", meaning, exclusive=True)


def _is_defining(term: str, meaning: str, prompt: str, *, is_local: bool) -> bool:
    """Whether a plain "X is Y" gives the meaning of X, and does not just describe it."""
    if _ASKS_MEANING.search(prompt) and lexicon.stems(term) <= lexicon.stems(prompt):
        return True
    initials = "".join(word[0] for word in lexicon.words(meaning)).lower()
    if len(term) > 1 and initials.startswith(term.lower()):
        return True
    if term.endswith(_QUOTES):
        return len(meaning.split()) > 1 and not pattern(r"not|spel|too|wrong").match(meaning)
    if pattern(r"(?:our|any(?:one)?|those (?:who|that|with|\w+ing)) ").match(meaning):
        return True
    is_general = bool(pattern(r"(?:any\w*|someone|when|what|whoever|my) ").match(meaning))
    if pattern(r"an? ").match(term):
        return is_local or is_general
    names_a_kind = is_general or bool(pattern(r"(?:an?|the) ").match(meaning))
    return names_a_kind and (is_local or (term.isupper() and len(term) > 1))
