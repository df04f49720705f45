"""What an agent was given, told from the audit log's ids. The log keeps no text and no query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from apps.audit import services as audit
from apps.audit.models import Entry
from apps.conversations import selectors as conversations
from apps.conversations.models import Message
from apps.dashboard.selectors.activity import RECALLS
from apps.knowledge import selectors as knowledge
from apps.knowledge.models import Passage
from apps.memories import selectors as memories
from apps.memories.models import Note, Revision, Summary
from apps.recall.items import Kind
from apps.schemas.fields import readable
from apps.schemas.models import FieldChange, FieldValue, Progress
from apps.teams import selectors as teams
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Channel, Subject

LONGEST_TURN = timedelta(hours=1)  # for a recall that named no thread, or one not yet stored


@dataclass(frozen=True)
class Seen:
    kind: str
    id: UUID
    text: str
    label: str = ""
    since: str = ""  # what became of it: edited, superseded, retired or rejected

    @property
    def page(self) -> str:
        return f"/memory/{self.id}" if self.kind == Kind.NOTE else f"/memory/{self.kind}/{self.id}"


@dataclass(frozen=True)
class Recall:
    id: UUID
    at: datetime
    call: str  # context or search
    thread_id: UUID | None
    items: list[Seen]
    gone: dict[str, int]  # by kind

    @property
    def total(self) -> int:
        return len(self.items) + sum(self.gone.values())


def recalls_of(caller: Caller, who: Identity, message: Message | None = None) -> QuerySet[Entry]:
    """All of a person's, or those of the turn that one of their messages belongs to."""
    caller.require(Ability.READ_MEMORY)
    if (subject := access.find_subject(caller, who)) is None:
        return Entry.objects.none()
    theirs = [subject.id, *subject.linked.values_list("id", flat=True)]
    found = Entry.objects.filter(
        workspace_id=caller.workspace_id, subject_id__in=theirs, event__in=RECALLS
    )
    if subject.channel != Channel.PREVIEW:  # elsewhere a member only looks
        found = found.exclude(actor_kind="member")
    return found.filter(_during_turn(message)) if message else found


def turn_of(message: Message) -> QuerySet[Message]:
    """From the user's message that it is or follows, up to their next one."""
    said = Message.objects.filter(thread=message.thread_id).order_by("position")
    asked = said.filter(role=Message.Role.USER).values_list("position", flat=True)
    turn = said.filter(position__gte=asked.filter(position__lte=message.position).last() or 0)
    following = asked.filter(position__gt=message.position).first()
    return turn if following is None else turn.filter(position__lt=following)


def _during_turn(message: Message) -> Q:
    """A recall belongs to the next messages that were handed over."""
    arrivals = list(turn_of(message).values_list("received_at", flat=True))
    began, ended = min(arrivals), max(arrivals)
    earlier = Message.objects.filter(subject=message.subject_id, received_at__lt=began)
    latest = earlier.order_by("-received_at").values_list("received_at", flat=True)
    in_thread = latest.filter(thread=message.thread_id).first() or message.thread.created_at
    anywhere = max(filter(None, [latest.first(), began - LONGEST_TURN]))
    named = Q(thread_id=message.thread_id, timestamp__gt=in_thread)
    unnamed = Q(thread_id=None, timestamp__gt=anywhere)
    return Q(timestamp__range=(min(in_thread, anywhere), ended)) & (named | unnamed)


def told(caller: Caller, who: Identity, entries: Sequence[Entry]) -> list[Recall]:
    """Each with its items as they were worded then. The read is audited."""
    if not (entries and (subject := access.find_subject(caller, who))):
        return []
    stores = _Stores(caller, subject, entries)
    found = []
    for entry in entries:
        items = list(stores.seen(entry))
        kinds = [item.kind for item in items]
        gone = {kind: n for kind, had in entry.counts.items() if (n := had - kinds.count(kind)) > 0}
        call = entry.event.removeprefix("recall.")
        found.append(Recall(entry.id, entry.timestamp, call, entry.thread_id, items, gone))
    ids = dict.fromkeys(item.id for recall in found for item in recall.items)
    audit.retrieved(caller, "recall.read", ids, agent_id=who.agent.id, subject_id=subject.id)
    return found


