"""How far a note can be relied on, and why. It is derived when read, so it is never stale."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from django.db.models import Q

from apps.conversations.models import Feedback
from apps.core.ids import handle_of
from apps.memories.models import Contradiction, Note
from apps.memories.selectors import OPEN

# A person chose these words. Every other source is a program's reading, and starts one lower.
_DELIBERATE = (Note.Source.REQUESTED, Note.Source.TAUGHT, Note.Source.USER, Note.Source.MEMBER)
_MOST_RATINGS_READ = 500


@dataclass(frozen=True)
class Reason:
    code: str
    effect: int  # in steps of trust, up or down
    text: str


@dataclass(frozen=True)
class Trust:
    level: Literal["low", "medium", "high"]
    reasons: list[Reason]


def trust_of(notes: Sequence[Note]) -> dict[UUID, Trust]:
    """In two queries, for notes that came from a selector."""
    if not notes:
        return {}
    ids = [note.id for note in notes]
    sides = Contradiction.objects.filter(OPEN, Q(first__in=ids) | Q(second__in=ids))
    disputes = Counter(side for pair in sides.values_list("first", "second") for side in pair)
    ratings = _ratings(notes)
    return {
        note.id: _weigh(note, disputes[note.id], ratings[note.id, "up"], ratings[note.id, "down"])
        for note in notes
    }


def attach(notes: Sequence[Note]) -> None:
    """Give each note its ``trust``, for a serializer or a template."""
    found = trust_of(notes)
    for note in notes:
        vars(note)["trust"] = found[note.id]


def _ratings(notes: Iterable[Note]) -> Counter[tuple[UUID, str]]:
    """How the replies that cite each note were rated. A reply's latest rating counts."""
    by_subject: dict[UUID, list[Note]] = {}
    for note in notes:
        by_subject.setdefault(note.subject_id, []).append(note)
    rated = Feedback.objects.filter(
        subject__in=by_subject, confined=False, message__content__icontains="m:"
    )
    latest = rated.order_by("-message_id", "-id").distinct("message_id")[:_MOST_RATINGS_READ]
    counts: Counter[tuple[UUID, str]] = Counter()
    for subject_id, rating, reply in latest.values_list("subject", "rating", "message__content"):
        cited = (it for it in by_subject[subject_id] if f"m:{handle_of(it.id)}" in reply.lower())
        counts.update((note.id, rating) for note in cited)
    return counts


def _weigh(note: Note, disputes: int, ups: int, downs: int) -> Trust:
    reasons = [Reason("source", int(note.source in _DELIBERATE), f"{note.get_source_display()}.")]
    if count := note.confirmations:
        reasons.append(Reason("confirmed", min(count, 2), f"Said again {_times(count)}."))
    if ups:
        reasons.append(Reason("rated_up", 1, f"A reply that cites it was rated up {_times(ups)}."))
    if downs:
        text = f"A reply that cites it was rated down {_times(downs)}."
        reasons.append(Reason("rated_down", -min(downs, 3), text))
    steps = sum(reason.effect for reason in reasons)
    if disputes:
        reasons.append(Reason("contradicted", -max(steps + 1, 1), "Another note contradicts it."))
        return Trust("low", reasons)
    return Trust("high" if steps > 0 else "low" if steps < 0 else "medium", reasons)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
