"""Turn a model's answer into statements. A bad item is dropped with a reason; the rest go on."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from apps.language.terms import terms
from apps.learning.stating import Rejected, statement
from apps.learning.transcripts import Passed, Utterance
from apps.memories.statements import Statement

from . import checks
from .excerpts import Excerpt
from .fidelity import main_script
from .field_values import typed_value
from .prompts import KINDS
from .shapes import Json, items_in, text_in, texts_in

_MOST_ITEMS = 50
_LONGEST_NOTE = 1000
_LONGEST_QUOTE = 4000
_LONGEST_LABEL = 100
_ALIKE = {"'": "['’‘]", "’": "['’‘]", '"': '["“”]', "“": '["“”]', "”": '["“”]', " ": r"\s{1,7}"}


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

    def stated(self, text: str, meaning: str, **more: Any) -> Statement:
        """``meaning`` is what would be stored, in words."""
        requested, quote = checks.was_requested(self.quote, self.source), self.quote
        if not (requested or self.excerpt.transcript.sensitive_allowed):
            quote = checks.quote_to_keep(meaning, quote)
        source = "requested" if requested else "extracted"
        return statement(self.source, quote, text, source=source, **more)

    def label(self, name: str) -> str:
        return text_in(self.values.get(name), _LONGEST_LABEL)


def read_answer(answer: Json, excerpt: Excerpt) -> tuple[list[Statement], list[Passed]]:
    found: list[Statement] = []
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
                _add(found, build(item))
            except Rejected as rejected:
                passed.append(Passed(source_id, rejected.reason))
    places = [line.utterance.id for line in excerpt.lines.values()]
    return sorted(found, key=lambda it: places.index(it.source_id or it.id)), passed


def _add(found: list[Statement], new: Statement) -> None:
    """A value joins the note that has the same words, and so shares its fate."""
    for place, said in enumerate(found):
        overlaps = said.quote in new.quote or new.quote in said.quote
        if said.source_id == new.source_id and overlaps and new.text in ("", said.text):
            found[place] = replace(said, values={**said.values, **new.values})
            return
    found.append(new)


def _located(entry: object, excerpt: Excerpt) -> _Item:
    """Find the words quoted, forgiving case, spacing, quote marks and a wrong line id."""
    if not isinstance(entry, dict):
        raise Rejected("malformed")
    quote = text_in(entry.get("quote"), _LONGEST_QUOTE).strip('"“”.… ')
    if not terms(quote):
        raise Rejected("no_quote")
    pattern = re.compile("".join(_ALIKE.get(c) or re.escape(c) for c in quote), re.I)
    named_first = sorted(excerpt.lines.items(), key=lambda pair: pair[0] != entry.get("source"))
    for _, line in named_first:
        found = pattern.search(line.text) if line.quotable else None
        if found and found[0] in line.utterance.text:
            return _Item(excerpt, entry, line.utterance, found[0])
    raise Rejected("no_quote")


def _note(item: _Item) -> Statement:
    text, kind = text_in(item.values.get("text"), _LONGEST_NOTE), item.values.get("kind") or "fact"
    if not text or kind not in KINDS:
        raise Rejected("malformed")
    if item.source.role == "assistant" and kind != "recovery":
        raise Rejected("assistant_claim")
    if main_script(text) not in {main_script(item.quote), main_script(item.source.text)}:
        raise Rejected("language_changed")
    known, relation = item.known_ids(), item.label("relation")
    entities = texts_in(item.values.get("entities"), _LONGEST_LABEL)
    details = {
        "kind": kind,
        "entities": [name for name in entities if name.casefold() in text.casefold()],
        "scope": "project" if item.values.get("useful_to_all") is True else "user",
    }
    said = item.stated(
        text,
        text,
        is_dated=kind not in ("preference", "definition"),
        details=details,
        repeats=known[0] if known and relation == "repeats" else None,
        replaces=known if relation == "replaces" else (),
        conflicts_with=known if relation == "conflicts" else (),
    )
    named = {said.repeats, *said.replaces, *said.conflicts_with}
    transcript = item.excerpt.transcript
    texts = [note.text for note in transcript.notes if note.id in named]
    checks.check_support(text, item.quote, kind, item.source, transcript, texts)
    return said


def _field(item: _Item) -> Statement:
    spec = next((f for f in item.excerpt.transcript.fields if f.name == item.label("name")), None)
    if not spec:
        raise Rejected("unknown_field")
    given = items_in(item.values.get("values")) or [item.values.get("value")]
    value = typed_value(spec, given, item.quote, item.source)
    if value is None:
        raise Rejected("invalid_value")
    return item.stated("", f"{spec.name.replace('_', ' ')}: {value}", values={spec.name: value})


def _ended(item: _Item) -> Statement:
    """The words that end a fact are a note of their own, which takes the old one's place."""
    if item.source.role == "assistant" or not item.known_ids():
        raise Rejected("unknown_note")
    return item.stated(item.quote, item.quote, replaces=item.known_ids())


_BUILDERS: dict[str, Callable[[_Item], Statement]] = {
    "notes": _note,
    "fields": _field,
    "ended": _ended,
}
