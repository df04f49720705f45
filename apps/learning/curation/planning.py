"""Works out what one user's curation will do. It reads, and changes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from uuid import UUID

import numpy as np

from apps.language.terms import terms
from apps.learning import catalog
from apps.learning.llm import closeness
from apps.learning.models import CurationSource, CurationStep
from apps.memories import deciding, statements
from apps.memories.models import Note
from apps.memories.selectors import OPEN, servable_notes
from apps.memories.services import planning
from apps.memories.statements import Known, Statement
from apps.workspaces.models import Subject

Action = CurationStep.Action

CROWDED = 5  # notes on one topic
MOST_IN_ONE = 12
_MOST_NOTES = 2000  # of more, the latest
_NEAREST = 8  # notes that each is compared with
_MAY_MEAN_THE_SAME = 0.78  # a cosine
_LONGEST = 600  # characters; a longer note is left as it is
_NO_TOPIC = frozenset(terms("user like love enjoy prefer want use need always never usually"))
_STEPS = {
    statements.Action.SUPERSEDE: Action.SUPERSEDE,
    statements.Action.DISPUTE: Action.CONTRADICT,
}


@dataclass
class Step:
    action: str
    sources: list[Note]
    result: Note | None = None  # the note that takes their place
    text: str = ""  # the wording of a merge or a compression
    refusal: str = ""


class Planner:
    """No note is in two steps, and what the steps leave gives a second run nothing to do."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        latest = servable_notes(subject).order_by("-id").values("id")[:_MOST_NOTES]
        rows = subject.notes.filter(id__in=latest).order_by("said_at", "id")
        self.notes = {note.id: note for note in rows}
        self._known = {it.id: it for it in planning.known(subject, self.notes)}
        self.relabelled: list[Note] = []
        self._taken: set[UUID] = set()
        self._kept_apart: set[frozenset[UUID | None]] = set()
        self._once_retired: set[UUID] = set()
        # A change that has ended the fact it meant must not go on to the next likeliest.
        self._heirs = set(
            subject.notes.filter(merged=False).values_list("superseded_by", flat=True)
        )

    def steps(self, *, with_paraphrases: bool = False) -> list[Step]:
        """Paraphrases are only likely ones, for a language model to judge."""
        self._recall_earlier_runs()
        steps = [*self._retirements(), *self._clashes()]
        disputed = self._subject.contradictions.filter(OPEN).values_list("first_id", "second_id")
        going = {it.sources[0].id for it in steps if it.action != Action.CONTRADICT}
        self._taken.update(id_ for two in disputed if going.isdisjoint(two) for id_ in two if id_)
        if self._subject.agent.dedup_and_merge:
            steps += self._merges()
            steps += self._paraphrases() if with_paraphrases else ()
        if self._subject.agent.compression:
            steps += self._compressions()
        return steps

    def _recall_earlier_runs(self) -> None:
        sources = CurationSource.objects.filter(
            step__run__subject=self._subject, step__run__dry_run=False, note__status="active"
        )
        apart = defaultdict(list)
        for source in sources.select_related("step"):
            if source.step.undone_at or source.step.refusal:
                apart[source.step_id].append(source.note_id)
            elif source.step.action == Action.RETIRE:
                self._once_retired.add(source.note_id)  # and a person brought it back
        pairs = [two for ids in apart.values() for two in combinations(ids, 2)]
        disputed = self._subject.contradictions.values_list("first_id", "second_id")
        self._kept_apart = set(map(frozenset, [*pairs, *disputed]))

    def _retirements(self) -> Iterator[Step]:
        agent, notes = self._subject.agent, list(self.notes.values())
        present = agent.catalog.filter(gone_at=None)
        if not present.exists():
            return
        for note, objects in zip(notes, catalog.objects_in(agent, notes), strict=True):
            if objects != note.catalog_objects:
                note.catalog_objects = objects
                self.relabelled.append(note)
        keys = {note.id: set(map(catalog.key_of, note.catalog_objects)) for note in notes}
        named = present.filter(key__in=set().union(*keys.values()))
        still_there = set(named.values_list("key", flat=True))
        for note in notes:
            is_orphan = keys[note.id] and keys[note.id].isdisjoint(still_there)
            if is_orphan and note.id not in self._once_retired:
                yield self._step(Action.RETIRE, [note])

    def _clashes(self) -> Iterator[Step]:
        """Each note is put to the deciding function again, beside the earlier ones most like it.

        That catches up on notes which were imported, or written while the model was missing.
        """
        found = []
        for new, nearest in _with_nearest([it for it in self._free() if not it.parts]):
            if new.id in self._heirs:
                continue
            earlier = [it for it in nearest if it.last_said_at < new.last_said_at]
            earlier = [it for it in earlier if frozenset((it.id, new.id)) not in self._kept_apart]
            said = Statement(new.text, new.last_said_at, new.source, new.sense, edits=new.id)
            found += [it for it in deciding.decide([said], [*earlier, new]) if it.action in _STEPS]
        heirs = len(self._heirs)
        for change in found:
            old, new_id = self.notes[change.note_id], change.other_id or change.note_id
            if _STEPS[change.action] == Action.SUPERSEDE and old.id not in self._taken:
                self._heirs.add(new_id)
                yield self._step(Action.SUPERSEDE, [old], self.notes[new_id])
        if len(self._heirs) > heirs:  # with those notes gone, others are the nearest
            yield from self._clashes()
            return
        pairs = [(it.note_id, it.other_id or it.note_id) for it in found]
        for pair in [pair for pair in pairs if self._taken.isdisjoint(pair)]:
            yield self._step(Action.CONTRADICT, [self.notes[id_] for id_ in pair])

    def _merges(self) -> Iterator[Step]:
        """The fullest wording takes in those that add nothing to it."""
        notes = sorted(filter(_may_be_joined, self._free()), key=lambda it: -len(it.text))
        for head, nearest in _with_nearest(notes):
            group = [head]
            for other in nearest if head.id not in self._taken else ():
                is_free = other.id not in self._taken and len(other.text) <= len(head.text)
                may_join = is_free and all(self._may_join(it, other) for it in group)
                if may_join and deciding.says_the_same(head, other):
                    group.append(other)
            if len(group) > 1:
                yield self._step(Action.MERGE, [self.notes[it.id] for it in group], text=head.text)

    def _paraphrases(self) -> Iterator[Step]:
        """Two notes that are each other's nearest, so that a refusal brings up no next pair."""
        pairs = _with_nearest(list(self._known.values()))
        nearest = {note.id: others[0] for note, others in pairs if others}
        for note in self._free():
            other = nearest.get(note.id)
            if not other or nearest[other.id] is not note or self._taken & {note.id, other.id}:
                continue
            # A link between the two only says that the built-in model could not tell.
            pair = (note, other)
            loose = [replace(it, reviser=None) for it in pair]
            is_tied = {it.reviser for it in pair} - {None, note.id, other.id}
            may_join = not is_tied and all(map(_may_be_joined, loose)) and self._may_join(*pair)
            if may_join and closeness(note.text, other.text) >= _MAY_MEAN_THE_SAME:
                yield self._step(Action.MERGE, [self.notes[note.id], self.notes[other.id]])

    def _compressions(self) -> Iterator[Step]:
        """What a later statement may replace whole, such as a home or an employer, stays apart."""
        holders = defaultdict(list)
        for note in filter(_may_be_joined, self._free()):
            if not (note.parts or self.notes[note.id].slot in planning.HAS_ONE):
                for word in {it for it in terms(note.text) if len(it) > 1} - _NO_TOPIC:
                    holders[word, note.kind].append(note)
        for topic in sorted(holders, key=lambda it: (-len(holders[it]), it)):
            groups: list[list[Known]] = []
            for note in (it for it in holders[topic] if it.id not in self._taken):
                roomy = (group for group in groups if len(group) < MOST_IN_ONE)
                fitting = (it for it in roomy if all(self._may_join(each, note) for each in it))
                if group := next(fitting, None):
                    group.append(note)
                else:
                    groups.append([note])
            for group in (group for group in groups if len(group) >= CROWDED):
                text = "; ".join(note.text.strip().rstrip(".") for note in group) + "."
                yield self._step(Action.COMPRESS, [self.notes[it.id] for it in group], text=text)

    def _may_join(self, one: Known, other: Known) -> bool:
        if frozenset((one.id, other.id)) in self._kept_apart:
            return False
        # A merge takes in only what was written after it, or each run would find more to do.
        latest = max(one, other, key=lambda note: self.notes[note.id].updated_at)
        return deciding.share_a_context(one, other) and latest.source != Note.Source.MERGED

    def _free(self) -> list[Known]:
        return [note for note in self._known.values() if note.id not in self._taken]

    def _step(
        self, action: str, sources: list[Note], result: Note | None = None, text: str = ""
    ) -> Step:
        self._taken.update(note.id for note in sources)
        return Step(action, sources, result, text)


def _may_be_joined(note: Known) -> bool:
    return not note.key and len(note.text) <= _LONGEST


def _with_nearest(notes: Sequence[Known]) -> Iterator[tuple[Known, list[Known]]]:
    read = [note for note in notes if note.sense]
    vectors = np.array([note.sense.vector for note in notes if note.sense])
    for note, vector in zip(read, vectors, strict=True):
        nearest = np.argsort(-(vectors @ vector), kind="stable")[: _NEAREST + 1]
        yield note, [read[place] for place in nearest if read[place] is not note]
