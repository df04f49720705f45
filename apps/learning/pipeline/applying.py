"""Checks proposals and applies those that pass, under the subject's lock."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from apps.core.limits import NAME_CHARS, repaired
from apps.language.secrets import find_secret
from apps.learning import catalog
from apps.learning.checks import Checks, Rejected
from apps.learning.pipeline import fields, forgetting, readings
from apps.learning.pipeline.extractors import Findings
from apps.learning.pipeline.outcome import Outcome
from apps.learning.pipeline.timeline import Timeline
from apps.learning.proposals import (
    Forget,
    Outdate,
    Proposal,
    Reading,
    SaveNote,
    SetField,
    Utterance,
)
from apps.learning.services.values import end_with
from apps.memories import wording
from apps.memories.models import Evidence, Note
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject

# A note is stamped before it commits, so one that a snapshot missed can look this much older.
_SLOWEST_COMMIT = timedelta(seconds=5)


@dataclass(frozen=True)
class Snapshot:
    """What an extractor is shown, with the versions that its proposals will rest on."""

    reading: Reading
    versions: dict[UUID, int]
    taken_at: datetime


def snapshot(
    subject: Subject, utterances: Sequence[Utterance], earlier_requests: Sequence[str] = ()
) -> Snapshot:
    taken_at, notes = timezone.now(), readings.notes_to_show(subject, utterances)
    reading = Reading(
        utterances=tuple(utterances),
        notes=readings.known(notes),
        fields=readings.fields_of(subject),
        focus=subject.agent.focus_instructions,
        earlier_requests=tuple(earlier_requests),
    )
    return Snapshot(reading, {note.id: note.version for note in notes}, taken_at)


class Applier:
    def __init__(
        self,
        caller: Caller,
        subject: Subject,
        utterances: Sequence[Utterance],
        seen: Snapshot,
        outcome: Outcome,
    ) -> None:
        self.caller, self.subject, self.seen, self.outcome = caller, subject, seen, outcome
        self.checks = Checks(utterances, sensitive_allowed=subject.agent.sensitive_topics)
        recent = Q(status=Note.Status.ACTIVE, updated_at__gte=seen.taken_at - _SLOWEST_COMMIT)
        notes = list(readings.with_sources(subject.notes.filter(Q(id__in=seen.versions) | recent)))
        self.timeline = Timeline(caller, notes, seen.versions)
        self._retired: set[tuple[UUID, str]] = set()  # words that repeat a retired note
        self.is_stale = seen.versions != {note.id: note.version for note in notes}

    def apply(self, findings: Findings) -> None:
        proposals = findings.extraction.proposals
        # Forgetting comes last, so that it also reaches what this very pass has saved.
        for proposal in sorted(
            proposals, key=lambda it: (isinstance(it, Forget), self.checks.place(it.source_id))
        ):
            try:
                self._apply(proposal, by_model=findings.extractor == "model")
            except Rejected as rejected:
                if rejected.reason == "retired":
                    self._retired.add((proposal.source_id, proposal.quote))
                self.outcome.reject(proposal.source_id, rejected.reason)

    def draft(
        self, proposal: SaveNote, *, by_model: bool, in_review: bool = False
    ) -> tuple[Note, Evidence]:
        """The unsaved note and its evidence, if the proposal passes every check."""
        may_be_recovery = in_review and proposal.kind == Note.Kind.RECOVERY
        source = self.checks.source(
            proposal.source_id, proposal.quote, may_be_recovery=may_be_recovery
        )
        text = repaired(proposal.text).strip()
        if not text:
            raise Rejected("malformed")
        quote = self.checks.quote_to_keep(text, proposal.quote, source)
        named = [*proposal.replaces, *proposal.conflicts_with, *filter(None, [proposal.repeats])]
        known = [note.text for note in self.timeline.targets(named)]
        self.checks.check_support(proposal, source, known, by_model=by_model)
        origin = Note.Source.REVIEW if in_review else Note.Source.EXTRACTED
        note = Note(
            subject=self.subject,
            text=text,
            text_digest=wording.digest(text),
            kind=proposal.kind,
            scope=Note.Scope.PROJECT if proposal.useful_to_all else Note.Scope.USER,
            entities=list(filter(None, map(label, proposal.entities))),
            slot=label(proposal.slot).casefold(),
            value=label(proposal.value).casefold(),
            source=Note.Source.REQUESTED if self.checks.was_requested(quote, source) else origin,
            metadata=self._metadata_for(source.id),
            said_at=source.at,
            valid_from=min(proposal.valid_from or source.at, source.at),
        )
        alike = Q(text_digest=note.text_digest) | (Q(slot=note.slot) if note.slot else Q())
        merges = Q(source=Note.Source.MERGED, status=Note.Status.ACTIVE)
        self.timeline.include(readings.with_sources(self.subject.notes.filter(alike | merges)))
        (note.catalog_objects,) = catalog.objects_in(self.subject.agent, [note])
        link = "feedback_id" if source.role == "feedback" else "message_id"
        return note, Evidence(quote=quote, said_at=source.at, **{link: source.id})

    def _metadata_for(self, source_id: UUID) -> dict[str, Any]:
        threads = self.subject.threads.filter(messages=source_id)
        return next(iter(threads.values_list("note_metadata", flat=True)), {})

    def report(self, source_id: UUID, touched: Sequence[tuple[Note, str]]) -> None:
        for note, action in touched:
            self.outcome.add("saved", source_id, note_id=note.id, action=action)

    def _apply(self, proposal: Proposal, *, by_model: bool) -> None:
        if isinstance(proposal, SaveNote):
            note, evidence = self.draft(proposal, by_model=by_model)
            self.report(proposal.source_id, self.timeline.enter(note, evidence, proposal))
        elif isinstance(proposal, Outdate):
            source = self.checks.source(proposal.source_id, proposal.quote)
            ended = self.timeline.end(proposal.note_ids, source.at, proposal.quote)
            for note in ended:
                end_with(self.caller, note, source.at)
            self.report(source.id, [(note, "ended") for note in ended])
        elif isinstance(proposal, SetField):
            if (proposal.source_id, proposal.quote) in self._retired:
                raise Rejected("retired")
            fields.apply(self.caller, self.subject, proposal, self.checks, self.outcome)
        elif isinstance(proposal, Forget):
            if by_model:  # what the rules find was forgotten before anything was read
                as_read = Checks(self.seen.reading.utterances, sensitive_allowed=True)
                forgetting.apply(self.caller, self.subject, proposal, as_read, self.outcome)
        else:
            raise Rejected("not_asked")  # a real request to be erased never gets this far


def label(text: str) -> str:
    label = repaired(text).strip()[:NAME_CHARS]
    return "" if find_secret(label) else label
