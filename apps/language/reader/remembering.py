"""A sensitive fact is kept only if the user asks for that, so the asking must be plain."""

import re

from apps.language.negation import denies_erasing, denies_keeping, is_negated, speaks_of_keeping
from apps.language.reader.model import model
from apps.language.terms import terms

_PHRASE = re.compile(r"[^,;:.!?，。、；：！？\n]+")
_THAT = re.compile(
    r"\b(?:that|this|it|das|es|eso|esto|ça|cela|isso|dat|dit|это)"
    r"(?: *$| (?:down|in (?:mind|your)|for (?:me|later|next|future|good)|about me|going forward"
    r"|from now|please|pls|bitte|permanently|saved|noted|remembered)\b)",
    re.I,
)
_LEAD_IN = re.compile(
    r"(?:(?:and|so|just|please|pls|bitte|(?:can|could) (?:you|u)|I(?:['’]d like| want)"
    r"|you to|that|this|it) )*",
    re.I,
)
_BARE_TERMS = 4
_LONGEST = 80  # characters
_ANNOUNCES = re.compile(rf"({_PHRASE.pattern})[:：]\s*\Z")
_FOLLOWS = re.compile(r"[,;.!，。！ -]*([^,;:.!?，。：？\n]{1,80})(?:[,.!，。]|\s*\Z)")
_THEIR_OWN_DOING = re.compile(r"\b(?:I|(?:help|want|need|try\w*|hard|struggle) to) \Z", re.I)
_HOLDS_BACK = re.compile(
    r"\b(?:chat only|to yourself|(?:it|this|that) (?:private|secret)|between us|off the record)\b",
    re.I,
)


def asks_to_keep(text: str) -> bool:
    """The model alone takes "I can never remember my pills" for a request."""
    phrases = _PHRASE.findall(text)
    return any(denies_erasing(it) or _wants_it_kept(it) for it in phrases)


def request_beside(text: str, fact: str) -> str:
    """Words such as "hold on to that" or "remember this:" that adjoin the fact and point at it."""
    before, _, behind = text.partition(fact)
    earlier = _ANNOUNCES.search(before[-_LONGEST:])
    if earlier and _is_bare(earlier[1].strip(), is_announcing=True):
        return earlier[1].strip()
    later = _FOLLOWS.match(behind)
    return later[1].strip() if later and _is_bare(later[1].strip(), is_announcing=False) else ""


def is_asked_for(words: str) -> bool:
    """By the model, with nothing around the words."""
    return bool(next(model().windows(words)).flag("requested").mean() > 0.5)


def _is_bare(phrase: str, *, is_announcing: bool) -> bool:
    verb = speaks_of_keeping(phrase)
    if not (verb and _LEAD_IN.fullmatch(phrase, 0, verb.start())) or _HOLDS_BACK.search(phrase):
        return False
    count = len(terms(phrase))
    points = (count <= _BARE_TERMS and _THAT.search(phrase)) or (count == 1 and is_announcing)
    return bool(points) and not is_negated(phrase) and is_asked_for(phrase)


def _wants_it_kept(phrase: str) -> bool:
    verb = speaks_of_keeping(phrase)
    if not verb or _THEIR_OWN_DOING.search(phrase, 0, verb.start()):
        return False
    return not (denies_keeping(phrase, verb) or _HOLDS_BACK.search(phrase))
