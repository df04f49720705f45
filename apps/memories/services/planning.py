"""Everything that a change needs from a model, worked out before any lock is taken."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import Q

from apps.core import statements as sql
from apps.core.limits import QUERY_BYTES
from apps.index import services as index
from apps.index.selectors import similar
from apps.language import reader
from apps.language.reader import Sense
from apps.memories import indexing, wording
from apps.memories.deciding import HAS_ONE, decide
from apps.memories.models import Note
from apps.memories.services import fields
from apps.memories.statements import Action, Change, Known, Statement
from apps.workspaces.models import Agent, Subject

MOST_COMPARED = 200  # of a person's notes; of more, the latest and those that bear on it
_MOST_ALIKE = 12
_MOST_SEARCHES = 50
_WORDED = (Action.ADD, Action.ADD_AS_HISTORY, Action.REWORD)

_STAMP = """
    SELECT count(*) FILTER (WHERE NOT merged) AS unmerged, count(*), sum(version) AS versions,
        sum(confirmations) AS confirmations, max(updated_at)
    FROM memories_note WHERE subject_id = %(subject)s
"""
_STAMP_COLUMNS = 5
# Each note with the words that it quotes, and the notes that a person chose to keep beside it.
_NOTES = f"""
    SELECT {sql.columns(Note, "n")}, ARRAY(
        SELECT coalesce(message_id, feedback_id) FROM memories_evidence
        WHERE note_id = n.id AND coalesce(message_id, feedback_id) IS NOT NULL
    ) AS source_ids, ARRAY(
        SELECT CASE WHEN first_id = n.id THEN second_id ELSE first_id END
        FROM memories_contradiction WHERE subject_id = n.subject_id
        AND resolution = 'keep_both' AND change_id IS NULL AND n.id IN (first_id, second_id)
    ) AS kept_beside
    FROM memories_note n
"""
_ALL_IF_FEW = f"""
    SELECT * FROM ({_STAMP}) stamp LEFT JOIN LATERAL (
        {_NOTES} WHERE subject_id = %(subject)s AND stamp.unmerged <= %(most)s OFFSET 0
    ) n ON true ORDER BY n.said_at, n.id
"""
_THESE = f"""
    {_NOTES} WHERE subject_id IS NOT DISTINCT FROM %(subject)s
    AND (id = ANY(%(ids)s::uuid[]) OR (merged AND superseded_by_id = ANY(%(ids)s::uuid[])))
    ORDER BY said_at, id
"""


@dataclass
class Plan:
    """Changes, with what they were decided on and what committing them will need."""

    statements: list[Statement]
    changes: list[Change] = field(default_factory=list)
    stamp: tuple[Any, ...] = ()
    ids: list[UUID] = field(default_factory=list)
    senses: dict[str, Sense] = field(default_factory=dict)  # of the known notes, by text
    newly_read: dict[UUID, Sense] = field(default_factory=dict)  # of notes that had none stored
    prepared: dict[str, index.Prepared] = field(default_factory=dict)  # by searchable text

    def without(self, ids: Collection[UUID]) -> "Plan":
        """For statements whose grounds have gone. The rest will be decided again."""
        left = [said for said in self.statements if said.id not in ids]
        return replace(self, statements=left, changes=[], stamp=()) if ids else self

    def changes_now(self, subject: Subject) -> list[Change]:
        """Call it under the subject's lock. It decides again if a note has changed meanwhile."""
        if not self.statements or stamp_of(subject) == self.stamp:
            return self.changes
        latest = subject.notes.order_by("-updated_at").values_list("id", flat=True)[:MOST_COMPARED]
        notes = known(subject, [*self.ids, *latest], self.senses.get)
        return decide(self.statements, _closest(notes, self.statements))


