import hashlib
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.conversations.content import ContentReader
from apps.conversations.services import add_messages
from apps.core import jobs
from apps.core.api import json
from apps.core.errors import Invalid
from apps.core.models import Job
from apps.learning.services import record_note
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
        note_metadata=metadata,
    ).job


@transaction.atomic
def store_as_given(
    caller: Caller, who: Identity, messages: list[dict[str, Any]], metadata: dict[str, Any]
) -> Job:
    reader = ContentReader()
    pieces = [piece for message in messages for piece in reader.read(message)]
    texts = [piece.text for piece in pieces if piece.role in ("user", "assistant") and piece.text]
    if not texts:
        raise Invalid("With infer=false, send a user or assistant message with text.")
    details: dict[str, Any] = {"metadata": metadata} if metadata else {}
    saved = []
    for text in texts:
        note, created = record_note(caller, who, text=text, **details)
        saved.append({"note_id": str(note.id), "action": "added" if created else "confirmed"})
    return jobs.finished(
        "mem0.add",
        {"saved": saved},
        workspace_id=caller.workspace_id,
        agent_id=who.agent.id,
        subject_id=note.subject_id,
    )
