"""Finds the thread that a resent conversation belongs to, and what is new in it.

Only what follows the assistant's last message is ever stored. Earlier messages were stored by an
earlier call, and if they are missing now, someone had them forgotten.
"""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from apps.conversations import selectors
from apps.conversations.models import Message
from apps.conversations.speakers import is_guest
from apps.core import limits
from apps.integrations.chat.history import HALF_ID, History, Json, Line
from apps.language.sentences import sentence_spans
from apps.privacy.redaction import Statement, Terms, terms_of
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity


@dataclass(frozen=True)
class Heard:
    """What one call adds to a thread."""

    thread: str
    query: str
    messages: Sequence[Json]
    from_mcp: Sequence[str] = ()
    throwaway: bool = False
    withdrawn: Terms = frozenset()  # what gives away the resent words that are no longer stored
    reply_id: Callable[[Json], str] = lambda reply: ""


def place(
    caller: Caller,
    who: Identity,
    history: History,
    *,
    thread: str | None,
    throwaway: bool,
    is_retry: bool,
) -> Heard:
    own = Message.objects.filter(access.person_scope(caller, who, "subject"))
    name = thread or _continued(own, history, is_retry)
    name = name or _opened(caller, who, history, throwaway, is_retry)
    stored = own.filter(thread__name=name).order_by("-position")
    suffix = _repetition(stored, history) if thread else ""
    asked = [line for line in history.lines if line.role == "user"][-1:]
    candidates = [*(line for line in asked if line not in history.unanswered), *history.unanswered]
    known = stored.filter(external_id__in=[line.id + suffix for line in candidates])
    known_ids = set(known.values_list("external_id", flat=True))
    new = [line for line in history.unanswered if line.id + suffix not in known_ids]
    # A repeat is not stored again, but tells `add_messages` which turn these belong to.
    handed = [line for line in candidates if line in new or line.id + suffix in known_ids]
    return Heard(
        thread=name,
        query=asked[0].text if asked else "",
        messages=[line.to_store() | {"id": line.id + suffix} for line in handed],
        from_mcp=[piece.text for line in history.lines for piece in line.pieces if piece.from_mcp],
        throwaway=throwaway,
        withdrawn=_withdrawn(stored, history.lines, new),
        reply_id=lambda reply: history.next_line(reply).id + suffix,
    )


def is_a_guests_turn(caller: Caller, who: Identity, history: History) -> bool:
    names = [str(line.message.get("name", "")) for line in history.lines if line.role == "user"]
    if not (names and names[-1]):
        return False
    subject = access.find_subject(caller, who)
    return is_guest((subject and subject.speaker) or next(filter(None, names)), names[-1])


def _continued(own: QuerySet[Message], history: History, is_retry: bool) -> str | None:
    """The thread with the last reply in it. A client may have dropped the oldest messages."""
    replies = [line for line in history.lines if line.role == "assistant"]
    if not replies:
        return None
    alike = own.filter(external_id__startswith=replies[-1].id[:HALF_ID]).alias(
        is_exact=Q(external_id=replies[-1].id), is_last=Q(position=F("thread__length") - 1)
    )
    repeated = own.filter(external_id__in=[line.id for line in history.unanswered])
    alike = alike.alias(is_repeat=Q(thread__in=repeated.values("thread")))
    # Conversations that are the same so far each have a thread, and each takes one that waits.
    ties = ("-is_repeat", "-is_last") if is_retry else ("-is_last", "-is_repeat")
    return alike.order_by("-is_exact", *ties, "-id").values_list("thread__name", flat=True).first()


def _opened(
    caller: Caller, who: Identity, history: History, throwaway: bool, is_retry: bool
) -> str:
    """A thread named after the first message. Many conversations open with the same "Hi"."""
    said = [line for line in history.lines if line.role == "user"]
    stem = f"chat-{history.digest(said[0].text if said else '', throwaway)}"
    namesakes = selectors.threads_of(caller, who).filter(name__startswith=stem)
    latest = namesakes.order_by("id").last() if is_retry or len(said) > 1 else None
    # A later call comes here if the client has reworded the reply that would lead to its thread.
    if latest and (len(said) > 1 or latest.messages.filter(role=Message.Role.USER).count() == 1):
        return latest.name
    return f"{stem}-{secrets.token_hex(4)}"


def _repetition(stored: QuerySet[Message], history: History) -> str:
    """For a client that sends one message at a time: a second "yes" is a retry only if nothing
    else was said in between."""
    if len(history.lines) != 1:
        return ""
    first, said = history.lines[0].id, stored.filter(role=Message.Role.USER)
    if not said.filter(external_id=first).exists():
        return ""
    latest = said[0]
    is_retry = latest.external_id.startswith(first)
    return latest.external_id.removeprefix(first) if is_retry else f"-{latest.position}"


def _withdrawn(stored: QuerySet[Message], lines: Sequence[Line], new: Sequence[Line]) -> Terms:
    new_ids = {line.id for line in new}
    resent = [line for line in lines if line.id not in new_ids and line.role != "tool"]
    if not resent:
        return frozenset()
    contents = stored.values_list("content", flat=True)[: 2 * limits.MESSAGES_PER_CALL]
    held = {text.strip() for text in [*contents, *(line.text for line in new)]}
    missing = [line for line in resent if line.text.strip() not in held]
    found = frozenset().union(*(terms for line in missing for terms in _giveaways(line)))
    return found.difference(*map(terms_of, held)) if found else found


def _giveaways(line: Line) -> Iterator[Terms]:
    for start, end in sentence_spans(line.text):
        statement = Statement(line.text[start:end])
        # The assistant's own words matter only where they name something from memory.
        yield from [statement.key] if line.role == "user" else statement.names
