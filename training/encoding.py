"""Turns a labelled message into token ids and a target for each token."""

import random
import re
from dataclasses import dataclass, replace

import numpy as np

from apps.language.encoder import Base
from apps.language.reader import labels
from apps.language.reader.clauses import question_in
from apps.language.reader.model import QUESTION_TOKENS, cuts_of, sequence
from training.examples import Message

UNKNOWN = -100
_AS_HEARD = {"i": "you", "we": "you", "my": "your", "our": "your", "i'm": "you're", "im": "you're"}
_LETTERS = re.compile(r"(?<=[a-z])[a-z]{2}(?=[a-z])")
# What an assistant says that the next message does not answer.
ASIDES = (
    "Anything else?|How can I help?|What can I do for you today?|Sure, here you go.|Done.|Got it."
    "|Let me know if you need more.|Does that help?|Hi! What's up?|Noted, thanks.|Happy to help!"
    "|Would you like me to go into more detail?|That sounds great!|How have you been?|What's new?"
    "|¿Algo más?|Wie kann ich helfen?|Autre chose ?|还有别的问题吗？|承知しました。|Чем помочь?"
).split("|")


@dataclass
class Encoded:
    message: Message
    ids: list[int]
    spans: list[tuple[int, int]]
    is_answer: bool

    @property
    def own(self) -> slice:
        return slice(len(self.ids) - 1 - len(self.spans), len(self.ids) - 1)

    def tokens_in(self, start: int, end: int) -> list[int]:
        return [place for place, (a, b) in enumerate(self.spans) if b > start and a < end]

    def targets(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        roles, sensitive = np.zeros((2, len(self.spans)), np.int64)
        flags = np.full((len(self.spans), len(labels.FLAGS)), UNKNOWN, np.float32)
        for mark in self.message.marks:
            if not (tokens := self.tokens_in(mark.start, mark.end)):
                continue
            roles[tokens] = labels.ROLES.index(mark.label)
            for topic in mark.flags.intersection(labels.SENSITIVE):
                sensitive[tokens] = max(sensitive[tokens[0]], labels.SENSITIVE.index(topic))
            if mark.label in labels.TOPICS:
                flags[tokens] = [0, "!" in mark.flags, "+" in mark.flags, self.is_answer]
                flags[tokens[0], 0] = self.spans[tokens[0]][0] <= mark.start
        return roles, sensitive, flags


def encode(base: Base, message: Message, chance: random.Random, other: Message) -> Encoded:
    """The message is varied in ways that do not change its labels, some drawn from the other."""
    asked = question_in(message.asked)
    is_answer = asked.endswith(("?", "？", "؟"))
    message = replace(message, text=_retyped(message.text, chance))
    asks_to_forget = any(mark.label in labels.REQUESTS for mark in message.marks)
    if not asked and chance.random() < (0.4 if asks_to_forget else 0.15):
        asked = _beside_the_point(other, chance)
    tokens = base.tokens(message.text)
    asked_ids = base.tokens(asked).ids[-QUESTION_TOKENS:]
    cuts = list(cuts_of(message.text, tokens.spans))
    lead_in, cut = chance.choices(cuts, [it.stop - it.start for _, it in cuts])[0]
    ids = sequence([] if cut.start else asked_ids, tokens.ids[lead_in : cut.stop])
    return Encoded(message, ids, tokens.spans[cut], is_answer and not cut.start)


def _beside_the_point(other: Message, chance: random.Random) -> str:
    if other.asked:
        return question_in(other.asked)
    if other.marks and other.text.isascii() and chance.random() < 0.6:
        heard = other.text[other.marks[0].start : other.marks[0].end].lower().rstrip(".")
        echoed = " ".join(_AS_HEARD.get(word, word) for word in heard.split()[:9])
        return f"{chance.choice(['Noted,', 'Got it:', 'I see that', 'So'])} {echoed}."
    return chance.choice([*ASIDES, *[f"{other.text[:30]} {chance.randrange(300)}"] * 8])


def _retyped(text: str, chance: random.Random) -> str:
    """Marks are offsets, so no letter may move."""
    draw, changed = chance.random(), text
    if draw < 0.15:
        changed = text.lower().rstrip(".") or text
    elif draw < 0.4:
        changed = (text[0].upper() + text[1:]).replace(" i ", " I ")
        changed += "." if text[-1].isalnum() and text.isascii() and draw < 0.3 else ""
    elif draw < 0.48:
        changed = text.replace(", ", "  ")
    if chance.random() < 0.15 and (
        swap := _LETTERS.search(changed, chance.randrange(len(changed)))
    ):
        changed = f"{changed[: swap.start()]}{swap[0][::-1]}{changed[swap.end() :]}"
    return changed if len(changed.rstrip(".")) == len(text.rstrip(".")) else text
