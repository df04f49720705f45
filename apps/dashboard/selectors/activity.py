"""How much was learned and recalled, by day. Counts span every user, and hold no content."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from uuid import UUID

from django.core.cache import cache
from django.db.models import Count, IntegerField, QuerySet, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, TruncDate
from django.utils import timezone

from apps.audit.models import Entry
from apps.memories.models import Note
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent

RECALLS = ("recall.context", "recall.search")
LONGEST_TRANSACTION = timedelta(minutes=5)


@dataclass(frozen=True)
class Activity:
    days: list[date]
    learned: list[int]  # notes still kept, by the day they were said
    recalled: list[int]  # notes handed to an agent


def activity(
    caller: Caller, agent: Agent | None = None, who: Identity | None = None, *, days: int = 30
) -> Activity:
    """Of the workspace, an agent, or one of its users."""
    caller.require(Ability.READ_SETTINGS)
    notes = Note.objects.filter(subject__agent__in=access.agents(caller))
    recalls = Entry.objects.filter(workspace_id=caller.workspace_id, event__in=RECALLS)
    recalls = recalls.exclude(actor_kind="member")  # who only look; a "user" is in a public chat
    if agent := agent or caller.agent:
        notes, recalls = notes.filter(subject__agent=agent), recalls.filter(agent_id=agent.id)
    subject = access.find_subject(caller, who) if who else None
    if subject:
        notes, recalls = notes.filter(subject=subject), recalls.filter(subject_id=subject.id)
    elif who:
        notes, recalls = notes.none(), recalls.none()

    today = datetime.combine(timezone.now().date(), time(), UTC)
    start = today - timedelta(days=days - 1)
    said = notes.filter(said_at__gte=start).annotate(day=TruncDate("said_at"))
    learned = dict(said.values_list("day").annotate(Count("id")))
    whose = (agent or caller.workspace).id, who and who.digest, subject and subject.id
    recalled = _recalled(recalls, start, ":".join(map(str, ("recalled", *whose, start.date()))))
    dates = [start.date() + timedelta(days=offset) for offset in range(days)]
    return Activity(dates, [learned.get(day, 0) for day in dates], [recalled[day] for day in dates])


def _recalled(recalls: QuerySet[Entry], start: datetime, key: str) -> Counter[date]:
    """The log is large and its past cannot change, so a process adds each row up only once."""
    read_to, counts = cache.get(key) or (_first_id(start), Counter())
    settled = max(read_to, _first_id(timezone.now() - LONGEST_TRANSACTION))
    counts += _by_day(recalls.filter(id__gte=read_to, id__lt=settled))
    cache.set(key, (settled, counts), 24 * 3600)
    return counts + _by_day(recalls.filter(id__gte=settled))


def _by_day(recalls: QuerySet[Entry]) -> Counter[date]:
    notes = Sum(Cast(KT("counts__note"), IntegerField()), default=0)
    return Counter(dict(recalls.values_list(TruncDate("timestamp")).annotate(notes=notes)))


def _first_id(moment: datetime) -> UUID:
    return UUID(int=int(moment.timestamp() * 1000) << 80)  # ids begin with their time
