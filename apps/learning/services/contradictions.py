from apps.audit import services as audit
from apps.learning.models import Contradiction
from apps.memories.models import Note
from apps.workspaces.callers import Caller


def open_between(caller: Caller, one: Note, other: Note) -> Contradiction | None:
    """None if the pair is known already. The caller must hold the subject's lock."""
    first, second = sorted((one, other), key=lambda note: note.id)
    contradiction, created = Contradiction.objects.get_or_create(
        first=first, second=second, defaults={"subject": one.subject}
    )
    if not created:
        return None
    audit.stored(
        caller,
        "contradiction.open",
        [contradiction.id, first.id, second.id],
        agent_id=one.subject.agent_id,
        subject_id=one.subject_id,
    )
    return contradiction
