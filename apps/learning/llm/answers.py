"""Turn a model's answer into statements. A bad item is dropped with a reason; the rest go on."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from apps.language import reader
from apps.language.quoting import own_words
from apps.language.reader import sensitive_topic
from apps.language.terms import terms
from apps.learning.stating import Rejected, statement
from apps.learning.transcripts import Forgetting, Passed, Utterance
from apps.memories.statements import Statement

from .excerpts import Excerpt
from .field_values import typed_value
from .prompts import DEED, KINDS, SCOPES
from .shapes import Json, items_in, text_in, texts_in
from .sifting import deeds_in, may_ask_to_forget
from .support import Grounds, wording_for

_MOST_ITEMS = 50
_LONGEST_NOTE = 1000
_LONGEST_QUOTE = 4000
_LONGEST_LABEL = 100
_LEAD_IN, _LONG_LEAD_IN = 4, 12  # utterances before a quote that its note may draw on
_CLAUSE = re.compile(r"[,;.!?，。；\n]\s*|\s(?:and|but|so|because)\s")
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
        requested, quote = _was_requested(self.quote, self.source), self.quote
        if not (requested or self.excerpt.transcript.sensitive_allowed):
            quote = _quote_to_keep(meaning, quote)
        source = "requested" if requested else "extracted"
        return statement(self.source, quote, text, source=source, **more)

    def grounds(self, *, far: bool = False) -> Grounds:
        """A fix may draw on the whole problem, and on all the advice that was given."""
        said, transcript = self.source, self.excerpt.transcript
        before = transcript.utterances[: transcript.utterances.index(said)]
        before = before[-(_LONG_LEAD_IN if far else _LEAD_IN) :]
        replies = [it.text for it in before if it.role == "assistant" and it.text.strip()]
        background = [own_words(it.text)[:_LONGEST_QUOTE] for it in before if it.by_owner]
        background += [note.text for note in transcript.notes if note.id in self.known_ids()]
        background += replies if far or said.role == "feedback" else []
        own = said.text if said.role == "assistant" else own_words(said.text)
        asked = replies[-1] if replies and before[-1].role == "assistant" else ""
        return Grounds(self.quote, own, said.at, asked, "\n".join(background))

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
    if not text or kind not in (*KINDS, DEED):
        raise Rejected("malformed")
    if item.source.role == "assistant" and kind != "recovery":
        return _deed(item)
    kind, relation = kind if kind in KINDS else "fact", item.label("relation")
    if not (item.excerpt.transcript.sensitive_allowed or _was_requested(item.quote, item.source)):
        item = replace(item, quote=_quote_to_keep(text, item.quote))
    worded = wording_for(text, item.grounds(far=kind == "recovery"))
    if worded != text and relation == "repeats":
        relation = "new"  # a false repeat would lose these words
    known, entities = item.known_ids(), texts_in(item.values.get("entities"), _LONGEST_LABEL)
    details = {
        "kind": kind,
        "entities": [name for name in entities if name.casefold() in worded.casefold()],
        "scope": "project" if item.values.get("useful_to_all") is True else "user",
    }
    return item.stated(
        worded,
        worded,
        is_dated=kind not in ("preference", "definition"),
        details=details,
        repeats=known[0] if known and relation == "repeats" else None,
        replaces=known if relation == "replaces" else (),
        conflicts_with=known if relation == "conflicts" else (),
    )


def _deed(item: _Item) -> Statement:
    """It is kept in the assistant's own sentence, and replaces nothing that the user said."""
    sentence = item.grounds().around()
    if sentence not in deeds_in(item.source, item.excerpt.transcript):
        raise Rejected("assistant_claim")
    text = f"The assistant said: “{sentence}”"
    said = item.stated(text, text, details={"kind": "fact"})
    return replace(said, source="assistant", valid_from=None)


def requests_in(answer: Json, excerpt: Excerpt) -> Iterator[Forgetting]:
    """The requests to forget whose words stand in the user's message."""
    for entry in items_in(answer.get("forget"))[:_MOST_ITEMS]:
        with suppress(Rejected):
            item = _located(entry, excerpt)
            scope = item.label("scope") if item.label("scope") in SCOPES else "facts"
            if not (item.source.by_owner and may_ask_to_forget(item.grounds().around(), scope)):
                continue
            meant = [*items_in(entry.get("known")), *items_in(entry.get("fields"))]
            lines = [line.utterance for alias, line in excerpt.lines.items() if alias in meant]
            yield Forgetting(
                item.source.id,
                item.quote,
                scope,
                item.known_ids(),
                tuple(it.name for it in excerpt.transcript.fields if it.name in meant),
                tuple(it.id for it in lines if it.by_owner and it.id != item.source.id),
            )


def _field(item: _Item) -> Statement:
    spec = next((f for f in item.excerpt.transcript.fields if f.name == item.label("name")), None)
    if not spec:
        raise Rejected("unknown_field")
    given = items_in(item.values.get("values")) or [item.values.get("value")]
    value = typed_value(spec, given, item.grounds()) if item.source.by_owner else None
    if value is None:
        raise Rejected("invalid_value")
    return item.stated("", f"{spec.name.replace('_', ' ')}: {value}", values={spec.name: value})


def _was_requested(quote: str, source: Utterance) -> bool:
    """Whether the user asked to have these words remembered. Refuses a request to forget."""
    if source.role == "assistant":
        return False
    reading = reader.read(source.text)
    if reading.request and quote in reading.request.quote:
        raise Rejected("asked_to_forget")
    return any(it.requested and (quote in it.quote or it.quote in quote) for it in reading.clauses)


def _quote_to_keep(text: str, quote: str) -> str:
    """Refuses a sensitive fact. A quote that only strays into one is cut to its clause."""
    if not (sensitive_topic(text) or sensitive_topic(quote)):
        return quote
    wanted = set(terms(text))
    clause = max(_CLAUSE.split(quote), key=lambda it: len(wanted.intersection(terms(it))))
    if sensitive_topic(text) or sensitive_topic(clause) or wanted.isdisjoint(terms(clause)):
        raise Rejected("sensitive")
    return clause.strip()


_BUILDERS: dict[str, Callable[[_Item], Statement]] = {
    "notes": _note,
    "fields": _field,
}
