"""Ends a fact that arrives after the message that said it was over.

"I sold the car" leaves no note when no car is known, so a late "I have a car" meets no rival.
"""

from contextlib import suppress
from uuid import UUID

from apps.conversations import indexing
from apps.conversations.models import Message
from apps.index.selectors import similar
from apps.learning.checks import Checks, Rejected
from apps.learning.pipeline import extractors, readings
from apps.learning.pipeline.outcome import Outcome, Result
from apps.learning.pipeline.timeline import Timeline
from apps.learning.proposals import Outdate, Reading
from apps.learning.services.values import end_with
from apps.memories.models import Note
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject

_MOST_ALIKE = 20


def apply_later_ones(caller: Caller, subject: Subject, outcome: Outcome) -> None:
    """For the notes that a pass has just added. The caller holds the subject's lock."""
    added: dict[UUID, Result] = {
        entry["note_id"]: entry
        for heading, _, entry in outcome.entries
        if heading == "saved" and entry["action"] == "added"
    }
    if not added:
        return
    notes = list(subject.notes.filter(id__in=added, status=Note.Status.ACTIVE))
    read = subject.messages.filter(by_owner=True, confined=False, processed_at__isnull=False)
    if not (notes and read.filter(at__gt=min(note.said_at for note in notes)).exists()):
        return
    for note in notes:
        alike = similar(subject.id, indexing.KIND, note.text, limit=_MOST_ALIKE, embed=False)
        later = read.filter(id__in=[it.id for it in alike], at__gt=note.said_at).order_by("at")
        if any(_ends(caller, subject, note, message) for message in later):
            added[note.id]["action"] = "outdated"


def _ends(caller: Caller, subject: Subject, note: Note, message: Message) -> bool:
    said = readings.utterance(message)
    reading = Reading((said,), readings.known([note]))
    for proposal in extractors.by_rules(subject.agent, "after_turn", reading).extraction.proposals:
        if isinstance(proposal, Outdate):
            with suppress(Rejected):
                Checks([said], sensitive_allowed=True).source(said.id, proposal.quote)
                timeline = Timeline(caller, [note], {note.id: note.version})
                timeline.end(proposal.note_ids, said.at, proposal.quote)
                end_with(caller, note, said.at)
                return True
    return False
