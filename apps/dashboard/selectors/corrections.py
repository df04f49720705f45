"""How often people put right what was learned, so that an owner can judge the reader."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.memories.models import BY_HAND, Note, Revision

LEARNED = (Note.Source.EXTRACTED, Note.Source.REQUESTED, Note.Source.REVIEW, Note.Source.ASSISTANT)
_REWORDED = (Note.Source.MEMBER, Note.Source.USER, Note.Source.KEY)  # an edit credits the editor


@dataclass(frozen=True)
class Corrections:
    learned: int
    rejected: int  # this and the next two are of those learned, and count a note once
    edited: int
    retired: int
    missed: int  # notes that a person had to pick from a message

    @property
    def corrected(self) -> int:
        return self.rejected + self.edited + self.retired

    @property
    def rate(self) -> float | None:
        return self.corrected / self.learned if self.learned else None


def corrections(notes: QuerySet[Note], since: datetime, sources: Counter[str]) -> Corrections:
    """Of the notes that were made since then, which ``sources`` counts by their present source."""
    steps = Revision.objects.filter(note=OuterRef("id"))
    touched = Revision.objects.filter(BY_HAND, created_at__gte=since).values("note")
    by_reader = Exists(steps.filter(event=Revision.Event.CREATED, actor_kind="system"))
    found = notes.filter(
        Q(source__in=LEARNED) | (Q(source__in=_REWORDED) & by_reader),
        id__in=touched,
        created_at__gte=since,
    ).annotate(
        was_rejected=Exists(steps.filter(event=Revision.Event.REJECTED)),
        was_retired=Exists(steps.filter(BY_HAND, event=Revision.Event.RETIRED)),
    )
    counts: Counter[str] = Counter()
    columns = found.values_list("source", "status", "was_rejected", "was_retired")
    for source, status, was_rejected, was_retired in columns:
        is_reworded, is_retired = source in _REWORDED, status == Note.Status.RETIRED
        counts["reworded"] += is_reworded
        if was_rejected and (is_retired or is_reworded):
            counts["rejected"] += 1
        elif is_reworded:
            counts["edited"] += 1
        elif is_retired and was_retired:
            counts["retired"] += 1
    learned = sum(sources[source] for source in LEARNED) + counts["reworded"]
    missed = sources[Note.Source.TAUGHT]
    return Corrections(learned, counts["rejected"], counts["edited"], counts["retired"], missed)
