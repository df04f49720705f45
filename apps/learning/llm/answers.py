"""Turn a model's answer into proposals. A bad item is dropped with a reason; the rest go on."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args
from uuid import UUID

from apps.language.terms import terms

from ..dating import dated
from ..proposals import Forget, NoteKind, Outdate, Passed, Proposal, SaveNote, SetField, Utterance
from ..speech import asks_to_forget
from .excerpts import Excerpt
from .fidelity import main_script
from .field_values import typed_value
from .shapes import Json, items_in, text_in, texts_in

_MOST_ITEMS = 50
_LONGEST_NOTE = 1000
_LONGEST_QUOTE = 4000
_LONGEST_LABEL = 100
_ALIKE = {"'": "['’‘]", "’": "['’‘]", '"': '["“”]', "“": '["“”]', "”": '["“”]', " ": r"\s{1,7}"}


class _Dropped(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason


@dataclass(frozen=True)
class _Item:
    """One entry of an answer whose quote was found."""

    excerpt: Excerpt
    values: Json
    source: Utterance
    quote: str

    def known_ids(self) -> tuple[UUID, ...]:
        notes, aliases = self.excerpt.notes, texts_in(self.values.get("known"), _LONGEST_LABEL)
        return tuple(notes[alias].id for alias in aliases if alias in notes)

    def label(self, name: str) -> str:
        return text_in(self.values.get(name), _LONGEST_LABEL)


def read_answer(answer: Json, excerpt: Excerpt) -> tuple[list[Proposal], list[Passed]]:
    proposals: list[Proposal] = []
    passed: list[Passed] = []
    for section, build in _BUILDERS.items():
        entries = items_in(answer.get(section))
        if len(entries) > _MOST_ITEMS:
            passed.append(Passed(None, "too_many"))
        for entry in entries[:_MOST_ITEMS]:
            source_id = None
            try:
                item = _located(entry, excerpt)
                source_id = item.source.id
                if (proposal := build(item)) not in proposals:
                    proposals.append(proposal)
            except _Dropped as dropped:
                passed.append(Passed(source_id, dropped.reason))
    return proposals, passed


def _located(entry: object, excerpt: Excerpt) -> _Item:
    """Find the words quoted, forgiving case, spacing, quote marks and a wrong line id."""
    if not isinstance(entry, dict):
        raise _Dropped("malformed")
    quote = text_in(entry.get("quote"), _LONGEST_QUOTE).strip('"“”.… ')
    if not terms(quote):
        raise _Dropped("no_quote")
    pattern = re.compile("".join(_ALIKE.get(c) or re.escape(c) for c in quote), re.I)
    named_first = sorted(excerpt.lines.items(), key=lambda pair: pair[0] != entry.get("source"))
    for _, line in named_first:
        found = pattern.search(line.text) if line.quotable else None
        if found and found[0] in line.utterance.text:
            return _Item(excerpt, entry, line.utterance, found[0])
    raise _Dropped("no_quote")


def _note(item: _Item) -> SaveNote:
    text = text_in(item.values.get("text"), _LONGEST_NOTE)
    kinds: tuple[NoteKind, ...] = get_args(NoteKind)
    kind = next((k for k in kinds if k == (item.values.get("kind") or "fact")), None)
    if not text or not kind:
        raise _Dropped("malformed")
    if item.source.role == "assistant" and kind != "recovery":
        raise _Dropped("assistant_claim")
    if main_script(text) not in {main_script(item.quote), main_script(item.source.text)}:
        raise _Dropped("language_changed")
    known, relation = item.known_ids(), item.label("relation")
    entities = texts_in(item.values.get("entities"), _LONGEST_LABEL)
    return SaveNote(
        source_id=item.source.id,
        quote=item.quote,
        text=dated(text, kind, item.source.at),
        kind=kind,
        entities=tuple(name for name in entities if name.casefold() in text.casefold()),
        slot=item.label("slot").lower(),
        value=item.label("value"),
        exclusive=item.values.get("exclusive") is True and bool(item.label("slot")),
        repeats=known[0] if known and relation == "repeats" else None,
        replaces=known if relation == "replaces" else (),
        conflicts_with=known if relation == "conflicts" else (),
        useful_to_all=item.values.get("useful_to_all") is True,
    )


def _field(item: _Item) -> SetField:
    spec = next((f for f in item.excerpt.reading.fields if f.name == item.label("name")), None)
    if not spec:
        raise _Dropped("unknown_field")
    given = items_in(item.values.get("values")) or [item.values.get("value")]
    value = typed_value(spec, given, item.quote, item.source)
    if value is None:
        raise _Dropped("invalid_value")
    return SetField(item.source.id, item.quote, spec.name, value)


def _ended(item: _Item) -> Outdate:
    if item.source.role == "assistant" or not item.known_ids():
        raise _Dropped("unknown_note")
    return Outdate(item.source.id, item.quote, item.known_ids())


def _forget(item: _Item) -> Forget:
    # Erasing cannot be undone, so the model's word that it was asked for is not enough.
    if item.source.role == "assistant" or not asks_to_forget(item.source.text):
        raise _Dropped("not_asked")
    names = texts_in(item.values.get("fields"), _LONGEST_LABEL)
    fields = tuple(f.name for f in item.excerpt.reading.fields if f.name in names)
    about = item.label("about")
    about = about if set(terms(about)) <= set(terms(item.source.text)) else ""
    note_ids = item.known_ids()
    if len(note_ids) > 1:  # a weak model lists every note it was shown
        said = set(terms(" ".join(line.shown for line in item.excerpt.lines.values())))
        related = {n.id for n in item.excerpt.notes.values() if said & set(terms(n.text))}
        note_ids = tuple(note_id for note_id in note_ids if note_id in related)
    if not (note_ids or fields or about):
        raise _Dropped("unknown_note")
    return Forget(item.source.id, item.quote, note_ids, fields, about)


_BUILDERS: dict[str, Callable[[_Item], Proposal]] = {
    "notes": _note,
    "fields": _field,
    "ended": _ended,
    "forget": _forget,
}
