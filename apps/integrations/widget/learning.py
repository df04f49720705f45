"""Learns into carried memory, with the extractors and checks that stored memory has."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast
from uuid import UUID

from apps import llm
from apps.core.errors import Problem
from apps.core.ids import uuid7
from apps.core.limits import repaired
from apps.core.locks import release_connection
from apps.integrations.widget.blob import Carried, Value
from apps.learning import speech
from apps.learning.checks import Checks, Rejected
from apps.learning.llm import ModelExtractor
from apps.learning.pipeline import extractors
from apps.learning.pipeline.applying import label
from apps.learning.proposals import (
    FieldSpec,
    Forget,
    ForgetEverything,
    KnownNote,
    Outdate,
    Proposal,
    Reading,
    SaveNote,
    SetField,
    Utterance,
)
from apps.learning.services import usage
from apps.memories import wording
from apps.privacy.redaction import Statement
from apps.privacy.services.profiles import items
from apps.schemas.fields import readable
from apps.schemas.selectors import schema_of
from apps.schemas.services.values import checked
from apps.workspaces.models import Agent

MOST_SOURCES = 3


@dataclass
class Forgotten:
    """What a visitor asked to have forgotten, so that it can be cut from their transcript too."""

    statements: list[Statement] = field(default_factory=list)
    everything: bool = False

    def __bool__(self) -> bool:
        return self.everything or bool(self.statements)


class Learner:
    def __init__(self, agent: Agent, memory: Carried) -> None:
        self._agent, self._memory, self._schema = agent, memory, schema_of(agent)
        self.forgotten = Forgotten()

    def forget_as_asked(self, said: Utterance) -> bool:
        """It needs no model, and holds while memory is off."""
        if not (said.by_owner and speech.asks_to_forget(said.text)):
            return False
        asked = [
            proposal
            for proposal in self._by_rules([said])
            if isinstance(proposal, Forget | ForgetEverything)
        ]
        for proposal in asked:
            if isinstance(proposal, Forget):
                self._forget(proposal)
            elif speech.asks_to_forget_everything(said.text):
                self._memory.notes, self._memory.values = [], {}
                self.forgotten.everything = True
        if asked:
            self._memory.recent = []
        return bool(asked)

    def learn(self, new: Sequence[Utterance]) -> None:
        if not (self._agent.remembers and self._agent.auto_extract):
            return
        if not any(said.by_owner for said in new):
            return
        by_model = self._by_model(new)
        window = [*self._memory.recent, *new]
        checks = Checks(window, sensitive_allowed=self._agent.sensitive_topics)
        proposals = self._by_rules(new) if by_model is None else by_model
        for proposal in sorted(proposals, key=lambda it: checks.place(it.source_id)):
            with suppress(Rejected, Problem):
                self._apply(proposal, checks, by_model=by_model is not None)

    def _reading(self, new: Sequence[Utterance]) -> Reading:
        values = {name: held.value for name, held in self._memory.values.items()}
        fields = tuple(
            FieldSpec(name, cast(Any, it.type), it.description, tuple(it.choices), values.get(name))
            for name, it in self._schema.by_name.items()
        )
        said = (*self._memory.recent, *new)
        return Reading(said, tuple(self._memory.notes), fields, self._agent.focus_instructions)

    def _by_rules(self, new: Sequence[Utterance]) -> Sequence[Proposal]:
        findings = extractors.by_rules(self._agent, "after_turn", self._reading(new))
        return findings.extraction.proposals

    def _by_model(self, new: Sequence[Utterance]) -> Sequence[Proposal] | None:
        """None when the rules must do, since nothing is kept to try again with later."""
        workspace = self._agent.workspace
        if not llm.is_configured() or (budget := usage.tokens_left(workspace)) == 0:
            return None
        release_connection()
        try:
            extraction = ModelExtractor(budget).after_turn(self._reading(new))
        except llm.ModelError as error:
            usage.record_tokens(workspace, error.tokens_used)
            return None
        usage.record_tokens(workspace, extraction.tokens_used)
        return extraction.proposals

    def _apply(self, proposal: Proposal, checks: Checks, *, by_model: bool) -> None:
        source = checks.source(proposal.source_id, proposal.quote)
        if isinstance(proposal, SaveNote):
            text = repaired(proposal.text).strip()
            checks.quote_to_keep(text, proposal.quote, source)
            named = {proposal.repeats, *proposal.replaces, *proposal.conflicts_with}
            known = [note.text for note in self._memory.notes if note.id in named]
            checks.check_support(proposal, source, known, by_model=by_model)
            if text:
                self._save(proposal, text, source)
        elif isinstance(proposal, SetField):
            stated = f"{proposal.name.replace('_', ' ')}: {readable(proposal.value)}"
            checks.quote_to_keep(stated, proposal.quote, source)
            self._set(proposal, source)
        elif isinstance(proposal, Outdate):
            self._drop(proposal.note_ids)

    def _save(self, proposal: SaveNote, text: str, source: Utterance) -> None:
        """There is no history here: a note that is replaced goes."""
        slot, value = label(proposal.slot).casefold(), label(proposal.value).casefold()
        entities = tuple(filter(None, map(label, proposal.entities)))
        new = KnownNote(uuid7(), text, proposal.kind, source.at, slot, value, entities)
        replaced = set(proposal.replaces)
        for note in self._memory.notes:
            if note.id == proposal.repeats or wording.digest(note.text) == wording.digest(text):
                new = note
                replaced.add(note.id)
            elif proposal.exclusive and slot and note.slot == slot:
                replaced.add(note.id)
        self._drop(replaced)
        sources = (*new.source_ids, source.id)[-MOST_SOURCES:]
        self._memory.notes.append(replace(new, said_at=source.at, source_ids=sources))

    def _set(self, proposal: SetField, source: Utterance) -> None:
        spec, held = self._schema.field(proposal.name), self._memory.values.get(proposal.name)
        value = checked(spec, proposal.value)
        if value is not None and held and spec.type == "list":
            value = checked(spec, [*items(held.value), *value])
        if value is not None:
            self._memory.values[spec.name] = Value(value, source.at)

    def _drop(self, ids: Collection[UUID]) -> None:
        self._memory.notes = [note for note in self._memory.notes if note.id not in ids]

    def _forget(self, request: Forget) -> None:
        """A note takes along the field that says the same, and a field its note."""
        notes = {it.id: Statement(it.text, it.value, it.entities) for it in self._memory.notes}
        values = [
            (name, Statement(f"{name}: {readable(item)}", readable(item)))
            for name, held in self._memory.values.items()
            for item in items(held.value)
        ]
        note_ids, names = set(request.note_ids) & set(notes), set(request.field_names)
        for name, value in values:
            alike = {id_ for id_, note in notes.items() if value.is_field_of(note)}
            if name in request.field_names or alike & set(request.note_ids):
                note_ids |= alike
                names.add(name)
        gone = [*(notes[id_] for id_ in note_ids), *(it for name, it in values if name in names)]
        self.forgotten.statements += gone or [Statement(request.about)]
        self._drop(note_ids)
        self._memory.values = {k: v for k, v in self._memory.values.items() if k not in names}
