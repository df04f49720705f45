"""What the built-in model can settle alone, so that no call is spent on it."""

import re

from apps.language import reader
from apps.language.echo import without_echo
from apps.language.quoting import own_words
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning.transcripts import Transcript, Utterance

from .alignment import FILLER, FIRST_PERSON

# Far below what the built-in model needs to act, since the language model has the last word.
_MAY_LAST, _MAY_ASK, _MAY_ASK_FOR_MUCH = 0.01, 0.01, 0.2
_ASKS = ("?", "？", "؟")
_MOST_DEEDS = 3
_LONGEST_DEED = 300
# The assistant speaks of itself, in the perfect or the future.
_DEED = re.compile(
    r"\b(?:(?:I|we)(?:['’](?:ve|ll)| have| will| just| \w+ed| sent| set)|(?:has|have) (?:now )?been"
    r"|(?:ich|wir) (?:habe|haben|werde|werden)|j['’]ai|je vais|(?:he|hemos) \w+[ai]do|voy a"
    r"|ho \w+[aiu]to|ik heb|ik zal|já \w+[ei]i?|vou|я \w+ла?)\b|我已|已为[您你]|我会|しました",
    re.I,
)


def may_hold(text: str, asked: str, transcript: Transcript) -> bool:
    """False only for a message that surely gives no note, no profile value and no request."""
    own = own_words(text)
    if not own.strip():
        return False
    is_answer = asked.rstrip().endswith(_ASKS)
    has_words = not FILLER.issuperset(terms(own))
    if has_words and (transcript.focus or (is_answer and transcript.fields)):
        return True  # the built-in model knows nothing of what the owner looks for
    told = (own[start:end] for start, end in sentence_spans(own))
    if has_words and any(FIRST_PERSON.search(it) and not it.endswith(_ASKS) for it in told):
        return True
    hints = reader.hints(text, asked)
    may_last = hints.lasts >= _MAY_LAST and (has_words or is_answer)
    return may_last or hints.asks_to_forget >= _MAY_ASK


def may_ask_to_forget(sentence: str, scope: str) -> bool:
    """A weak model fills every list that it is offered, whatever was said."""
    chance = reader.hints(sentence).asks_to_forget
    return chance >= (_MAY_ASK if scope == "facts" else _MAY_ASK_FOR_MUCH)


def deeds_in(said: Utterance, transcript: Transcript) -> str:
    """The sentences in which an assistant may tell what it did or will do for the user."""
    if said.role != "assistant":
        return ""
    text = own_words(without_echo(said.text))
    lifted = " ".join(it.text for it in transcript.utterances if it.role == "tool")
    sentences = (text[start:end] for start, end in sentence_spans(text))
    deeds = [it for it in sentences if len(it) <= _LONGEST_DEED and _DEED.search(it)]
    return (" " * 8).join([it for it in deeds if it not in lifted][:_MOST_DEEDS])
