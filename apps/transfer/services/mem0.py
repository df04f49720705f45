"""Imports what mem0's ``get_all`` returns, saved as JSON. A memory becomes a note."""

from datetime import UTC, datetime
from typing import Any

from django.utils import timezone
from django.utils.dateparse import parse_datetime

from apps.core import limits
from apps.core.errors import Invalid
from apps.language import storable
from apps.language.secrets import mask_secrets
from apps.memories import wording
from apps.memories.models import Note
from apps.memories.services import add_note
from apps.transfer.services.layout import Imported, Progress, at
from apps.workspaces import access
from apps.workspaces.api.serializers import EARLIEST
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent
from apps.workspaces.services import check_may_learn, ensure_subject

KEPT_AS_METADATA = ("categories", "agent_id", "app_id", "run_id")


def import_memories(
    caller: Caller,
    answer: Any,
    agent: Agent | None,
    who: Identity | None,
    progress: Progress | None,
) -> Imported:
    memories = answer.get("results") if isinstance(answer, dict) else answer
    if not isinstance(memories, list):
        raise Invalid("This is neither a memoryhub export nor what mem0's get_all returns.")
    if agent is None:
        raise Invalid("These are memories from mem0. Name the agent to import them into.")
    result, users = Imported(), set()
    for number, memory in enumerate(memories, 1):
        with at("memory", number):
            note, user = _read(memory)
            users.add(user)
            if who and len(users - {None}) > 1:
                raise Invalid("The file holds several users, and cannot go under one.")
            is_new = _save(caller, who or access.identify(caller, agent, user), note)
        (result.added if is_new else result.already_there)["notes"] += 1
        if progress:
            progress(number, len(memories))
    return result


def _read(memory: Any) -> tuple[Note, str | None]:
    if not isinstance(memory, dict) or not isinstance(text := memory.get("memory"), str):
        raise Invalid("Expected an object with its text under 'memory'.")
    user, metadata = memory.get("user_id"), memory.get("metadata") or {}
    if not (text.strip() and isinstance(user, str | None) and isinstance(metadata, dict)):
        raise Invalid("'memory' is not blank, 'user_id' is a string and 'metadata' an object.")
    metadata = {name: memory[name] for name in KEPT_AS_METADATA if memory.get(name)} | metadata
    limits.check_size(text, limits.VALUE_BYTES, "memory")
    storable.check_value(metadata, "metadata")
    created = _time(memory, "created_at") or timezone.now()
    said = _time(memory, "updated_at") or created
    text = mask_secrets(text.strip())
    return Note(
        text=text, metadata=metadata, created_at=created, said_at=said, valid_from=said
    ), user


def _time(memory: dict[str, Any], name: str) -> datetime | None:
    if not memory.get(name):
        return None
    try:
        moment = parse_datetime(memory[name])
    except (TypeError, ValueError):
        moment = None
    if moment is None:
        raise Invalid(f"'{name}' must be a time such as 2026-03-31T12:00:00Z.", field=name)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return min(max(moment, EARLIEST), timezone.now())


def _save(caller: Caller, who: Identity, note: Note) -> bool:
    note.subject, note.source = ensure_subject(caller, who), caller.kind
    notes = note.subject.notes
    if notes.filter(text_digest=wording.digest(note.text)).exists():
        return False
    check_may_learn(who)
    add_note(caller, note)
    return True
