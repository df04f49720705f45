"""Requests to remember or to forget something."""

import re

from .erasure import asks_to_forget_everything, asks_to_forget_thread
from .quoting import own_words
from .wording import CLAUSE_START, NEGATION, OPENER, sentences_of

_REMEMBER = re.compile(
    rf"{CLAUSE_START}{OPENER}(?:(?:do |always )?(?:remember|memori[sz]e)\b"
    r"(?! (?:when|what|how|where|who|why|if|whether|the time|that time|anything|me\?))"
    r"|(?:don['’]?t|do not|never) forget\b|(?:keep|bear) (?:this |that |it )?in mind"
    r"|(?:make|take) (?:a )?note\b|note (?:that|this|down|for|my)\b|for (?:future|later) reference"
    r"|(?:hang|hold) on ?to (?:this|that)|(?:jot|write|note) (?:this|that|it) down|jot down"
    r"|keep a note|file (?:this|that) away"
    r"|(?:save|store|log|keep|(?:don['’]?t|do not) lose) this:|note(?: to self)?:"
    r"|don['’]?t let me forget|for your (?:records|notes|files?|memory)"
    r"|worth (?:remembering|noting)"
    r"|(?:\w{1,12} ){1,3}(?:for you )?to (?:remember|note|keep in mind)(?=[:,]| ?[-–—] )"
    r"|(?:i (?:want|need)|i['’]?d like) (?:this|that|it) (?:saved|remembered|noted|stored|kept|on)"
    r"|for (?:the future|next time)\b|(?:save|store|keep) (?:this|that|it) "
    r"(?:for (?:later|next|the)|about me|on file)"
    r"|(?:save|store|add|commit|put|pop|keep) (?:.{1,60}? )?(?:to|in) "
    r"(?:(?:your )?memory|your (?:notes|records)))"
    r"|\b(?:recuerda que|merk dir|merke dir|souviens-toi|retiens que|lembre-se|ricorda che|запомни)"
    r"|(?<![没不])记住|記住|覚えておいて|기억해 ?줘",
    re.I,
)
_ASKS_POLITELY = re.compile(r"\b(?:(?:can|could|would|will) (?:you|u)|please|pls)\b", re.I)

_DELETE = r"(?:delete|erase|remove|wipe|drop|clear|scrub|purge|strike|get rid of)"
_DO_NOT = (
    r"(?:don['’]?t|do not|(?<=you )not|no need to|i(?:['’]?d| would) (?:rather|prefer) (?:that )?"
    r"you (?:didn['’]?t|did not|not|don['’]?t)|i (?:don['’]?t|do not) want you to)"
)
_RETAIN = r"(?:remember|store|save|keep|retain|record|memori[sz]e|hold on ?to)"
# Deleting "what you wrote" or "the note about fees" is work on a draft, and not on memory.
_KNOWN = (
    r"(?:what(?:ever)?|everything|anything|all)(?: that)? (?:i(?:['’]ve| have)? (?:\w{1,8} )?"
    r"(?:said|told|shared|mentioned)|you(?:['’]ve| have)? (?:know|remember|learn\w+|stored|saved"
    r"|have(?= (?:on|about))))"
)
_FORGET = re.compile(
    rf"{CLAUSE_START}{OPENER}(?:(?:forget|unlearn|unremember|mind forgetting) (?!(?:about )?it\b)"
    r"(?!(?:all |your |the ){0,2}(?:previous|prior|above) )\S"
    rf"|(?:{_DELETE}|take) (?:.{{1,100}}? )?(?:from|out of|off) "
    r"(?:your (?:memory|memories|records|notes)|memory\b|the records?\b|my profile)"
    rf"|{_DELETE} (?:{_KNOWN}|(?:the|that|your|any) memor(?:y|ies) (?:about|that|of|on)\b"
    r"|(?:the|that|your|any) (?:note|fact|bit|part|thing|stuff|info)s? (?:about|that|of|on) "
    r"(?:my|me|i|where i)\b(?!.{0,60} (?:from|in) the ))|stop (?:remembering|storing)\b"
    rf"|{_DO_NOT} {_RETAIN} (?:a (?:note|record) of )?(?:(?:any of )?th(?:at|is)"
    r"(?= ?(?:$|[^\w ])| (?:i|im|my|we|but|please|pls|though|about|ok|in your|anywhere|last)\b)"
    rf"|{_KNOWN}|anything about my\b|(?=.{{1,120}}\b(?:private|privacy)\b))"
    r"|(?:don['’]?t|do not) (?:store|save|keep) my\b(?! (?:chang|edit|work|file|progress|draft))"
    r"|(?:delete|erase|wipe|scrub) (?:(?:everything|anything|all) (?:about|on|to do with)|that i)\b"
    r"|(?:(?<=please )|(?<=pls ))(?:don['’]?t|do not) remember\b"
    r"|(?:erase|wipe|scrub) my (?:\w{1,20} ){1,2}(?:info|information|details)\b(?! from)"
    r"|(?:pretend|act (?:like|as if)) i (?:never|didn['’]?t|did not|hadn['’]?t) "
    r"(?:said|say|told|tell|mention\w*)\b"
    r"|(?:(?:keep )?th(?:is|at)(?: is| was|['’]?s)? )?off the record\b"
    r"|i (?:don['’]?t|do not) want you (?:to (?:remember|store|keep|know)|remembering|storing)\b)"
    r"|^(?:bitte |por favor,? )?(?:olvida|vergiss|oublie|esqueça|dimentica|забудь)\b(?!.{0,9}nicht)"
    r"|(?:^|请)(?:忘记|忘掉)|忘れて(?:ください)?[。！]?$",
    re.I,
)
# "Forget my diet for today" sets a fact aside, and wants it back afterwards.
_FOR_A_WHILE = re.compile(
    r"[^,;]{0,80}?\b(?:for (?:now|today|tonight|once|this (?!reason)\w+|the (?:moment|time being)"
    r"|an? (?:moment|minute|sec|second|bit|while))|just this once|this time)\b",
    re.I,
)


def asks_to_remember(text: str) -> bool:
    return any(_request(_REMEMBER, sentence) for sentence in sentences_of(own_words(text)))


def asks_to_forget(text: str) -> bool:
    """Whether the writer asks for something to be forgotten, be it one fact or all."""
    if any(map(_is_for_good, sentences_of(own_words(text)))):
        return True
    return asks_to_forget_everything(text) or asks_to_forget_thread(text)


def _is_for_good(sentence: str) -> bool:
    found = _request(_FORGET, sentence)
    if not found or _FOR_A_WHILE.match(sentence, found.end() - 1):
        return False
    is_joined = found.start() and found[0].lstrip().lower().startswith(("and ", "but "))
    # "I park the car and forget where"
    return not is_joined or _ASKS_POLITELY.search(sentence) is not None or "n't" in found[0]


def _request(shape: re.Pattern[str], sentence: str) -> re.Match[str] | None:
    found = shape.search(sentence)
    if not found:
        return None
    lead = sentence[: found.start()]
    if NEGATION.search(lead) or re.match(r"(?:what )?if\b|suppose|imagine", lead, re.I):
        return None
    return found if not sentence.endswith("?") or _ASKS_POLITELY.search(sentence) else None
