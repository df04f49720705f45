"""Learns into carried memory, with the readers and the deciding function of stored memory."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from uuid import UUID

from apps.core.errors import Problem
from apps.core.locks import release_connection
from apps.integrations.widget.blob import Carried, Value
from apps.jobs.services import JobFailed
from apps.language import reader
from apps.language.reader import Reading, Request
from apps.language.sentences import sentence_spans
from apps.learning import forgetting
from apps.learning.builtin import BuiltinReader
from apps.learning.readers import reader_for
from apps.learning.transcripts import KnownNote, Transcript, Turn, Utterance
from apps.memories import deciding, effects, statements
from apps.memories.services import fields
from apps.memories.statements import ACTIVE, Action, Known
from apps.privacy.redaction import Statement
from apps.schemas.fields import items, readable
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
    """Nothing is kept to try again with, so without the built-in model it learns nothing."""

    def __init__(self, agent: Agent, memory: Carried) -> None:
        self._agent, self._memory, self._schema = agent, memory, schema_of(agent)
        self._builtin = BuiltinReader()
        self.forgotten = Forgotten()

    def forget_as_asked(self, said: Utterance, unread: Sequence[Utterance]) -> bool:
        """It needs no language model, and holds while memory is off."""
        if not said.by_owner:
            return False
        *_, turn = self._transcript([*unread, said]).turns()
        with suppress(reader.Unavailable):
            if request := (reading := self._builtin.read(turn)).request:
                self._forget(turn, reading, request)
                self._memory.recent = []
                return True
        return False

    def learn(self, new: Sequence[Utterance]) -> None:
        may_learn = self._agent.remembers and self._agent.auto_extract
        if not (may_learn and any(said.by_owner for said in new)):
            return
        transcript = self._transcript(new)
        chosen = reader_for(self._agent.workspace, self._builtin)
        release_connection()
        with suppress(reader.Unavailable):
            try:
                findings = chosen.after_turn(transcript)
            except JobFailed:
                findings = self._builtin.after_turn(transcript)
            if findings.statements:
                self._save(findings.statements)

    def _transcript(self, new: Sequence[Utterance]) -> Transcript:
        return Transcript(
            (*(replace(said, is_new=False) for said in self._memory.recent), *new),
            fields=tuple(fields.for_reader(self._schema.by_name.values())),
            sensitive_allowed=self._agent.sensitive_topics,
            notes=tuple(self._memory.notes),
            focus=self._agent.focus_instructions,
        )

    def _save(self, found: Sequence[statements.Statement]) -> None:
        """There is no history here: a note that is replaced goes, and its values with it."""
        known = list(map(_known, self._memory.notes))
        said = [
            replace(it, sense=it.sense or reader.sense(it.text)) if it.text else it for it in found
        ]
        changes = deciding.decide(said, known)
        notes = effects.after(known, changes)
        held = [note for note in notes if note.status == ACTIVE]
        self._memory.notes = list(map(_carried, held))
        for change in changes:
            if change.action is Action.FILL and change.said:
                self._set(change.said)
        for note in (note for note in notes if note.status != ACTIVE):
            self._drop_values(note)

    def _set(self, said: statements.Statement) -> None:
        for name, given in said.values.items():
            with suppress(Problem):
                spec, held = self._schema.field(name), self._memory.values.get(name)
                value = checked(spec, given)
                if value is not None and held and spec.type == "list":
                    value = checked(spec, [*items(held.value), *value])
                if value is not None:
                    self._memory.values[name] = Value(value, said.said_at)

    def _drop_values(self, note: Known) -> None:
        for name, held in list(self._memory.values.items()):
            left = [item for item in items(held.value) if not fields.says(note.text, item)]
            if isinstance(held.value, list) and left:
                self._memory.values[name] = replace(held, value=left)
            elif not left and held.said_at <= note.last_said_at:
                del self._memory.values[name]

    def _forget(self, turn: Turn, reading: Reading, request: Request) -> None:
        memory = self._memory
        if request.scope in ("all", "thread") and not request.keep:
            memory.notes, memory.values, self.forgotten.everything = [], {}, True
        elif request.scope != "last":
            self._forget_meant(request)
        else:
            for last in forgetting.last_meant(turn, reading, request):
                self.forgotten.statements.append(Statement(last.text))
                names = [name for name, held in memory.values.items() if held.said_at == last.at]
                names = [it for it in names if fields.says(last.text, memory.values[it].value)]
                self._drop([note.id for note in memory.notes if last.id in note.source_ids], names)

    def _forget_meant(self, request: Request) -> None:
        notes, values, specs = self._memory.notes, self._memory.values, self._schema.by_name
        own = [said.text for said in self._memory.recent if said.by_owner]
        sentences = [text[start:end] for text in own for start, end in sentence_spans(text)]
        texts = [
            *(note.text for note in notes),
            *(forgetting.described(specs.get(name), name, it.value) for name, it in values.items()),
            *sentences,
        ]
        verdicts = iter(reader.meant(request, [reader.sense(text) for text in texts]))
        note_ids = [note.id for note in notes if next(verdicts)]
        names = [name for name in values if next(verdicts)]
        self.forgotten.statements += [Statement(it) for _ in sentences for it in next(verdicts)]
        self._drop(note_ids, names)

    def _drop(self, note_ids: Collection[UUID], names: Collection[str]) -> None:
        """A note takes along the field that says the same, and a field its note."""
        memory, gone_notes, gone_names = self._memory, set(note_ids), set(names)
        notes = {it.id: Statement(it.text, it.value, it.entities) for it in memory.notes}
        values = [
            (name, Statement(f"{name}: {readable(item)}", readable(item)))
            for name, held in memory.values.items()
            for item in items(held.value)
        ]
        for name, value in values:
            alike = {id_ for id_, note in notes.items() if value.is_field_of(note)}
            if name in names or not alike.isdisjoint(note_ids):
                gone_notes |= alike
                gone_names.add(name)
        self.forgotten.statements += [notes[id_] for id_ in gone_notes]
        self.forgotten.statements += [value for name, value in values if name in gone_names]
        memory.notes = [note for note in memory.notes if note.id not in gone_notes]
        memory.values = {name: it for name, it in memory.values.items() if name not in gone_names}


def _known(note: KnownNote) -> Known:
    times = (note.said_at,) * 3
    sources = frozenset(note.source_ids)
    return Known(
        note.id, note.text, reader.sense(note.text), *times, kind=note.kind, source_ids=sources
    )


def _carried(note: Known) -> KnownNote:
    sources = tuple(sorted(note.source_ids)[-MOST_SOURCES:])
    return KnownNote(note.id, note.text, note.kind, note.last_said_at, source_ids=sources)