def plan(
    agent: Agent, subject: Subject | None, statements: Iterable[Statement], *, embed: bool = True
) -> Plan:
    """The subject is None for a person who is not known yet."""
    made = Plan([replace(it, sense=it.sense or sense_of(it.text)) for it in statements])
    if not made.statements:
        return made
    notes: list[Known] = []
    if subject:
        rows = sql.run(_ALL_IF_FEW, {"subject": subject.id, "most": MOST_COMPARED})
        made.stamp = rows[0][:_STAMP_COLUMNS]
        if made.stamp[0] <= MOST_COMPARED:
            notes = _known_from([it[_STAMP_COLUMNS:] for it in rows], None, made.newly_read)
        else:
            notes = known(subject, _bearing_on(subject, made.statements), None, made.newly_read)
        made.ids = [note.id for note in notes]
        wordings = (it for note in notes for it in (note, *note.parts))
        made.senses = {it.text: it.sense for it in wordings if it.sense}
    notes = _closest(notes, made.statements)
    made.changes = decide(made.statements, notes)
    if subject and (refilled := fields.carried_over(subject, made.changes)):
        made.statements = [refilled.get(it.id, it) for it in made.statements]
        made.changes = decide(made.statements, notes)
    drafts = [draft(it.said) for it in made.changes if it.said and it.action in _WORDED]
    made.prepared = prepared_for(agent, drafts) if embed else {}
    return made


def draft(said: Statement) -> Note:
    """The unsaved note that a statement would become."""
    note = Note(id=said.id, source=said.source, said_at=said.said_at, last_said_at=said.said_at)
    note.via = said.via
    for name, value in (columns_of(said.text, said.sense) | dict(said.details)).items():
        setattr(note, name, value)
    note.title = note.title or wording.title_for(said.text)
    return note


def merged(sources: Sequence[Note], text: str, *, duplicates: bool) -> Statement:
    """One note that stands for several."""
    kinds, counts = [it.kind for it in sources], [it.confirmations for it in sources]
    revisers = {it.revised_by_id for it in sources if it.revised_by_id} - {it.id for it in sources}
    details = {
        "kind": next((kind for kind in kinds if kind != Note.Kind.FACT), Note.Kind.FACT),
        "scope": max(note.scope for note in sources),  # "user", unless all are labelled "project"
        "entities": list(dict.fromkeys(it for note in sources for it in note.entities)),
        "catalog_objects": list(dict.fromkeys(it for n in sources for it in n.catalog_objects)),
        "metadata": {name: it for note in sources for name, it in note.metadata.items()},
        "confirmations": sum(counts) + len(counts) - 1 if duplicates else min(counts),
        "last_said_at": max(note.last_said_at for note in sources),
        "renewed_at": max(note.renewed_at for note in sources),
        "pinned": any(note.pinned for note in sources),
        "revised_by_id": max(revisers, default=None),
    }
    return Statement(
        text,
        max(note.said_at for note in sources),
        Note.Source.MERGED,
        sense_of(text),
        details,
        valid_from=min(note.valid_from for note in sources),
        via=sources[0].via,
        replaces=tuple(note.id for note in sources),
    )


def columns_of(text: str, sense: Sense | None) -> dict[str, Any]:
    """A note's text, and all that is derived from it."""
    return {
        "text": text,
        "title": wording.title_for(text),
        "text_digest": wording.digest(text),
        "sense": bytes(sense) if sense else b"",
        "slot": sense.topic if sense else "",
    }


def prepared_for(agent: Agent, notes: Iterable[Note]) -> dict[str, index.Prepared]:
    prepared = index.prepare(map(indexing.indexable, notes), embed=agent.semantic_search)
    return {each.item.text: each for each in prepared}


def sense_of(text: str, stored: bytes | None = None) -> Sense | None:
    """Without the model a note is still stored, and curation compares it later."""
    with suppress(reader.Unavailable):
        return reader.sense(text, stored) if text else None
    return None


def stamp_of(subject: Subject) -> tuple[Any, ...]:
    return sql.run(_STAMP, {"subject": subject.id})[0]


