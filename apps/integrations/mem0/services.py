"""What mem0's calls write and erase."""

import hashlib
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.conversations.content import ContentReader
from apps.conversations.services import add_messages
from apps.core.errors import Invalid
from apps.integrations.mem0.scope import Scope
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import locking
from apps.privacy import services as privacy
from apps.workspaces.api import json
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity


def learn_from(
    caller: Caller,
    who: Identity,
    messages: list[dict[str, Any]],
    metadata: dict[str, Any],
    timestamp: int | None,
) -> Job:
    """mem0 has no threads. Calls of one day with the same metadata count as one conversation."""
    at = timezone.now() if timestamp is None else datetime.fromtimestamp(timestamp, UTC)
    same = hashlib.sha256(json.dumps(sorted(metadata.items()))).hexdigest()[:12]
    return add_messages(
        caller,
        who,
        thread=f"mem0 {at:%Y-%m-%d} {same}",
        messages=[{"at": at, **message} for message in messages],
        metadata=metadata,
    ).job


def store_as_given(
    caller: Caller, who: Identity, messages: list[dict[str, Any]], metadata: dict[str, Any]
) -> Job:
    reader = ContentReader()
    pieces = [piece for message in messages for piece in reader.read(message)]
    texts = [piece.text for piece in pieces if piece.role in ("user", "assistant") and piece.text]
    if not texts:
        raise Invalid("With infer=false, send a user or assistant message with text.")
    details: dict[str, Any] = {"metadata": metadata} if metadata else {}
    statements = [memories.written(caller, text=text, raw=True, **details) for text in texts]
    notes = memories.write_notes(caller, who, statements)
    saved = [
        {"note_id": str(note.id), "action": "added" if created else "confirmed"}
        for note, created in notes
    ]
    return jobs.finished(
        "mem0.add",
        {"saved": saved},
        workspace_id=caller.workspace_id,
        agent_id=who.agent.id,
        subject_id=notes[0][0].subject_id,
    )


def update(caller: Caller, note: Note, **changes: Any) -> Note:
    """New metadata replaces the old, apart from the ``run_id`` that is kept among it."""
    if "metadata" in changes and "run_id" in note.metadata:
        changes["metadata"] = changes["metadata"] | {"run_id": note.metadata["run_id"]}
    return memories.edit_note(caller, note, **changes)


@transaction.atomic
def delete_all(caller: Caller, selected: Scope) -> None:
    """A scope that only names users forgets all about them. A narrower one forgets its notes."""
    if len(selected.people) > 1:
        locking.in_any_order(caller)
    for who in selected.people:
        theirs = selected.notes.filter(subject__digest=who.digest)
        if not selected.narrowed:
            privacy.forget_subject(caller, who)
        elif ids := list(theirs.values_list("id", flat=True)):
            privacy.forget_facts(caller, who, notes=ids)
