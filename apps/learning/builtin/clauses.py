"""Splits a sentence into clauses, however it is punctuated."""

import re
from dataclasses import dataclass, replace

from . import fragments, lexicon
from .lexicon import QUESTION_WORDS, either, pattern, word_set
from .phrases import FILLER, first_word, split_subject, split_verb, tidy, without_lead_in
from .spelling import spell_out
from .vocabulary import PASSING, POINTING

_AUXILIARY = either("am is are was were do does did can could will would should shall have has")
_ASKED_OF = either("I we you it there they he she that this my our the a an anyone")
_QUESTION = pattern(rf"""
    (?:{either(QUESTION_WORDS - {"when", "whether"})}\b|when {_AUXILIARY}\b
    |(?!have (?:an?|the|my)\b|am an?\b|do (?:it|that|this|the|a)\b){_AUXILIARY} {_ASKED_OF}\b
    |any (?:\w+ )?(?:ideas?|tips?|advice|suggestions?|thoughts|rec\w+|chance|way|good)\b)""")
# Where a clause may end: at punctuation, at a conjunction, or where another is run on.
_JOIN = pattern(r"""
    \s*(?:[,;()]|:(?=\s)|\s[-–]+\s|—|\.{2,}|…)\s*(?:(?:and|but|so|because)\s+)?
    |\s+(?:and|but|so|because|since|as(?! of )|though|although|plus|btw|fyi|lol|anyway|&)\s+
    |\s+(?=(?:how (?:do|can|should|would|much|many|long|to)|what (?:is|are|should|would|do|can)
    |(?:can|could|would) you|(?:should|can) I|any (?:ideas|tips|advice|suggestions)|is there
    |I am an?|my name is|if (?:that|it) (?:helps|matters|changes|makes)|in case)\b)""")
_STARTS_CLAUSE = pattern(rf"""
    (?!(?:which|who) (?!\w+ (?:I|you)\b|\w+ \w+ (?:fits|works|is best|should|do
    |would)\b))(?:{FILLER} ){{0,5}}(?:{_QUESTION.pattern}
    |(?:I|we|my|our|it (?:is|was|\w+s)|that is|he|she|they|there is|you|if|please|always|never
    |do not
    |from now on|remember|forget|no need|just|let us|in case|not sure)\b)""")
_TIME_ALONE = pattern(r"""
    (?:yesterday|last \w+|\w+ \w+ ago|these days|nowadays
    |(?:from|as of|starting) (?:today|tomorrow|now(?: on)?))$""")
_DEPENDENT = pattern(r"(?:my|our|when|whenever|if|by|for|in|as|from|every|going)\b")
_EMBEDDED = pattern(r"\b(?:to|that|who|which|when|if|can) \w+ ")
_STATE_VERBS = fragments.LIKING_VERBS | word_set(
    "like am have live own teach work drive study manage commute eat cook"
)
_ALSO_ORDERS = word_set("speak use run avoid play")
_REQUEST_VERBS = word_set("""
    give tell show write make help explain suggest recommend keep list find draft use send need want
    put sign answer reply stop skip leave""")
_APPOSED = pattern(r"(?:(?:my|our)(?: [\w-]+){1,3}|the(?: [\w-]+){1,3} I \w+)(?:[,).?!]|$)")
_ASKS = pattern(r"\?[ !]*$|(?<!the)(?<!is)(?<!'s)(?<!it)(?<!not)(?<!all),? (?:right|innit)$")
_DESCRIBING = word_set("called named based located counted including running is")


@dataclass(frozen=True)
class Clause:
    text: str  # spelled out, with its subject, and without fillers at either end
    quote: str  # as it was typed
    lead_in: str = ""  # the conjunction and fillers before it
    is_question: bool = False


def split(sentence: str) -> list[Clause]:
    text, origins = spell_out(sentence)
    clauses: list[Clause] = []
    start, joint, subject = 0, "", ""
    for join in [*_JOIN.finditer(text), None]:
        end = join.start() if join else len(text)
        before = without_lead_in(text[start:end])
        inherited = ""
        if join:
            link, after = join[0].strip().lower(), text[join.end() :]
            inherited = _shared_subject(subject + before, link, after)
            if not (before and (inherited or _is_boundary(before, link, after))):
                continue
        if body := tidy(before):
            is_question = not subject and bool(_QUESTION.match(body))
            body = subject + body if subject or is_question else fragments.in_full(body)
            quote = sentence[origins[end - len(before)] : origins[end]].strip()
            lead_in = joint + text[start : end - len(before)]
            clauses.append(Clause(body, quote, lead_in.lower(), is_question))
        if join:
            start, joint, subject = join.end(), join[0], inherited
    if clauses and _ASKS.search(sentence[-20:]) and not any(it.is_question for it in clauses):
        clauses[-1] = replace(clauses[-1], is_question=True)
    return clauses


