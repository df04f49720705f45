"""Which notes and fields a request to forget is about. Erasing is final, so doubt means none."""

from collections.abc import Sequence
from dataclasses import dataclass

from apps.learning.proposals import FieldSpec, KnownNote
from apps.learning.speech import asks_to_forget

from . import lexicon, things
from .framing import Sentence
from .lexicon import pattern
from .meaning import Meaning
from .spelling import spell_out
from .statements import read_statement
from .vocabulary import FAMILY, PETS

_REQUEST = pattern(
    r"\b(?:forget|unlearn|delete|erase|remove|wipe|drop|clear|scrub|stop (?:remembering|storing)"
    r"|do not (?:want you to )?(?:remember|store|save|record|keep|know))\b ?(.*)"
)
_WRAPPING = """
    tell say mention know remember memory note fact thing stuff bit part detail info information
    file system record store save earlier ago forget share regard whole profile yesterday last
    week anymore"""
# Words that people use for a slot when they do not name its value.
_SLOT_WORDS = {
    "home": "live location address city town hometown base whereabouts",
    "employer": "work employer company workplace job",
    "occupation": "job occupation profession career role",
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


def is_request(sentence: Sentence) -> bool:
    stated = (clause.text for clause in sentence.clauses if not clause.is_question)
    return any(map(asks_to_forget, [sentence.text, *stated]))


def target_of(sentence: Sentence) -> Target:
    for clause in sentence.clauses:
        if request := _REQUEST.search(clause.text):
            about = pattern(r"^(?:that|about) | from (?:your|the|my) \w+$").sub("", request[1])
            personal = pattern(r"\b(?:I|my|me|we|our|memory|you know|(?:every|any)thing)\b").search(
                request[1]
            )
            return Target(about if _topic(about) else "", bool(personal))
    text = spell_out(sentence.text)[0]  # another language: all but the verb
    return Target(text.partition(" ")[2] or text, is_personal=True)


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
    topic = _topic(target.about)
    slots = _slots(topic)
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
