"""The one place that writes notes.

Each change writes the note, its history, its quotes, the index and one audit event. Profile values
follow in the same transaction. The caller holds the subject's lock and has checked the user's
pause. No model runs here: a note that comes without a vector gets one in the background.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from apps.audit import services as audit
from apps.core import writes
from apps.index import services as index
from apps.index.models import Entry
from apps.language.terms import terms
from apps.memories import indexing, wording
from apps.memories.models import Contradiction, Evidence, Note, Revision
from apps.memories.services import fields, sides, summaries
from apps.memories.services.planning import Plan, columns_of, draft
from apps.memories.statements import Action, Change, Statement
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject

Status, Event = Note.Status, Revision.Event

# Recall counts use without the subject's lock, so those columns are not ours to write.
_USE = {"id", "recall_count", "last_recalled_at", "citation_count", "last_cited_at"}
_BOOKKEEPING = {"lesson_of_id", "catalog_objects"}  # no step in a note's history
_CORRECTING = (Action.SUPERSEDE, Action.RETIRE, Action.REWORD, Action.LINK, Action.RESTORE)
_COLUMNS = [field.name for field in Note._meta.fields if field.name not in _USE]
_HAND_ON_LINKS = "UPDATE memories_note SET revised_by_id = nullif(%s, id) WHERE revised_by_id = %s"


def commit(caller: Caller, subject: Subject, plan: Plan) -> list[Change]:
    """Make a plan's changes, if what they were decided on still stands, or else the right ones."""
    for note_id, sense in plan.newly_read.items():
        unchanged = subject.notes.filter(id=note_id, text=sense.text)
        unchanged.update(sense=bytes(sense), slot=sense.topic)
    return make(caller, subject, plan.changes_now(subject), plan.prepared)


@writes.together(savepoint=False)
def make(
    caller: Caller,
    subject: Subject,
    changes: Sequence[Change],
    prepared: Mapping[str, index.Prepared] | None = None,
    *,
    with_values: bool = True,
) -> list[Change]:
    """Gives what was done. There, a change that filled a field names the value."""
    writer = _Writer(caller, subject, prepared or {})
    done: list[Change] = []
    with fields.in_step(caller, subject, changes if with_values else ()):
        for change in changes:
            if change.action is Action.FILL and change.said:
                done += fields.fill(caller, subject, change.said)
                continue
            if change.action is not Action.SKIP:
                getattr(writer, change.action.name.lower())(change)
            done.append(change)
    if changed := [it.note_id for it in done if it.action in _CORRECTING or "text" in it.details]:
        in_talk = any(it.said and it.said.source_id for it in done)
        summaries.withdraw_summaries_of(subject, changed, in_talk=in_talk)
    return done


