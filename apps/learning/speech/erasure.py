"""Requests to erase a whole person or thread. That is irreversible, so doubt means no."""

import re

from .quoting import own_words
from .wording import MEMORY, NEGATION, OPENER, sentences_of

# Spares nearly every message the closer look.
_VERB = re.compile(
    r"forget|delete|erase|wipe|remove|clear|purge|olvida|vergiss|oublie|забудь|忘|删除", re.I
)
_YOU_HOLD = (
    r"(?:that )?you(?:['’]ve| have)?(?: ever)? "
    r"(?:know|have|remember|hold|got|stored|saved|learned|learnt|collected)(?: stored| saved)?"
)
_MY_DATA = r"(?:personal )?(?:data|information|info|memories|memory|details)"
_EVERYTHING = re.compile(
    rf"{OPENER}(?:(?:completely|permanently) )?(?:"
    r"(?:forget|delete|erase|wipe|remove|clear|purge) (?:absolutely )?(?:"
    rf"(?:everything|all|all (?:of )?(?:the |your )?{_MY_DATA}|your memor(?:y|ies))"
    rf"(?: {_YOU_HOLD})? (?:about|on|of) me|all (?:of )?my {_MY_DATA}|my personal data"
    r"|everything i(?:['’]ve| have)? (?:ever (?:told you|said|shared)|told you about (?:me|myself))"
    r")|forget me|forget who i am)"
    r"(?:,? (?:please|now|right now|completely|entirely|permanently|for good|immediately|thanks|"
    rf"thank you|from {MEMORY})){{0,3}}"
    r"(?:,? and (?:start (?:over|fresh|again)|(?:delete|erase) (?:all )?my (?:data|account)))?"
    r"|(?:por favor,? )?olvida todo (?:lo que sabes )?(?:sobre|de) m[ií]"
    r"|(?:bitte )?vergiss alles(?: über mich|, was du über mich weißt)"
    r"|oublie tout (?:ce que tu sais )?(?:sur|de) moi|забудь вс[её] обо мне"
    r"|请?(?:忘记|忘掉|删除)关于我的(?:一切|所有信息)",
    re.I,
)
_THIS_THREAD = r"(?:this|our) (?:whole |entire )?(?:conversation|chat|convo)"
_THREAD = re.compile(
    rf"{OPENER}(?:forget|erase|delete) (?:about )?(?:{_THIS_THREAD}(?: ever happened)?"
    r"|(?:everything|all|what)(?: (?:i|we)(?:['’]ve| have)? (?:said|told you|discussed))? "
    rf"(?:in|from|of) {_THIS_THREAD})(?:,? (?:please|thanks|from {MEMORY})){{0,2}}",
    re.I,
)
# Anywhere in the message, these leave doubt that erasure is wanted, whole and now.
_DOUBT = re.compile(
    r"\b(?:if|unless|when|whenever|once|until|after|before|suppose|supposing|imagine|pretend|"
    r"hypothetical\w*|role-?play\w*|example|e\.g|kidding|joking|joke|jk|lol|haha|never ?mind|wait|"
    r"except|apart from|other than|but keep|only|not (?:yet|now|really)|scratch that|cancel|"
    r"(?:don['’]?t|do not) (?:do|actually|really|forget|delete|erase)|say|says|said|saying|type|"
    r"typed|texted|wrote|write|told (?!you)\w+|asked|phrase|command|button|song|lyrics?|poem|title|"
    r"translat\w+|means?(?! it)|happens?|tomorrow|later|maybe|might)\b",
    re.I,
)
_NAMES_THE_PERSON = re.compile(r"\b(?:about|on|of) me\b|told you|memor|personal|forget every", re.I)
_LEAVING = re.compile(
    r"\b(?:leaving|done here|(?:good)?bye|privacy|gdpr|account|remembered|mean it|seriously)\b",
    re.I,
)
_ASIDE = re.compile(r"(?:\W|hi|hello|hey|okay|ok|yes|please|thanks|thank you|actually)*+", re.I)
_CLAUSE_BREAK = re.compile(r"[,;] (?:so |and )?| so | [-–—] ")
_LONGEST_ERASURE_REQUEST = 600  # characters; in a longer text it is more likely a paste


def asks_to_forget_everything(text: str) -> bool:
    if not (found := _plain_request(_EVERYTHING, text)):
        return False
    request, rest = found
    # "Delete all my data" may be about a spreadsheet, and "forget me" a line of a song.
    return bool(
        _NAMES_THE_PERSON.search(request) or _LEAVING.search(rest) or _ASIDE.fullmatch(rest)
    )


def asks_to_forget_thread(text: str) -> bool:
    return _plain_request(_THREAD, text) is not None


def _plain_request(shape: re.Pattern[str], text: str) -> tuple[str, str] | None:
    """The request, and the rest of the message."""
    own = own_words(text).strip() if _VERB.search(text) else ""
    if len(own) > _LONGEST_ERASURE_REQUEST:
        return None
    sentences = sentences_of(own)
    for index, sentence in enumerate(sentences):
        if "?" in sentence and not re.search(r"\b(?:please|pls)\b", sentence, re.I):
            continue
        sentence = sentence.rstrip(".!?。！ ")
        for start in (0, *(found.end() for found in _CLAUSE_BREAK.finditer(sentence))):
            if shape.fullmatch(sentence, start):
                before = " ".join([*sentences[:index], sentence[:start]]).strip()
                rest = " ".join([before, *sentences[index + 1 :]])
                is_governed = NEGATION.search(before) or before.endswith(":")
                is_doubtful = _DOUBT.search(rest) or re.search(r'[?"“”«»]', rest)
                return None if is_governed or is_doubtful else (sentence[start:], rest)
    return None
