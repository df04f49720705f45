"""Puts a checked statement in its place among a user's notes: what was said later wins."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from apps.learning.checks import Rejected
from apps.learning.claims import claim_of
from apps.learning.proposals import SaveNote
from apps.learning.services.contradictions import open_between
from apps.learning.services.merges import spare_other_facts
from apps.memories import services as memories
from apps.memories.models import Evidence, Note
from apps.workspaces.callers import Caller

ACTIVE, SUPERSEDED, RETIRED = Note.Status.ACTIVE, Note.Status.SUPERSEDED, Note.Status.RETIRED
_CONTENT = ("text", "kind", "scope", "entities", "catalog_objects", "slot", "value", "valid_from")


def last_stated(note: Note) -> datetime:
    return note.last_said_at


class Timeline:
    """Those of a user's notes that bear on a pass, under their lock.

    ``read`` has the versions that the extractor saw.
    """

    def __init__(self, caller: Caller, notes: Iterable[Note], read: dict[UUID, int]) -> None:
        self._caller = caller
        self._notes = {note.id: note for note in notes}
        self._unchanged = {it.id for it in self._notes.values() if read.get(it.id) == it.version}

    def include(self, notes: Iterable[Note]) -> None:
        """Also consider these, which the extractor may not have been shown."""
        self._notes = {note.id: note for note in notes} | self._notes

    def targets(self, ids: Iterable[UUID]) -> list[Note]:
        if not self._unchanged.issuperset(ids := list(ids)):
            raise Rejected("target_changed")
        return [self._notes[note_id] for note_id in ids]

    def end(self, ids: Iterable[UUID], at: datetime, quote: str) -> list[Note]:
        """They stopped being true, and nothing takes their place."""
        ended = [it for it in self.targets(ids) if it.status == ACTIVE and last_stated(it) <= at]
        if not ended:
            raise Rejected("overtaken")
        for note in ended:
            self._supersede(note, None, at, quote)
        return ended

    def enter(self, new: Note, evidence: Evidence, proposal: SaveNote) -> list[tuple[Note, str]]:
        """Save or confirm. Returns each note that it touched, with what became of it."""
        rivals = self._rivals(new, proposal)
        conflicting = self.targets(proposal.conflicts_with)
        if twin := self.twin(new, proposal):
            return self._repeat(twin, new, evidence, proposal)
        later = [rival for rival in rivals if last_stated(rival) > new.said_at]
        earlier = [rival for rival in rivals if rival not in later]
        if any(rival.valid_from >= new.valid_from for rival in earlier):
            new.valid_from = new.said_at  # or the earlier one would never have been true
        if later:
            _make_history(new, later)
        self._add(new, evidence)
        touched = [(new, "outdated" if later else "added"), *self._succeed(new, earlier)]
        for note in conflicting:
            if note.status == new.status == ACTIVE and open_between(self._caller, note, new):
                touched.append((note, "contradicted"))
        return touched

    def revise(
        self, note: Note, new: Note, evidence: Evidence, proposal: SaveNote
    ) -> list[tuple[Note, str]]:
        """Say something else in an existing note. Its old wording stays in its history."""
        note = self._notes.setdefault(note.id, note)
        rivals = [rival for rival in self._rivals(new, proposal) if rival != note]
        if any(last_stated(rival) > new.said_at for rival in rivals):
            raise Rejected("overtaken")
        memories.reword(self._caller, note, evidence, **{it: getattr(new, it) for it in _CONTENT})
        return [(note, "updated"), *self._succeed(note, rivals)]

    def twin(self, new: Note, proposal: SaveNote) -> Note | None:
        """The note that already says this of the time at which it was said."""
        named = self.targets([proposal.repeats] if proposal.repeats else [])
        alike = [it for it in self._notes.values() if _says_the_same(it, new)]
        if not named:
            alike = [it for it in alike if it.id not in proposal.replaces or _same_text(it, new)]
        twins = [self._merged_into(note) for note in (*named, *alike)]
        rivals = self._rivals(new, proposal)
        for note in sorted(twins, key=lambda it: it.status != ACTIVE):
            if note.status == RETIRED:
                return note
            was_over = note.status == SUPERSEDED and self._ended_at(note) <= new.said_at
            interrupted = any(new.said_at < it.said_at < note.said_at for it in rivals)
            if not (was_over or interrupted):
                return note
        return None

    def _repeat(
        self, twin: Note, new: Note, evidence: Evidence, proposal: SaveNote
    ) -> list[tuple[Note, str]]:
        if twin.status == RETIRED:
            if new.source != Note.Source.REQUESTED or new.said_at < twin.updated_at:
                raise Rejected("retired")
            memories.set_status(self._caller, twin, ACTIVE)
        if proposal.source_id in getattr(twin, "source_ids", ()):
            raise Rejected("already_known")
        if new.said_at < twin.valid_from:
            self._backdate(twin, new.said_at)
        memories.confirm(self._caller, twin, evidence)
        _count_source(twin, evidence)
        replaced = [it for it in self.targets(proposal.replaces) if it != twin]
        outdone = [it for it in replaced if it.status == ACTIVE and last_stated(it) <= new.said_at]
        for note in outdone:
            self._supersede(note, twin, new.said_at, evidence.quote)
        return [(twin, "confirmed"), *((note, "superseded") for note in outdone)]

    def _rivals(self, new: Note, proposal: SaveNote) -> list[Note]:
        """The notes, past and present, that cannot hold at the same time as the new one."""
        named = self.targets(proposal.replaces)
        slot, claim = new.slot if proposal.exclusive else "", claim_of(new.text)
        settles = proposal.exclusive and claim.matter

        def is_rival(note: Note) -> bool:
            if note.slot or not settles:
                return note in named or (bool(slot) and note.slot == slot)
            return note in named or claim.clashes_with(claim_of(note.text))

        return [
            note
            for note in self._notes.values()
            if note.status != RETIRED and not note.merged and is_rival(note)
            if note in named or not _says_the_same(note, new)
        ]

    def _add(self, new: Note, evidence: Evidence) -> None:
        memories.add_note(self._caller, new, evidence)
        _count_source(new, evidence)
        self._notes[new.id] = new

    def _succeed(self, new: Note, earlier: list[Note]) -> list[tuple[Note, str]]:
        touched = []
        for note in earlier:
            if note.status == ACTIVE or self._ended_at(note) > new.said_at:
                self._supersede(note, new, new.valid_from, new.text)
                touched.append((note, "superseded"))
        return touched

    def _supersede(self, note: Note, successor: Note | None, ended: datetime, words: str) -> None:
        was_active = note.status == ACTIVE
        memories.supersede(self._caller, note, successor, ended)
        if was_active:
            spare_other_facts(self._caller, note, words)

    def _backdate(self, note: Note, began: datetime) -> None:
        for before in self._notes.values():
            if before.superseded_by_id == note.id and not before.merged:
                memories.supersede(self._caller, before, note, began)
        note.valid_from = began
        note.save(update_fields=["valid_from"])

    def _ended_at(self, note: Note) -> datetime:
        """When the user said what ended a superseded note."""
        until = note.valid_until or note.updated_at
        successor = self._notes.get(note.superseded_by_id) if note.superseded_by_id else None
        return max(until, successor.said_at) if successor else until

    def _merged_into(self, note: Note) -> Note:
        while note.merged and note.superseded_by_id in self._notes:
            note = self._notes[note.superseded_by_id]
        return note


def _make_history(new: Note, later: list[Note]) -> None:
    def next_said(note: Note) -> datetime:
        return note.said_at if note.said_at > new.said_at else last_stated(note)

    successor = min(later, key=next_said)
    began_after = successor.valid_from > new.valid_from
    new.status, new.superseded_by = SUPERSEDED, successor
    new.valid_until = successor.valid_from if began_after else next_said(successor)


def _same_text(note: Note, new: Note) -> bool:
    return note.text_digest == new.text_digest


def _says_the_same(note: Note, new: Note) -> bool:
    if _same_text(note, new):
        return True
    if not (new.slot and new.value) or (note.slot, note.value) != (new.slot, new.value):
        return False
    # "Short answers about SQL" and "short answers about tax" share slot and value.
    one, other = claim_of(note.text), claim_of(new.text)
    is_rule = Note.Kind.PREFERENCE in (note.kind, new.kind)
    return one.negative == other.negative and (not is_rule or bool(other.words <= one.words))


def _count_source(note: Note, evidence: Evidence) -> None:
    quoted = evidence.message_id or evidence.feedback_id
    note.__dict__["source_ids"] = [*getattr(note, "source_ids", ()), quoted]