def _shared_subject(before: str, link: str, after: str) -> str:
    """The subject of "... and work at Acme", when it is the one of the clause before."""
    negation = pattern(r"(?:still )?(?:do|can) not ").match(after)
    _, verb, rest = split_verb(after[negation.end() :] if negation else after)
    is_state = verb in _STATE_VERBS or (verb in _ALSO_ORDERS and "and" in link and not negation)
    is_event = fragments.is_event_verb(verb)
    if not (is_event or (is_state and rest)) or first_word(rest) in {"it", "them", "that"}:
        return ""
    subject = pattern(r"(?:I|we) ").match(fragments.in_full(before))
    return subject[0] if subject and not _EMBEDDED.search(before[-40:]) else ""


def _is_boundary(before: str, link: str, after: str) -> bool:
    if link in {"", ","} and (PASSING.fullmatch(before) or _TIME_ALONE.match(before)):
        return False
    if not link:  # a run-on sentence, unless the second part is the object of the first
        last = before.rsplit(" ", 1)[-1].lower()
        return last not in fragments.EMBEDDING_VERBS | (lexicon.FUNCTION_WORDS - {"now", "it"})
    if link in {"and", "&"} and pattern(r"(?:my \w+ )?\w+$|my \w+$").match(before):
        return after.startswith("I am ")  # otherwise it is "my wife and I"
    if link[0] == ":" and pattern(fragments.FORM_LABEL).fullmatch(before):
        return False
    if link in {",", "("} and _is_apposition(before, after):
        return False
    if link == "and" and pattern(r"(?:then|nothing|it \w+s) ").match(after):
        return True
    if link == "so":
        return "ADJ" not in lexicon.classes(first_word(after))
    if link[0] in ";:—–-.…" or link in {"btw", "fyi", "lol", "anyway"} or link.endswith("so"):
        return True
    if _STARTS_CLAUSE.match(after):
        may_be_object = link in {"and", "as", "since"} and pattern(r"(?:my|our) ").match(after)
        return not may_be_object or split_subject(re.split(r",| and I ", after)[0]) is not None
    return link not in {"as", "since", "(", ")"} and _stands_apart(before, link, after)


def _is_apposition(before: str, after: str) -> bool:
    """A name, and then what it is: "Rex, my dog," or "Quill, the parser I wrote"."""
    name = before.rsplit(" ", 1)[-1]
    return (
        name.istitle()
        and bool(_APPOSED.match(after))
        and not split_subject(re.split("[,)]", after)[0])
    )


def _stands_apart(before: str, link: str, after: str) -> bool:
    """Whether what follows a comma or an "and" is a new clause, and not more of a list."""
    subject = first_word(fragments.in_full(before)).lower()
    opening, is_comma = without_lead_in(after), link[0] == ","
    if subject in {"i", "we", "my", "our", "that"}:
        if pattern(r"(?:the|this) ").match(opening) and _has_own_verb(opening):
            return True
        if _opens_with_verb(opening) and not _EMBEDDED.search(before):
            return True
    if first_word(after).lower() in _REQUEST_VERBS and (is_comma or subject == "i"):
        return True
    if not is_comma:
        return False
    part = tidy(after.split(",")[0])
    is_own = fragments.in_full(part).startswith("I ")
    return is_own or _is_remark(part) or _has_own_verb(after) or _is_aside(before, after)


def _opens_with_verb(text: str) -> bool:
    """Such as "cannot remember ..." or "voted for ...", whose subject is left out."""
    _, verb, rest = split_verb(text)
    takes_object = first_word(rest).lower() in lexicon.FUNCTION_WORDS
    is_verb = verb in lexicon.AUXILIARIES or (lexicon.is_past(verb) and takes_object)
    return bool(rest) and is_verb and verb not in _DESCRIBING


def _is_remark(text: str) -> bool:
    """Such as "loving it so far" or "finally unpacked", tacked on to a statement."""
    _, word, rest = split_verb(text)
    is_verb = lexicon.is_gerund(word) or lexicon.is_past(word)
    is_passing = (PASSING.search(text) and " ago" not in text) or (
        is_verb and POINTING.match(rest or "it")
    )
    return bool(is_passing) and word not in _DESCRIBING


def _has_own_verb(text: str) -> bool:
    opening = lexicon.words(text.split(",")[0].lower())[:6]
    for word, following in zip(opening[1:], [*opening[2:], ""], strict=False):
        if word in {"that", "which", "who", "and", "or", "to"} or opening[0] in {
            "which",
            "who",
            "or",
        }:
            return False
        if word in lexicon.AUXILIARIES | {"live", "lives", "means", "starts"}:
            return True
        if _is_finite(word, following) and opening[0] not in lexicon.PREPOSITIONS:
            return True
    return False


def _is_finite(word: str, following: str) -> bool:
    """A word that can only be a verb, or that has a pronoun for its object."""
    if lexicon.is_gerund(word) or "VERB" not in lexicon.classes(word) or word in _DESCRIBING:
        return False
    is_only_a_verb = lexicon.classes(word) == {"VERB"} and not word.endswith(("ed", "en"))
    return is_only_a_verb or following in {"me", "us", "nothing"}


def _is_aside(before: str, after: str) -> bool:
    """A fragment such as "nurse here," or "wrong table," stands apart from what follows it."""
    if _QUESTION.match(before) or _DEPENDENT.match(before):
        return False
    if before.lower().startswith(("i ", "we ")):
        return after.rstrip().endswith("?") and "," not in after
    return len(before.split()) <= 3 and len(after.split()) > 2