class _Stores:
    """Reads only this person's rows and the caller's shared ones, whatever ids the log holds."""

    def __init__(self, caller: Caller, subject: Subject, entries: Sequence[Entry]) -> None:
        agent, ids = subject.agent, {id_ for entry in entries for id_ in entry.object_ids}
        documents = Q(document__in=knowledge.attachments_of(caller, Identity.of(subject)))
        documents |= Q(document__in=knowledge.knowledge(caller, agent))
        messages = conversations.readable_messages(caller).filter(subject=subject)
        stores: list[QuerySet[Any]] = [
            subject.notes.filter(Note.RULE.kept(agent)).defer("sense"),
            subject.values.filter(FieldValue.RULE.kept(agent)),
            subject.progress.filter(Progress.RULE.kept(agent)),
            subject.summaries.filter(Summary.RULE.kept(agent)),
            messages.filter(Message.RULE.kept(agent)),
            Passage.objects.filter(documents).select_related("document").defer("document__text"),
        ]
        if caller.can(Ability.READ_SHARED):
            stores += [teams.all_entries(caller), memories.project_context(caller)]
        self._rows = {row.id: row for rows in stores for row in rows.filter(id__in=ids)}
        self._steps: dict[UUID, list[Any]] = {}
        for step in Revision.objects.filter(note__in=self._rows):
            self._steps.setdefault(step.note_id, []).append(step)
        changes = FieldChange.objects.filter(value__in=self._rows, event__in=_VALUE_CHANGES)
        for change in changes.order_by("id"):
            self._steps.setdefault(change.value_id, []).append(change)

    def seen(self, entry: Entry) -> Iterator[Seen]:
        for id_ in entry.object_ids:
            if (row := self._rows.get(id_)) and (item := self._as_of(row, entry.timestamp)):
                yield item

    def _as_of(self, row: Any, at: datetime) -> Seen | None:
        steps = self._steps.get(row.id, [])
        then = next((step for step in reversed(steps) if step.created_at <= at), None)
        later = next((step for step in steps if step.created_at > at), None)
        match row:
            case Note():
                text = then.text if then else row.text
                return Seen(Kind.NOTE, row.id, text, since=_fate(row, text, steps))
            case FieldValue():
                value = later.old if later else row.value
                since = "" if value == row.value else "edited"
                if value is None:  # that value was forgotten, and the field holds another
                    return None
                return Seen(Kind.PROFILE, row.id, readable(value), row.name, since)
            case Progress():
                return Seen(Kind.PROFILE, row.id, "Their stage and goals")
            case Summary():
                return Seen(Kind.SUMMARY, row.id, row.text)
            case Message():
                return Seen(Kind.MESSAGE, row.id, row.content, row.name or row.role)
            case Passage():
                return Seen(Kind.PASSAGE, row.id, row.text, row.document.name)
        since = "edited" if row.updated_at > at else ""  # these two keep no earlier wording
        if hasattr(row, "team_id"):
            return Seen(Kind.ENTRY, row.id, row.content, row.key, since)
        return Seen(Kind.PROJECT, row.id, row.text, since=since)


_VALUE_CHANGES = (FieldChange.Event.SET, FieldChange.Event.CLEARED, FieldChange.Event.CONVERTED)


def _fate(note: Note, served_as: str, steps: Sequence[Revision]) -> str:
    if note.status == Note.Status.ACTIVE:
        return "" if served_as == note.text else "edited"
    if steps and steps[-1].event == Revision.Event.REJECTED:
        return "rejected"
    return "merged" if note.merged else note.status
