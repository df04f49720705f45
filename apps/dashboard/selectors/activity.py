"""How much was learned and recalled, by day. Counts span every user, and hold no content."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from uuid import UUID

from django.db.models import Count, IntegerField, QuerySet, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, TruncDate
from django.utils import timezone

from apps.audit.models import Entry
from apps.core.ids import first_id_at
from apps.dashboard.models import RecallTally
from apps.memories.models import Note
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent

RECALLS = ("recall.context", "recall.search")
DAYS = 30


@dataclass(frozen=True)
class Activity:
    days: list[date]
    learned: list[int]  # notes still kept, by the day they were said
    recalled: list[int]  # notes handed to an agent


def first_moment() -> datetime:
    """Of the days that the figures cover."""
    return datetime.combine(timezone.now().date(), time(), UTC) - timedelta(days=DAYS - 1)


def activity(caller: Caller, agent: Agent | None = None, who: Identity | None = None) -> Activity:
    """Of the workspace, an agent, or one of its users."""
    caller.require(Ability.READ_SETTINGS)
    agent, start = agent or caller.agent, first_moment()
    notes = Note.objects.filter(subject__agent__in=[agent] if agent else access.agents(caller))
    tally = RecallTally(workspace_id=caller.workspace_id)
    if who is None:
        tally = RecallTally.objects.filter(workspace_id=caller.workspace_id).first() or tally
        recalls = untallied(tally)
    elif subject := access.find_subject(caller, who):
        notes = notes.filter(subject=subject)
        recalls = untallied(tally).filter(subject_id=subject.id)
    else:
        notes, recalls = notes.none(), Entry.objects.none()

    said = notes.filter(said_at__gte=start).annotate(day=TruncDate("said_at"))
    learned = dict(said.values_list("day").annotate(Count("id")))
    recalled: Counter[date] = Counter()
    for (agent_id, day), count in (tally.counts + recalls_by_day(recalls)).items():
        recalled[day] += count if agent is None or agent.id == agent_id else 0
    dates = [start.date() + timedelta(days=offset) for offset in range(DAYS)]
    return Activity(dates, [learned.get(day, 0) for day in dates], [recalled[day] for day in dates])


def untallied(tally: RecallTally) -> QuerySet[Entry]:
    since = max(tally.read_to, first_id_at(first_moment()))
    found = Entry.objects.filter(workspace_id=tally.workspace_id, id__gte=since, event__in=RECALLS)
    return found.exclude(actor_kind="member")  # who only look; a "user" is in a public chat


def recalls_by_day(recalls: QuerySet[Entry]) -> Counter[tuple[UUID, date]]:
    """The notes that each agent was handed on each day."""
    notes = Sum(Cast(KT("counts__note"), IntegerField()), default=0)
    rows = recalls.values_list("agent_id", TruncDate("timestamp")).annotate(notes=notes)
    return Counter({(agent_id, day): count for agent_id, day, count in rows if agent_id})
