from datetime import timedelta
from typing import Any

from django.core import signing
from django.db.models import CharField, Q
from django.db.models.functions import Cast

from apps.audit import services as audit
from apps.core.errors import Invalid, NotFound
from apps.integrations.tools.base import (
    Result,
    Session,
    arguments,
    count,
    has_user,
    memory_is_on,
    string,
    tool,
)
from apps.integrations.tools.guards import check_recordable
from apps.memories import selectors, services
from apps.memories.models import Note
from apps.privacy import services as privacy
from apps.recall.items import Item, Kind, read_handle
from apps.recall.services.recording import record_use
from apps.workspaces.callers import Ability

TIME_TO_CONFIRM = timedelta(minutes=30)


@tool(
    Ability.WRITE_MEMORY,
    has_user,
    memory_is_on,
    takes=arguments(
        "text",
        text=string("One short statement that stands alone, in the user's language."),
        kind=string("Default: fact.", enum=Note.Kind.values),
        key=string("A stable name such as 'employer'. Writing the same key replaces the note."),
        entities={
            "type": "array",
            "description": "Names of the people, products or things it is about.",
            "items": {"type": "string", "minLength": 1},
            "maxItems": 20,
        },
    ),
)
def record_agent_user_memory(session: Session, text: str, **details: Any) -> Result:
    """Remember one lasting fact, preference, correction or definition about this user, from what
    they said or attached. Not for one-off requests, guesses, secrets or tool output."""
    check_recordable(
        session, text, " ".join([details.get("key", ""), *details.get("entities", ())])
    )
    note, created = services.write_note(
        session.caller, session.person, text=text, source=Note.Source.TOOL, **details
    )
    return {"status": "saved" if created else "updated", "memory": _shown(note)}


@tool(
    Ability.READ_MEMORY,
    has_user,
    memory_is_on,
    takes=arguments("entity", entity=string("A name, such as 'Pixel 8'."), limit=count(20, 100)),
)
def find_memories_by_entity(session: Session, entity: str, limit: int = 20) -> Result:
    """List what is remembered about this user that names a given person, product or thing, newest
    first. To search by meaning, use search_memory."""
    found: list[Note] = []
    if session.subject:
        notes = selectors.servable_notes(session.subject)
        naming = Q(text__icontains=entity.strip()) | Q(entities__icontains=entity.strip())
        found = list(notes.filter(naming).order_by("-said_at")[:limit])
        if session.caller.kind != "member":  # in the playground, which changes no count
            record_use(session.subject, [note.id for note in found])
    audit.retrieved_rows(session.caller, "note.find", found, agent_id=session.agent.id)
    return {"memories": [_shown(note) for note in found]}


@tool(
    Ability.READ_MEMORY,
    has_user,
    memory_is_on,
    takes=arguments(
        kind=string("Only this kind.", enum=Note.Kind.values),
        limit=count(50, 200),
        offset={"type": "integer", "minimum": 0, "maximum": 10**6, "description": "To read on."},
    ),
)
def list_memories(session: Session, kind: str = "", limit: int = 50, offset: int = 0) -> Result:
    """List all that is remembered about this user, newest first, such as when they ask what you
    know about them. If next_offset is not null, there are more."""
    notes = selectors.servable_notes(session.subject) if session.subject else Note.objects.none()
    notes = (notes.filter(kind=kind) if kind else notes).order_by("-said_at", "-id")
    found, total = list(notes[offset : offset + limit]), notes.count()
    audit.retrieved_rows(session.caller, "note.list", found, agent_id=session.agent.id)
    next_offset = offset + limit if offset + limit < total else None
    return {"memories": list(map(_shown, found)), "total": total, "next_offset": next_offset}


@tool(
    Ability.WRITE_MEMORY,
    has_user,
    takes=arguments("id", id=string("The memory's id, or its handle such as m:7f3k2abc.")),
)
def forget_memory(session: Session, id: str) -> Result:
    """Erase one memory for good, with the words it came from, when the user asks you to forget it.
    If a fact merely changed, record the new one instead."""
    notes = selectors.notes_of(session.caller, session.person)
    notes = notes.alias(id_text=Cast("id", CharField()))
    handle = read_handle(id.strip("[] "))
    if handle and handle[0] == Kind.NOTE:
        note = notes.filter(id_text__endswith=handle[1]).first()
    else:
        note = notes.filter(id_text=id.strip().lower()).first()
    if note is None:
        raise NotFound("This user has no such memory. Find its id with search_memory.")
    receipt = privacy.forget_note(session.caller, note, thread=session.thread_name)
    return {"status": "forgotten", "receipt_id": receipt.id}


@tool(
    Ability.WRITE_MEMORY,
    has_user,
    takes=arguments(confirmation=string("The code that the first call returned.")),
)
def forget_me(session: Session, confirmation: str = "") -> Result:
    """Erase everything remembered about this user, for good, only when they ask for that
    themselves. The first call erases nothing and returns a code. Once the user has confirmed, call
    again with that code."""
    # Tied to the subject's id, so that a code cannot erase what is learned after it was used.
    subject_id = session.subject.id if session.subject else None
    signer = signing.TimestampSigner(salt=f"forget_me:{session.person.digest}:{subject_id}")
    if not confirmation:
        return {
            "status": "needs_confirmation",
            "confirmation": signer.sign("erase"),
            "next": "Nothing is erased yet. Tell the user that this cannot be undone. If they "
            "agree, call forget_me again with this confirmation.",
        }
    try:
        signer.unsign(confirmation, max_age=TIME_TO_CONFIRM)
    except signing.BadSignature:
        raise Invalid(
            "That confirmation is wrong or has expired. Call forget_me without one for a new code.",
            field="confirmation",
        ) from None
    receipt = privacy.forget_subject(session.caller, session.person, thread=session.thread_name)
    return {"status": "forgotten", "receipt_id": receipt.id, "erased": receipt.erased}


def _shown(note: Note) -> Result:
    cite = Item(Kind.NOTE, note.id, note.text, note.said_at).cite
    return {"id": note.id, "text": note.text, "kind": note.kind, "at": note.said_at, "cite": cite}


TOOLS = [record_agent_user_memory, find_memories_by_entity, list_memories, forget_memory, forget_me]
