"""Recognises the imperative, however politely it is put."""

from . import lexicon
from .lexicon import ADVERB, pattern
from .phrases import without_lead_in

_POLITE = pattern(r"""
    (?:(?:can|could|would|will) you|I (?:\w+ )?(?:want|need|like
    |prefer) (?:it if |that )?you(?: to)?
    |it would (?:be \w+|help) if you(?: could)?|I would rather you
    |I wish you would|you (?:should|must|need to|can(?! always)|are to)|make sure (?:to|you)
    |be sure to
    |remember to|try to|please|just|kindly|let us)[ ]""")
_ORDER = pattern(rf"(?:{ADVERB} )*(do not |no more |no |stop )?(?:ever )?([\w-]+)(.*)")
# Shaped like orders, but said as comfort, thanks or remarks.
_SAYINGS = pattern(r"""
    never (?:mind|again|heard|been|seen|knew|thought|had|tried)|do not (?:know|worry|get it)|thank
    |do (?:you|I|we|they)\b|let me know|no (?:worries|problem)|.*\byourself\b
    |(?:never|do not(?: ever)?) (?:give up|quit|change|stop|lose|let)""")


def order_in(text: str) -> str:
    """The clause as a bare imperative, or nothing when it is not one."""
    text = without_lead_in(text)
    is_wished = bool(_POLITE.match(text)) and " if you " in text
    while polite := _POLITE.match(text):
        text = pattern(r"^not ").sub("do not ", text[polite.end() :])
    order = _ORDER.match(text)
    if not order or _SAYINGS.match(text):
        return ""
    negation, verb, rest = order.groups()
    if pattern(r"\W*(?:is|are|was|has)\b").match(rest):
        return ""  # the first word was a noun
    is_verb = lexicon.is_base_verb(verb) or verb.lower() in {"be", "do"}
    if is_wished and lexicon.is_past(verb):  # "it would help if you cited sources"
        return text.replace(verb, lexicon.lemma(verb), 1)
    return text if negation or (is_verb and rest) else ""
