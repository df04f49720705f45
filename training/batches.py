"""Deals the examples into batches."""

import random
from collections.abc import Sequence
from dataclasses import replace

from training.examples import Example, Message

# A batch holds plain talk and one other kind. A few of every kind would make each signal noisy.
AT_ONCE = {"changes": 12, "forgetting": 20, "fields": 16}
JOINED_SHARE = 0.3
JOINTS = (", ", ", ", ". ", " ")
_LONGEST_PART = 90


def epoch(examples: Sequence[Example], chance: random.Random) -> list[list[Example]]:
    shuffled = chance.sample(examples, len(examples))
    batches = []
    for folder, size in AT_ONCE.items():
        kind = [it for it in shuffled if it.folder == folder]
        batches += [kind[start : start + size] for start in range(0, len(kind), size)]
    chance.shuffle(batches)
    talk = _some_joined([it for it in shuffled if it.folder == "talk"], chance)
    return [batch + talk[number :: len(batches)] for number, batch in enumerate(batches)]


def _some_joined(talk: list[Example], chance: random.Random) -> list[Example]:
    """Two messages as one teach where a clause ends, and that its neighbour does not sway it."""
    waiting: dict[str, Message] = {}
    dealt = []
    for example in talk:
        message = example.messages[0]
        if not _stands_anywhere(message) or chance.random() > JOINED_SHARE:
            dealt.append(example)
        elif other := waiting.pop(example.language, None):
            # What follows an unmarked opening ("say that…", "pretend…") might not be meant.
            may_lead = other.marks or other.text.endswith(("?", "？"))
            first, second = (other, message) if may_lead else (message, other)
            dealt.append(replace(example, messages=[_joined(first, second, chance)]))
        else:
            waiting[example.language] = message
    return chance.sample(dealt, len(dealt))


def _stands_anywhere(message: Message) -> bool:
    is_play = any(mark.label == "play" for mark in message.marks)
    return len(message.text) < _LONGEST_PART and not (message.asked or is_play)


def _joined(first: Message, second: Message, chance: random.Random) -> Message:
    lead = first.text + (chance.choice(JOINTS) if first.text[-1].isalnum() else " ")
    moved = [replace(it, start=it.start + len(lead), end=it.end + len(lead)) for it in second.marks]
    return Message("", lead + second.text, (*first.marks, *moved))