def _bearing_on(subject: Subject, statements: Sequence[Statement]) -> Iterable[UUID]:
    notes, ids = subject.notes.filter(merged=False).order_by("-id"), []
    for said in statements[:_MOST_SEARCHES]:
        text = said.text[:QUERY_BYTES]
        alike = similar(subject.id, indexing.KIND, text, limit=_MOST_ALIKE, embed=False)
        ids += [each.id for each in alike]
    for said in statements:
        ids += filter(None, [said.edits, said.repeats, *said.replaces, *said.conflicts_with])
    topics = {said.sense.topic for said in statements if said.sense}.intersection(HAS_ONE)
    keys = {said.details.get("key") for said in statements} - {None, ""}
    return notes.filter(
        Q(id__in=ids)
        | Q(id__in=notes.values("id")[: MOST_COMPARED // 2])
        | Q(id__in=notes.filter(slot__in=topics).values("id")[: MOST_COMPARED // 2])
        | Q(text_digest__in=[wording.digest(said.text) for said in statements])
        | Q(key__in=keys)
    ).values_list("id", flat=True)


def known(
    subject: Subject,
    ids: Iterable[UUID],
    read_before: Callable[[str], Sense | None] | None = None,
    newly_read: dict[UUID, Sense] | None = None,
) -> list[Known]:
    """Oldest first, with merged notes inside their merges.

    Under a lock, pass the senses that were ``read_before`` it, so that no model runs again.
    ``newly_read`` gains those that are worth storing.
    """
    rows = sql.run(_THESE, {"subject": subject.id, "ids": list(ids)})
    return _known_from(rows, read_before, newly_read)


def _known_from(
    rows: Sequence[Sequence[Any]],
    read_before: Callable[[str], Sense | None] | None,
    newly_read: dict[UUID, Sense] | None,
) -> list[Known]:
    links = {sql.instances(row, Note)[0]: row[-2:] for row in rows if row[0]}
    merges = {it.id for it in links if it.source == Note.Source.MERGED and not it.merged}
    sources = [it for it in links if it.merged and it.superseded_by_id in merges]

    def read(row: Note) -> Known:
        source_ids, kept_beside = links[row]
        stored = bytes(row.sense)
        sense = read_before(row.text) if read_before else None
        if not sense and (stored or not read_before):
            sense = sense_of(row.text, stored)
        if sense and newly_read is not None and bytes(sense) != stored:
            newly_read[row.id] = sense
        parts = tuple(read(it) for it in sources if it.superseded_by_id == row.id)
        return replace(
            as_known(row),
            sense=sense,
            source_ids=frozenset(source_ids).union(*(it.source_ids for it in parts)),
            parts=parts,
            kept_beside=frozenset(kept_beside),
        )

    return [read(it) for it in links if not it.merged]


def as_known(note: Note) -> Known:
    return Known(
        id=note.id,
        text=note.text,
        sense=None,
        said_at=note.said_at,
        last_said_at=note.last_said_at,
        valid_from=note.valid_from,
        source=note.source,
        kind=note.kind,
        key=note.key,
        metadata=note.metadata,
        status=note.status,
        successor=note.superseded_by_id,
        until=note.updated_at if note.status == Note.Status.RETIRED else note.valid_until,
        reviser=note.revised_by_id,
    )


def _closest(notes: list[Known], statements: Sequence[Statement]) -> list[Known]:
    """Comparing two notes costs far more than telling that they are far apart."""
    if len(notes) <= _MOST_ALIKE:
        return notes
    read = [(note.id, it.sense) for note in notes for it in (note, *note.parts) if it.sense]
    vectors = np.array([sense.vector for _, sense in read])
    ids: set[UUID | None] = set()
    for said in statements:
        digest, key = wording.digest(said.text), said.details.get("key")
        ids |= {said.edits, said.repeats, *said.replaces, *said.conflicts_with}
        ids |= {
            note.id
            for note in notes
            if note.key == key
            or not note.source_ids.isdisjoint((said.source_id, said.follows))
            or any(it.digest == digest for it in (note, *note.parts))
        }
        if said.sense and read:
            has_one = said.sense.topic in HAS_ONE
            same_topic = np.array([has_one and it.topic == said.sense.topic for _, it in read])
            nearest = np.argsort(-(vectors @ said.sense.vector + same_topic / 2))[:_MOST_ALIKE]
            ids |= {read[place][0] for place in nearest}
    ids |= {it for note in notes if note.id in ids for it in (note.successor, note.reviser)}
    return [note for note in notes if note.id in ids]
