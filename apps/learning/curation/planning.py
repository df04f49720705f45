"""Decides what one user's curation will do. It reads, and changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from uuid import UUID

from apps.learning import catalog
from apps.learning.curation import likeness
from apps.learning.models import CurationSource, CurationStep
from apps.learning.pipeline.timeline import last_stated
from apps.learning.selectors import OPEN
from apps.memories.models import Note
from apps.memories.selectors import servable_notes
from apps.workspaces.models import Subject

Action = CurationStep.Action

_MOST_RIVALS = 20  # notes on one matter that are set against each other


@dataclass
class Step:
    action: str
    sources: list[Note]
    result: Note | None = None  # the note that takes their place
    text: str = ""  # the wording of a merge or a compression
    refusal: str = ""


class Planner:
    """No note is in two steps, and what the steps leave gives a second run nothing to do."""

    def __init__(self, subject: Subject, *, with_model: bool) -> None:
        self._subject, self._with_model = subject, with_model
        self.notes = list(servable_notes(subject).order_by("said_at", "id"))
        self.relabelled: list[Note] = []
        self._wordings = {note.id: likeness.Wording(note.text) for note in self.notes}
        self._taken: set[UUID] = set()
        self._known_pairs: set[frozenset[UUID | None]] = set()
        self._kept_apart: set[frozenset[UUID]] = set()
        self._once_retired: set[UUID] = set()

    def steps(self) -> list[Step]:
        if not self.notes:
            return []
        self._recall_earlier_runs()
        steps = [*self._retirements(), *self._clashes()]
        disputed = self._subject.contradictions.filter(OPEN).values_list("first_id", "second_id")
        going = {it.sources[0].id for it in steps if it.action != Action.CONTRADICT}
        self._taken.update(
            id_ for pair in disputed if going.isdisjoint(pair) for id_ in pair if id_
        )
        if self._subject.agent.dedup_and_merge:
            steps += self._merges()
        if self._subject.agent.compression:
            steps += self._compressions()
        return steps

    def _recall_earlier_runs(self) -> None:
        pairs = self._subject.contradictions.values_list("first_id", "second_id")
        self._known_pairs = set(map(frozenset, pairs))
        sources = CurationSource.objects.filter(
            step__run__subject=self._subject, step__run__dry_run=False, note__status="active"
        )
        apart = defaultdict(list)
        for source in sources.select_related("step"):
            if source.step.undone_at or source.step.refusal:
                apart[source.step_id].append(source.note_id)
            elif source.step.action == Action.RETIRE:
                self._once_retired.add(source.note_id)  # and a person brought it back
        self._kept_apart = {
            frozenset(two) for ids in apart.values() for two in combinations(ids, 2)
        }

    def _retirements(self) -> Iterator[Step]:
        agent = self._subject.agent
        present = agent.catalog.filter(gone_at=None)
        if not present.exists():
            return
        for note, objects in zip(self.notes, catalog.objects_in(agent, self.notes), strict=True):
            if objects != note.catalog_objects:
                note.catalog_objects = objects
                self.relabelled.append(note)
        keys = {note.id: set(map(catalog.key_of, note.catalog_objects)) for note in self.notes}
        named = present.filter(key__in=set().union(*keys.values()))
        still_there = set(named.values_list("key", flat=True))
        for note in self.notes:
            is_orphan = keys[note.id] and keys[note.id].isdisjoint(still_there)
            if is_orphan and note.id not in self._once_retired:
                yield self._step(Action.RETIRE, [note])

    def _clashes(self) -> Iterator[Step]:
        """A note that is worded as a change or a correction wins. Otherwise a person decides."""
        matters = defaultdict(list)
        for note in sorted(self._free(), key=last_stated):
            claim = self._wordings[note.id].claim
            matters[claim.matter or claim.words].append(note)
        pairs = [
            (old, new)
            for notes in matters.values()
            for old, new in combinations(notes[-_MOST_RIVALS:], 2)
            if self._wordings[old.id].claim.clashes_with(self._wordings[new.id].claim)
            if frozenset((old.id, new.id)) not in self._known_pairs
        ]
        for old, new in pairs:
            wins = new.kind == Note.Kind.CORRECTION or self._wordings[new.id].claim.is_news
            if wins and old.id not in self._taken:
                yield self._step(Action.SUPERSEDE, [old], new)
        disputes = [pair for pair in pairs if self._taken.isdisjoint(note.id for note in pair)]
        yield from (self._step(Action.CONTRADICT, list(pair)) for pair in disputes)

    def _merges(self) -> Iterator[Step]:
        notes = [note for note in self._free() if not note.key]

        def may_join(one: int, other: int) -> bool:
            first, second = notes[one], notes[other]
            slots = {(note.slot, note.value) for note in (first, second) if note.slot}
            return len(slots) < 2 and self._may_join(first, second)

        for group in likeness.duplicates(self._worded(notes), may_join, loosely=self._with_model):
            sources = [notes[place] for place in group]
            yield self._step(Action.MERGE, sources, text=sources[0].text)

    def _compressions(self) -> Iterator[Step]:
        """What a later statement may replace whole, such as a home or an employer, stays apart."""
        slots = Counter(note.slot for note in self.notes)
        notes = [
            note
            for note in self._free()
            if not (note.key or note.source == Note.Source.MERGED)
            if not self._wordings[note.id].claim.matter
            if not note.slot or slots[note.slot] > 1
        ]

        def may_join(one: int, other: int) -> bool:
            first, second = notes[one], notes[other]
            return first.kind == second.kind and self._may_join(first, second)

        for group in likeness.crowds(self._worded(notes), may_join):
            sources = [notes[place] for place in group]
            text = "; ".join(note.text.strip().rstrip(".") for note in sources) + "."
            yield self._step(Action.COMPRESS, sources, text=text)

    def _may_join(self, one: Note, other: Note) -> bool:
        pair = frozenset((one.id, other.id))
        if pair in self._kept_apart or pair in self._known_pairs:
            return False
        if one.metadata and other.metadata and one.metadata != other.metadata:
            return False
        # A merge takes in only what was written after it, or each run would find more to do.
        latest = max(one, other, key=lambda note: note.updated_at)
        return latest.source != Note.Source.MERGED

    def _free(self) -> list[Note]:
        return [note for note in self.notes if note.id not in self._taken]

    def _worded(self, notes: Sequence[Note]) -> list[likeness.Wording]:
        return [self._wordings[note.id] for note in notes]

    def _step(
        self, action: str, sources: list[Note], result: Note | None = None, text: str = ""
    ) -> Step:
        self._taken.update(note.id for note in sources)
        return Step(action, sources, result, text)