class _Writer:
    """It has a method for each ``Action``."""

    def __init__(
        self, caller: Caller, subject: Subject, prepared: Mapping[str, index.Prepared]
    ) -> None:
        self._caller, self._subject, self._prepared = caller, subject, prepared
        self._notes = subject.notes

    def add(self, change: Change) -> None:
        said = _statement(change)
        note = draft(said)
        note.subject, note.author_id = self._subject, self._caller.id
        note.valid_from = change.valid_from or said.said_at
        if change.other_id:
            note.status, note.superseded_by_id = Status.SUPERSEDED, change.other_id
            note.valid_until = change.until
        writes.insert(note)
        self._quote(note, said)
        self._record(note, Event.CREATED, "note.store", audit.stored)

    add_as_history = add

    def confirm(self, change: Change) -> None:
        said, note = _statement(change), self._notes.get(id=change.note_id)
        if said.via != note.via and not said.source_id:
            self._hand_over(note, said)
        note.confirmations, note.renewed_at = note.confirmations + 1, timezone.now()
        note.said_at = min(note.said_at, said.said_at)
        note.valid_from = min(note.valid_from, said.valid_from or said.said_at, said.said_at)
        if said.said_at >= note.last_said_at:  # whatever may have revised it, it holds now
            note.last_said_at, note.revised_by = said.said_at, None
        writes.update(note, _COLUMNS)
        self._quote(note if said.via == note.via else sides.echo(note, said), said)
        index.amend(self._subject.id, [note.id], at=note.last_said_at)
        self._audit(audit.changed, "note.confirm", note.id)
        details = {} if said.source_id else dict(said.details)
        if details.get("key"):  # a key's note is what was last written under it, to the letter
            details["text"] = said.text
        else:
            details["metadata"] = note.metadata | said.details.get("metadata", {})
        self._amend(note, details)

    def reword(self, change: Change) -> None:
        """It is credited to whoever gave the new words. The old quotes stay, for erasure."""
        said, note = _statement(change), self._notes.get(id=change.note_id)
        if said.via != note.via:
            self._hand_over(note, said)
        note.evidence.update(reworded=True)
        note.source, note.author_id, note.value = said.source, self._caller.id, ""
        note.said_at = note.last_said_at = max(said.said_at, note.said_at)
        note.renewed_at, note.revised_by, note.confirmations = timezone.now(), None, 0
        note.valid_from = min(said.valid_from or note.valid_from, note.said_at)
        self._quote(note, said)
        self._amend(note, columns_of(said.text, said.sense) | dict(said.details))

    def amend(self, change: Change) -> None:
        self._amend(self._notes.get(id=change.note_id), change.details)

    def supersede(self, change: Change) -> None:
        note = self._notes.get(id=change.note_id)
        until = change.until and max(change.until, note.valid_from)
        self._give_way(note, change.other_id, until)

    def link(self, change: Change) -> None:
        self._notes.filter(id=change.note_id).update(revised_by=change.other_id)
        self._audit(audit.changed, "note.link", change.note_id, change.other_id)

    def dispute(self, change: Change) -> None:
        first, second = sorted(filter(None, (change.note_id, change.other_id)))
        pair: dict[str, Any] = {"first_id": first, "second_id": second}
        contradiction, created = Contradiction.objects.get_or_create(subject=self._subject, **pair)
        if created:
            self._audit(audit.stored, "contradiction.open", contradiction.id, first, second)

    def retire(self, change: Change) -> None:
        note = self._notes.get(id=change.note_id)
        self._notes.filter(revised_by=note).update(revised_by=None)
        self._set_status(note, Status.RETIRED, change.reason or Event.RETIRED, "note.retire")

    def restore(self, change: Change) -> None:
        """If the same has been written since, that note stands for it."""
        note = self._notes.get(id=change.note_id)
        note.renewed_at = max(note.renewed_at, change.details.get("renewed_at", note.renewed_at))
        note.pinned |= change.details.get("pinned", False)
        if same := standing_for(note):
            self._give_way(note, same.id, max(same.valid_from, note.valid_from))
        else:
            self._set_status(note, Status.ACTIVE, Event.REACTIVATED, "note.reactivate")

    def merge(self, change: Change) -> None:
        """The sources stay, as the merge's provenance."""
        said = _statement(change)
        for note in self._notes.filter(id__in=said.replaces):  # first: it may keep their wording
            self._give_way(note, said.id, None)
        self.add(change)

    def unmerge(self, change: Change) -> None:
        """What happened to the merge since it was made goes to the source that is most like it."""
        merge = self._notes.get(id=change.note_id)
        sources = list(merge.predecessors.filter(merged=True).order_by("id"))
        for evidence in merge.evidence.all():
            evidence.note = _closest(sources, evidence.quote)
            evidence.save(update_fields=["note"])
        heir = _closest(sources, merge.text)
        merge.predecessors.filter(merged=False).update(superseded_by=heir)
        self._notes.filter(revised_by=merge).update(revised_by=heir)
        self._audit(audit.deleted, "note.unmerge", merge.id, *(source.id for source in sources))
        index.remove(self._subject.id, [merge.id])
        self._notes.filter(id=merge.id).delete()
        handed_back = {"renewed_at": merge.renewed_at, "pinned": merge.pinned}
        for source in sources:
            self.restore(Change(Action.RESTORE, source.id, details=handed_back))

    def _hand_over(self, note: Note, said: Statement) -> None:
        sides.hand_over(note, said)
        self._save(note)
        self._record(note, Event.EDITED, "note.edit")

    def _amend(self, note: Note, details: Mapping[str, Any]) -> None:
        changed = {name: value for name, value in details.items() if getattr(note, name) != value}
        if not changed:
            return
        for name, value in changed.items():
            setattr(note, name, value)
        note.title = note.title or wording.title_for(note.text)
        if self._caller.kind == "system" and changed.keys() <= _BOOKKEEPING:
            note.save(update_fields=list(changed))
            return
        if "pinned" in changed:  # or it would expire the moment it is unpinned
            note.renewed_at = timezone.now()
        self._save(note)
        self._record(note, Event.EDITED, "note.edit")

    def _give_way(self, note: Note, successor_id: UUID | None, until: datetime | None) -> None:
        """With no end to its truth, it lives on in a merge. Its pin and links follow the fact."""
        if note.pinned:
            self._notes.filter(id=successor_id).update(pinned=True)  # type: ignore[misc]
        writes.write(_HAND_ON_LINKS, params=[successor_id, note.id])
        note.status, note.superseded_by_id = Status.SUPERSEDED, successor_id
        note.valid_until, note.merged = until, until is None and successor_id is not None
        note.pinned, note.revised_by = False, None
        self._save(note)
        self._record(note, Event.SUPERSEDED, "note.supersede")

    def _set_status(self, note: Note, status: str, step: str, event: str) -> None:
        note.status, note.superseded_by, note.valid_until, note.merged = status, None, None, False
        self._save(note)
        self._record(note, step, event)

    def _save(self, note: Note) -> None:
        note.version, note.updated_at = note.version + 1, timezone.now()
        writes.update(note, _COLUMNS)

    def _quote(self, note: Note, said: Statement) -> None:
        if said.source_id:
            link = {"feedback_id" if said.is_comment else "message_id": said.source_id}
            writes.insert(Evidence(note=note, quote=said.quote, said_at=said.said_at, **link))
        if said.carries:  # so that erasing those words reaches this note too
            carried = self._notes.get(id=said.carries).evidence
            for row in carried.values("quote", "said_at", "message_id", "feedback_id"):
                note.evidence.create(**row)

    def _record(
        self, note: Note, step: str, event: str, log: Callable[..., None] = audit.changed
    ) -> None:
        actor = {"actor_kind": self._caller.kind, "actor_id": self._caller.id}
        writes.insert(Revision(note=note, event=step, text=note.text, **actor))
        item = indexing.indexable(note)
        if note.status == Status.RETIRED or note.merged:
            index.remove(self._subject.id, [note.id])
        elif step == Event.SUPERSEDED and self._is_indexed(note):
            index.amend(self._subject.id, [note.id], historical=True)
        elif ready := self._prepared.get(item.text):
            index.put(self._subject.id, [replace(ready, item=item)])
        else:
            index.put(self._subject.id, index.prepare([item], embed=False))
        self._audit(log, event, note.id)

    def _is_indexed(self, note: Note) -> bool:
        return Entry.objects.filter(scope_id=self._subject.id, item_id=note.id).exists()

    def _audit(self, log: Callable[..., None], event: str, *ids: UUID | None) -> None:
        owners = {"agent_id": self._subject.agent_id, "subject_id": self._subject.id}
        log(self._caller, event, filter(None, ids), **owners)


def standing_for(note: Note) -> Note | None:
    """The other note that has this one's key, or is active and says the same."""
    others = note.subject.notes.exclude(id=note.id).exclude(status=Status.SUPERSEDED)
    if note.key:
        return others.filter(key=note.key).first()
    same = {"text_digest": wording.digest(note.text), "metadata": note.metadata}
    return others.filter(status=Status.ACTIVE, key="", **same).first()


def _statement(change: Change) -> Statement:
    if change.said is None:
        raise ValueError(f"A change of the kind '{change.action}' needs its statement.")
    return change.said


def _closest(notes: Sequence[Note], text: str) -> Note:
    said = set(terms(text))
    return max(notes, key=lambda note: len(said.intersection(terms(note.text))))
