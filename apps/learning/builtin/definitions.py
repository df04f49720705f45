"""Terms that the user defines."""

from dataclasses import replace

from . import lexicon
from .findings import Finding, statement
from .framing import Sentence
from .lexicon import either, pattern
from .phrases import tidy, without_lead_in
from .vocabulary import PASSING

_TERM = r"(?P<term>(?:an? |the )?\"[^\"]{1,50}\"|'[^']{1,50}'|[\w&/+#.-]+(?: [\w&/+#.-]+){0,3}?)"
_MEANS = r"(?P<meaning>\S.{1,300})"
_LOCAL = (
    r"(?:(?:around |round |over )?here|internally|for us|to us|at work|from now on"
    r"|(?:in|at|on|for|within) (?:our|my|this) [\w'-]+(?: [\w-]+)??)"
)
_NAME_WORD = either("term word name shorthand slang jargon nickname codename code_name abbreviation acronym label")
_ALWAYS = r"(?:(?:always|just|basically|really|only|usually|simply|actually|now) )?"
_EXPLICIT = [
    pattern(expression)
    for expression in (
        rf"(?:(?:when(?:ever)?|if|any ?time) (?:I|we) (?:say|write|mention|refer to|talk about|ask (?:for|about)|use(?: the (?:word|term))?)|by) {_TERM},? "
        rf"(?:(?:I|we|that|it) {_ALWAYS}(?:means?|(?:am|are) (?:referring to|talking about))|that is|it is) {_MEANS}",
        rf"{_MEANS} (?:is|are) what (?:I|we) call {_TERM}$",
        rf"(?:the (?:term|word) )?{_TERM},? (?:{_LOCAL},? )?{_ALWAYS}(?:stands for|means|refers to|is short for|is defined as"
        rf"|(?:is|are) what (?:I|we) call|is (?:(?:our|my|the) )?(?:[\w']+ )?{_NAME_WORD} for) {_MEANS}",
        rf"(?:(?:I|we) {_ALWAYS})?define {_TERM} as {_MEANS}",
        rf"(?:I|we) {_ALWAYS}(?:use|say) {_TERM} (?:to mean|to refer to|as shorthand for|(?<=\" )(?:for|when)) {_MEANS}",
        rf"{_MEANS},? (?:I|we) call (?:it |that |them |those )?{_TERM}$",
        rf"{_MEANS} (?:is|are) (?:known|referred to) (?:{_LOCAL} )?as {_TERM}$",
        rf"when(?:ever)? you see {_TERM}(?: in (?:my|our) \w+)?,? (?:that is|it is|it means|read it as) {_MEANS}",
        rf"(?:our|my) definition of {_TERM} is {_MEANS}",
        rf"(?:what )?(?:I|we) (?:call|mean by) {_TERM} (?:is|are) {_MEANS}",
    )
]
_EQUATION = pattern(rf"{_TERM} ?= ?(?P<meaning>[a-z][\w'-]* [^=]{{2,200}})$")
_COPULA = pattern(rf"{_TERM} (?:{_LOCAL} )?{_ALWAYS}(?:is|are) {_ALWAYS}{_MEANS}")
_NAMING = pattern(
    rf"(?:I|we) {_ALWAYS}(?:call|refer to|(?:count|consider|class|classify|treat) (?=.* (?:as|if|when|once) ))"
    r" ?(?!(?:it|him|her|them|you) (?:a day|back|later)).{6,200}"
    r"|.{3,60} (?:only )?(?:counts?|qualif(?:y|ies)|(?:is|are) (?:considered|classed|counted)) (?:as )?"
    r".{2,40} (?:if|when|once|after) .{3,200}"
)
_SETTING = pattern(rf"{_LOCAL}[,:]? ")
_HAS_SETTING = pattern(rf"\b{_LOCAL}\b")
_ASKS_MEANING = pattern(r"\b(?:defin\w+|mean by|counts? as|stand for|what(?:'s| is| are) (?:an? |the )?\S+(?: \S+)?\?)")
_CONTINUES = pattern(r"(?:it is|that is|i\.?e\.?|meaning) ")


def read_definition(sentence: Sentence, prompt: str) -> Finding | None:
    stated = [clause for clause in sentence.clauses if not clause.is_question]
    for index, clause in enumerate(stated):
        following = stated[index + 1].text if index + 1 < len(stated) else ""
        text = clause.text
        if pattern(r"(?:when|whenever|if|by) ").match(text) and " mean" not in text and following:
            text, following = f"{text}, {following}", ""
        if _CONTINUES.match(following) or (following and ":" in stated[index + 1].lead_in):
            text = f"{text}: {following}"
        earlier = " ".join(it.text for it in stated[:index])
        if found := _define(text, earlier, prompt):
            return replace(found, quote=sentence.text)
    return None


def _define(text: str, earlier: str, prompt: str) -> Finding | None:
    is_local = bool(_HAS_SETTING.search(f"{earlier} {text.partition(' is ')[0]}"))
    if quoted := pattern(r"(?:in|at|on|for|within) (?:(?!say|call)[^\"]){3,50}?((?:an? |the )?\".*)").match(text):
        text = quoted[1]
    elif setting := _SETTING.match(text):
        text = without_lead_in(text[setting.end() :])
    match = next((found for it in _EXPLICIT if (found := it.match(text))), None) or _EQUATION.match(text)
    if not match and (copula := _COPULA.match(text)):
        term, meaning = copula["term"], copula["meaning"]
        is_asked = _ASKS_MEANING.search(prompt) and lexicon.stems(term) <= lexicon.stems(prompt)
        is_general = pattern(r"(?:any(?:one|thing|body)?|someone|when|what|whoever|our|my) ").match(meaning)
        is_coined = term[-1] in "\"'" or (term.isupper() and len(term) > 1)
        is_class = pattern(r"an? ").match(term) and (is_local or is_general)
        describes = is_general or pattern(r"(?:an?|the) ").match(meaning)
        initials = "".join(word[0] for word in lexicon.words(meaning)).lower()
        is_asked = is_asked or (len(term) > 1 and initials.startswith(term.lower()))
        is_quoted = term[-1] in "\"'" and len(meaning.split()) > 2 and not pattern(r"(?:not|spel|too|wrong)").match(meaning)
        if is_asked or is_class or is_quoted or ((is_coined or is_local) and describes) or pattern(r"(?:our|any(?:one)?) ").match(meaning):
            match = copula
    if match:
        term = pattern(r"^(?:an?|the) ").sub("", match["term"]).strip("\"' ")
        first = term.split(" ")[0].lower()
        is_quoted = match["term"][-1] in "\"'"
        if (first in lexicon.FUNCTION_WORDS - {"on", "off", "in", "up"} and not is_quoted) or PASSING.match(match["meaning"]):
            return None
        if first == "lot" or pattern(r"(?:a lot|so much|nothing|everything|the world|that|I|we|you)\b").match(match["meaning"]):
            return None
        meaning = tidy(match["meaning"])
        worded = statement(f'"{term}" means {meaning}')
        return Finding(worded, "definition", f"term {term.lower()}", meaning, exclusive=True)
    if _NAMING.match(text) and not PASSING.search(text) and not pattern(r"\bevery\b").search(text):
        return Finding(statement(text), "definition")
    return None
