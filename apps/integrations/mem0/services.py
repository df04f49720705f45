"""What mem0's calls write and erase."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.conversations.content import ContentReader
from apps.conversations.models import Message
from apps.conversations.services import add_messages
from apps.core.errors import Invalid
from apps.integrations.mem0.filters import LABELS
from apps.integrations.mem0.scope import Scope
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import locking
from apps.privacy import services as privacy
from apps.transfer.services import expiry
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
    caller: Caller,
    who: Identity,
    messages: list[dict[str, Any]],
    metadata: dict[str, Any],
    timestamp: int | None,
) -> Job:
    reader = ContentReader()
    pieces = [piece for message in messages for piece in reader.read(message)]
    texts = [piece.text for piece in pieces if piece.role in ("user", "assistant") and piece.text]
    if not texts:
        raise Invalid("With infer=false, send a user or assistant message with text.")
    details: dict[str, Any] = {"metadata": metadata} if metadata else {}
    statements = [memories.written(caller, text=text, raw=True, **details) for text in texts]
    if timestamp is not None:
        at = min(datetime.fromtimestamp(timestamp, UTC), timezone.now())
        statements = [replace(said, said_at=at) for said in statements]
    notes = memories.write_notes(caller, who, statements)
    if expiry.is_past(metadata):
        expiry.retire_expired(notes[0][0].subject.notes.all())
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
    """New metadata replaces the old, apart from what mem0 keeps beside it."""
    changes.pop("timestamp", None)
    own = {name: it for name, it in note.metadata.items() if name in (*LABELS, expiry.KEY)}
    if "metadata" in changes:
        changes["metadata"] = changes["metadata"] | own
    if "expiration_date" in changes:
        metadata = changes.get("metadata", note.metadata)
        lasting = {name: it for name, it in metadata.items() if name != expiry.KEY}
        changes["metadata"] = lasting | expiry.as_metadata(changes.pop("expiration_date"))
    edited = memories.edit_note(caller, note, **changes)
    if expiry.is_past(edited.metadata):
        return memories.retire_note(caller, edited)
    return memories.reactivate_note(caller, edited) if expiry.is_past(own) else edited


@transaction.atomic
def delete(caller: Caller, found: Collection[Note | Message]) -> None:
    subjects = {each.subject_id: each.subject for each in found}
    if len(subjects) > 1:
        locking.in_any_order(caller)
    for subject in subjects.values():
        theirs = [each for each in found if each.subject_id == subject.id]
        privacy.forget_facts(
            caller,
            Identity.of(subject),
            notes=[each.id for each in theirs if isinstance(each, Note)],
            messages=[each.id for each in theirs if isinstance(each, Message)],
        )


@transaction.atomic
def delete_all(caller: Caller, selected: Scope) -> None:
    """A scope that only names users forgets all about them. A narrower one forgets its matches."""
    if selected.narrowed:
        delete(caller, [*selected.notes, *selected.messages])
        return
    if selected.named is None:
        raise Invalid("A wildcard cannot forget every user. Name them.", field="user_id")
    if len(selected.named) > 1:
        locking.in_any_order(caller)
    for who in selected.named:
        privacy.forget_subject(caller, who)
