"""Deals the examples into batches."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from training.encoding import Encoded, encode
from training.examples import Example, Message
from training.questions import Asked, Examiner
from training.synonyms import Synonyms

# A batch asks of one kind of example only. A few of every kind would make each signal noisy.
ASKED_AT_ONCE = {"changes": 9, "forgetting": 9, "threads": 3}
JOINED_SHARE, SWAPPED_SHARE = 0.3, 0.3
JOINTS = (", ", ", ", ". ", " ")
GREETINGS = ("Hello", "Hi", "Hey", "Hi there", "Good morning", "hey", "hiya", "Hello again")
_NAMES_ITSELF = re.compile(r"(?:i['’]?m|i am|my name|this is)\b", re.I)
_LONGEST_PART = 130


@dataclass(frozen=True)
class Batch:
    messages: list[Encoded]
    asked: list[Asked]


def reworded(batch: Batch, synonyms: Synonyms) -> Batch:
    """A pair keeps its hints, so a swapped word still counts as the one on the other side."""
    return Batch(
        [replace(it, ids=synonyms.swapped(it.ids, SWAPPED_SHARE)) for it in batch.messages],
        [
            replace(it, pair=replace(it.pair, ids=synonyms.swapped(it.pair.ids, SWAPPED_SHARE / 2)))
            for it in batch.asked
        ],
    )


def epoch(examples: Sequence[Example], examiner: Examiner, chance: random.Random) -> list[Batch]:
    shuffled = chance.sample(examples, len(examples))
    groups = []
    for folder, size in ASKED_AT_ONCE.items():
        kind = [it for it in shuffled if it.folder == folder]
        kind = [it for it in kind if it.meant or folder != "forgetting"]
        groups += [kind[start : start + size] for start in range(0, len(kind), size)]
    chance.shuffle(groups)
    messages = [it for example in _some_joined(shuffled, chance) for it in _tagged(example, chance)]
    messages += _introductions(shuffled, chance)
    others = [it.messages[0] for it in shuffled if it.folder in ("talk", "fields")]
    encoded = [encode(examiner.base, it, chance, chance.choice(others)) for it in messages]
    return [
        Batch(
            encoded[number :: len(groups)],
            [asked for example in group for asked in examiner.ask(example)],
        )
        for number, group in enumerate(groups)
    ]


def _tagged(example: Example, chance: random.Random) -> list[Message]:
    """Changes and fields nearly all hold a fact, so an epoch tags only some of them."""
    if example.folder == "changes":
        return chance.choices(example.messages, [2, 5, 2, 1])
    if example.folder == "fields":  # where marks may be left out
        return example.messages if example.messages[0].marks and chance.random() < 0.2 else []
    return example.messages


def _some_joined(talk: list[Example], chance: random.Random) -> list[Example]:
    """Two messages as one teach where a clause ends, and that its neighbour does not sway it."""
    waiting: dict[str, Message] = {}
    dealt = []
    for example in talk:
        message = example.messages[0]
        if (
            example.folder != "talk"
            or not _stands_anywhere(message)
            or chance.random() > JOINED_SHARE
        ):
            dealt.append(example)
        elif other := waiting.pop(example.language, None):
            # What follows an unmarked opening ("say that…", "pretend…") might not be meant.
            may_lead = other.marks or other.text.endswith(("?", "？"))
            first, second = (other, message) if may_lead else (message, other)
            dealt.append(replace(example, messages=[_joined(first, second, chance)]))
        else:
            waiting[example.language] = message
    return chance.sample(dealt, len(dealt))


def _introductions(examples: Sequence[Example], chance: random.Random) -> Iterator[Message]:
    """Several plain facts in a row, which the written examples show only as make-believe."""
    facts: dict[str, list[Message]] = {}
    names = []
    for example in (it for it in examples if it.messages[0].marks and not it.messages[0].asked):
        message, mark = example.messages[0], example.messages[0].marks[0]
        words = message.text[mark.start : mark.end].rstrip(".。")
        whole = Message("", words, (replace(mark, start=0, end=len(words)),))
        if example.folder == "changes" and len(words) < _LONGEST_PART / 3:
            facts.setdefault(example.language, []).append(whole)
        if mark.label == "name" and example.language == "en" and _NAMES_ITSELF.match(words):
            names.append(whole)
    for language, same in facts.items():
        for _ in range(len(same) // 8):
            told = map(_as_sentence, chance.sample(same, chance.randint(2, 5)))
            yield reduce(lambda first, second: _joined(first, second, chance), told)
        for name in names if language == "en" else ():
            said = _joined(name, chance.choice(same), chance, (" and ", ", "))
            yield _joined(
                Message("", chance.choice(GREETINGS), ()), said, chance, (", ", "! ", " ")
            )


def _as_sentence(fact: Message) -> Message:
    text = f"{fact.text[0].upper()}{fact.text[1:]}."
    return Message("", text, (replace(fact.marks[0], end=len(text)),))


def _stands_anywhere(message: Message) -> bool:
    is_play = any(mark.label == "play" for mark in message.marks)
    return len(message.text) < _LONGEST_PART and not (message.asked or is_play)


def _joined(
    first: Message, second: Message, chance: random.Random, joints: Sequence[str] = JOINTS
) -> Message:
    lead = first.text + (chance.choice(joints) if first.text[-1].isalnum() else " ")
    moved = [replace(it, start=it.start + len(lead), end=it.end + len(lead)) for it in second.marks]
    return Message("", lead + second.text, (*first.marks, *moved))
