"""Which notes and fields a request to forget is about. Erasing is final, so doubt means none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from apps.learning.proposals import FieldSpec, KnownNote
from apps.learning.speech import asks_to_forget

from . import lexicon, things
from .clauses import Clause
from .framing import Sentence, Turn
from .lexicon import pattern
from .meaning import Meaning
from .orders import order_in
from .spelling import spell_out
from .statements import read_statement
from .vocabulary import CHANGED, FAMILY, PETS

_REQUEST = pattern(r"""
    \b(?:forget(?:ting)?|unlearn|unremember|delete|erase|remove|wipe|drop|clear|scrub|purge|strike
    |get rid of|take(?= .*\b(?:out of|off|from) )|stop (?:remembering|storing)|off the record.*
    |(?:not|no need to) (?:want you (?:to )?)?
    (?:remember(?:ing)?|stor(?:e|ing)|save|record|keep|know|retain|memori[sz]e|hold on ?to)
    |(?:pretend|act like|act as if)(?= I (?:never|did not|had not) ))\b ?(.*)""")
_TELLS = r"(?:said|say|told you|tell you|mention(?:ed)?|shared|asked)"
# What stands around the thing to be forgotten. The first group makes it a whole topic.
_AROUND = pattern(rf"""
    ^(?:(?:.*\b(?:{_TELLS}|know|remember|have|\w+thing|all|stuff|bit|part|notes?|memor\w+|info\w*)
    (?: \w+)? (about|regarding|on|of|to do with) )
    |(?:that )?I (?:ever |never |just |did not |had not )?{_TELLS}(?: that)? |that |about )
    | (?:from|out of|off) (?:(?:your|the|my) \w+|memory)$""")
_POINTS_AHEAD = pattern(r"\bthis\b|(?<!that )(?<!that is )(?<!was )\boff the record\b")
_EARLIER = pattern(r"\b(?:old|previous|former) ")
_WRAPPING = """
    tell say mention know remember memory note fact thing stuff bit part detail info information
    file system record store save earlier ago forget share regard whole profile yesterday last
    week anymore message question ask happen anywhere"""
_REGRET = "sorry oops oh mistake wrong mean think second thought chat window private want like"
# Words that people use for a slot when they do not name its value.
_SLOT_WORDS = {
    "home": "live location address city town hometown base whereabouts",
    "employer": "work employer company workplace job",
    "occupation": "job occupation profession career role",
    "name": "name",
    "age": "age old",
    "partner": "partner spouse",
    "pay": "salary pay income earn wage",
    "pet": "pet animal",
    "diet": "diet dietary",
    "allergy": "allergy",
    "language": "language",
}
_SIMILAR_ENOUGH = 0.5


@dataclass(frozen=True)
class Target:
    about: str  # empty for a bare "forget that", which means what was said last
    is_personal: bool  # plainly about memory, and not "forget the intro"
    is_topic: bool = False  # all that was said about it


def is_request(sentence: Sentence) -> bool:
    stated = (clause.text for clause in sentence.clauses if not clause.is_question)
    return any(map(asks_to_forget, [sentence.text, *stated]))


def without_request(sentence: Sentence) -> Sentence | None:
    """What is left to learn: the news in "forget that, I live in Leeds now"."""
    if not is_request(sentence):
        return sentence
    news = [it for it in _after_request(sentence.clauses) if CHANGED.search(it.quote)]
    return Sentence(news[0].quote, (news[0],)) if news else None


def target_of(sentence: Sentence) -> Target:
    for place, clause in enumerate(sentence.clauses):
        if request := _REQUEST.search(clause.text):
            later = sentence.clauses[place + 1 :]
            joined = takewhile(lambda it: it.lead_in.split() == ["and"] and _is_own(it), later)
            named = " and ".join([request[1], *(it.text for it in joined)])
            about, around = _AROUND.sub("", named), _AROUND.match(named)
            is_personal = pattern(
                r"\b(?:I|my|me|we|our|memory|records|you know|(?:every|any)thing)\b"
            ).search(named)
            is_topic = bool(around and around[1] and is_personal) and not _slots(_topic(about))
            return Target(about if _topic(about) else "", bool(is_personal), is_topic)
    text = spell_out(sentence.text)[0]  # another language: all but the verb
    return Target(text.partition(" ")[2] or text, is_personal=True)


def is_about_itself(turn: Turn) -> bool:
    """Whether a bare request means its own message, as in "I was fired. Do not save that."."""
    for place, clause in enumerate(turn.clauses):
        if _REQUEST.search(clause.text):
            ahead = turn.clauses[place + 1 :] if _POINTS_AHEAD.search(clause.text) else []
            return any(map(_tells_something, [*turn.clauses[:place], *ahead]))
    return False


def moves_on(turn: Turn) -> bool:
    """Whether "forget that" only turns to another task, as "never mind" does."""
    return any(it.is_question or order_in(it.text) for it in _after_request(turn.clauses))


def asks_what_is_known(message: str) -> bool:
    asking = pattern(r"(?:what|wh(?:ere|o|ich|en)|do you|how old)\b.{0,60}\b(?:I|me|my)\b")
    return bool(asking.match(message)) and not pattern(r"\b(?:should|can|could)\b").search(message)


def notes_told(reply: str, notes: Sequence[KnownNote]) -> list[KnownNote]:
    """The one note that the assistant has just said back, if there is just one."""
    said = lexicon.stems(reply)
    told = [it for it in notes if frozenset() < lexicon.stems(it.value or it.text) <= said]
    return told if len(told) == 1 else []


def _after_request(clauses: Sequence[Clause]) -> list[Clause]:
    after = dropwhile(lambda it: not _REQUEST.search(it.text), clauses)
    return [it for it in after if not _REQUEST.search(it.text)]


def _is_own(clause: Clause) -> bool:
    return bool(pattern(r"(?:I|we|my|our) ").match(clause.text))


def _tells_something(clause: Clause) -> bool:
    if pattern(r"(?:that|it|this)\b|.*\b(?:that|it|this)$").match(clause.text):
        return False
    return len(_topic(clause.text) - lexicon.stems(_REGRET)) >= 2 - _is_own(clause)


def _topic(about: str) -> frozenset[str]:
    return lexicon.stems(about) - lexicon.stems(_WRAPPING)


def _slots(topic: frozenset[str]) -> set[str]:
    return {slot for slot, words in _SLOT_WORDS.items() if topic and topic <= lexicon.stems(words)}


def _is_slot_named(slot: str, about: str) -> bool:
    """Such as "my email address" for the slot "email", whatever one more word may be."""
    return (
        bool(slot)
        and bool(pattern(r"(?:my|our) (.+?)(?: \w+)?$").match(about))
        and about.lower().split(" ", 1)[1].startswith(slot)
        and len(about.split()) <= len(slot.split()) + 2
        and "'" not in about
    )


def notes_meant(target: Target, notes: Sequence[KnownNote], meaning: Meaning) -> list[KnownNote]:
    if _EARLIER.search(target.about):
        same = replace(target, about=_EARLIER.sub("", target.about))
        if any(note.slot in _slots(_topic(same.about)) for note in notes):
            return sorted(notes_meant(same, notes, meaning), key=lambda note: note.said_at)[:-1]
    topic = _topic(target.about)
    slots = _slots(topic)
    if slots == {"name"}:  # and not their dog's
        return [note for note in notes if note.slot in {"name", "form of address"}]
    described = {note.id: lexicon.stems(f"{note.text} {note.slot}") for note in notes}
    if by_slot := [note for note in notes if note.slot in slots]:
        return by_slot
    if whole := [note for note in notes if topic <= described[note.id]]:
        return whole
    if not target.is_personal:
        return []
    if by_name := [note for note in notes if _is_slot_named(note.slot, target.about)]:
        return by_name
    stated = read_statement(target.about, meaning)
    particular = {it for found in stated for it in lexicon.stems(found.value)}
    particular |= {lexicon.stem(it) for it in lexicon.words(target.about) if lexicon.is_name(it)}
    particular |= topic & (FAMILY | PETS)
    if particular:
        return [
            note for note in notes if len(particular & described[note.id]) * 2 >= len(particular)
        ]
    scores = meaning.similarities(target.about, [note.text for note in notes])
    ranked = [
        (score + len(topic & described[note.id]) / len(topic) / 2, index)
        for index, (note, score) in enumerate(zip(notes, scores, strict=True))
    ]
    best, index = max(ranked, default=(0.0, 0))
    sort = things.sort_of(target.about)
    by_sort = [note for note in notes if sort and note.slot == sort]
    return by_sort or ([notes[index]] if best >= _SIMILAR_ENOUGH else [])


def fields_meant(target: Target, fields: Sequence[FieldSpec]) -> tuple[str, ...]:
    topic = _topic(target.about)
    related = {stem for slot in _slots(topic) for stem in lexicon.stems(_SLOT_WORDS[slot])}
    meant = []
    for field in fields:
        name = lexicon.stems(field.name.replace("_", " "))
        value = lexicon.stems(field.current) if isinstance(field.current, str) else frozenset()
        is_named = topic and name and (topic == name or name <= related)
        if (
            field.current is not None
            and target.is_personal
            and (is_named or (value and value <= topic))
        ):
            meant.append(field.name)
    return tuple(meant)
