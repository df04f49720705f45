"""Imports what mem0's ``get_all`` returns, saved as JSON. A memory becomes a note."""

from datetime import datetime
from functools import cache
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.core import limits
from apps.core.errors import Invalid
from apps.language import storable
from apps.language.secrets import mask_secrets
from apps.learning.builtin import KINDS
from apps.memories import wording
from apps.memories.models import Note
from apps.memories.services import write_notes
from apps.memories.services.planning import sense_of
from apps.memories.statements import Statement
from apps.transfer.services import expiry
from apps.transfer.services.erased import Erased, Since
from apps.transfer.services.layout import Imported, Progress, at
from apps.transfer.services.values import time_in
from apps.workspaces import access
from apps.workspaces.api.serializers import EARLIEST
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent
from apps.workspaces.services import check_may_learn

KEPT_AS_METADATA = ("categories", "agent_id", "app_id", "run_id")
_KINDS = {kind: kind for kind in Note.Kind.values} | {"user_preferences": "preference"}


def import_memories(
    caller: Caller,
    answer: Any,
    agent: Agent | None,
    who: Identity | None,
    since: Since,
    progress: Progress | None,
) -> Imported:
    memories = answer.get("results") if isinstance(answer, dict) else answer
    if not isinstance(memories, list):
        raise Invalid(
            "This is neither a memoryhub export, nor conversations or messages with a 'role' and "
            "'content', nor what mem0's get_all returns."
        )
    if agent is None:
        raise Invalid("These are memories from mem0. Name the agent to import them into.")
    # The whole file is checked first. Then each memory is read with no lock held, and committed.
    result, users, erasures, wanted = Imported(), set(), cache(since.of_user), []
    may_learn = cache(check_may_learn)
    for number, memory in enumerate(memories, 1):
        with at("memory", number):
            note, user = _read(memory)
            users.add(user)
            if who and len(users - {None}) > 1:
                raise Invalid("The file holds several users, and cannot go under one.")
            person = who or access.identify(caller, agent, user)
            # The file has no date, so each memory counts from its own, or else as old.
            said_at = time_in(memory, "updated_at") or time_in(memory, "created_at") or EARLIEST
            if _was_erased(erasures(person), note, said_at) or expiry.is_past(note.metadata):
                result.skipped["notes"] += 1
            elif _is_there(caller, person, note):
                result.already_there["notes"] += 1
            else:
                may_learn(person)
                wanted.append((person, note, said_at))
    for done, (person, note, said_at) in enumerate(wanted, 1):
        with transaction.atomic():
            access.one(access.agents(caller), id=agent.id)  # it may have been erased meanwhile
            counts = result.added if _save(caller, person, note) else result.already_there
            if _was_erased(since.of_user(person), note, said_at):  # while the import ran
                transaction.set_rollback(True)
                counts = result.skipped
        counts["notes"] += 1
        if progress:
            progress(done, len(wanted))
    return result


def _was_erased(gone: Erased, note: Note, said_at: datetime) -> bool:
    return gone.took_user(said_at) or gone.took_text(note.text, said_at)


def _is_there(caller: Caller, who: Identity, note: Note) -> bool:
    """An import neither confirms a note nor brings one back."""
    known = access.find_subject(caller, who)
    return bool(known and known.notes.filter(text_digest=wording.digest(note.text)).exists())


def _read(memory: Any) -> tuple[Note, str | None]:
    if not isinstance(memory, dict) or not isinstance(text := memory.get("memory"), str):
        raise Invalid("Expected an object with its text under 'memory'.")
    user, metadata = memory.get("user_id"), memory.get("metadata") or {}
    if not (text.strip() and isinstance(user, str | None) and isinstance(metadata, dict)):
        raise Invalid("'memory' is not blank, 'user_id' is a string and 'metadata' an object.")
    metadata = {name: memory[name] for name in KEPT_AS_METADATA if memory.get(name)} | metadata
    metadata |= expiry.as_metadata(memory.get("expiration_date") or None)
    limits.check_size(text, limits.VALUE_BYTES, "memory")
    storable.check_value(metadata, "metadata")
    created = time_in(memory, "created_at") or timezone.now()
    said = time_in(memory, "updated_at") or created
    text = mask_secrets(text.strip())
    return Note(
        text=text, metadata=metadata, created_at=created, said_at=said, valid_from=said
    ), user


def _save(caller: Caller, who: Identity, note: Note) -> bool:
    if _is_there(caller, who, note):
        return False
    sense = sense_of(note.text)
    kind = _kind(note.metadata.get("categories"), sense.topic if sense else "")
    details = {"metadata": note.metadata, "created_at": note.created_at, "kind": kind}
    said = Statement(note.text, note.said_at, caller.kind, sense, details)
    return write_notes(caller, who, [said], embed=False)[0][1]


def _kind(categories: Any, topic: str) -> str:
    """A category that names a kind decides. Otherwise its topic does, as for a learned note."""
    named = categories if isinstance(categories, list) else []
    kinds = (_KINDS.get(str(category)) for category in named)
    return next(filter(None, kinds), KINDS.get(topic, Note.Kind.FACT.value))
