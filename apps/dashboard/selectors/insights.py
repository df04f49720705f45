"""The figures of an agent's memory, or of one user's. They span every user and hold no content."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from django.db.models import Count, Q, QuerySet

from apps.dashboard.selectors.activity import Activity, activity, first_moment
from apps.dashboard.selectors.corrections import Corrections, corrections
from apps.memories import selectors as memories
from apps.memories.models import Contradiction, Note
from apps.memories.trust import trust_of
from apps.schemas.models import Progress
from apps.schemas.selectors import schema_of
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent

TRUST_SAMPLE = 500  # trust is derived for each note, so only the newest are weighed


@dataclass(frozen=True)
class Insights:
    users: int
    statuses: dict[str, int]  # with "expired" for active notes past retention
    kinds: dict[str, int]  # this and the next two are of the notes that are served
    never_recalled: int
    trust: dict[str, int]
    stages: dict[str, int]  # how many users are at each stage or past it
    goals: dict[str, int]  # how many have reached each
    open_contradictions: int
    corrections: Corrections  # over the activity's days
    activity: Activity
    growth: list[int]  # notes kept, up to each of the activity's days


def insights(caller: Caller, agent: Agent, who: Identity | None = None) -> Insights:
    caller.require(Ability.READ_SETTINGS)
    access.check_agent(caller, agent)
    theirs = Q(subject=access.find_subject(caller, who)) if who else Q(subject__agent=agent)
    notes, kept = Note.objects.filter(theirs), Note.RULE.kept(agent)
    statuses = Counter(dict.fromkeys([*Note.Status.values, "expired"], 0))
    kinds: Counter[str] = Counter()
    new_by_source: Counter[str] = Counter()
    never_recalled, since = 0, first_moment()
    groups = notes.values_list("status", "kind", "source").annotate(
        Count("id"),
        live=Count("id", kept),
        idle=Count("id", kept & Q(recall_count=0)),
        new=Count("id", Q(created_at__gte=since)),
    )
    for status, kind, source, total, live, idle, new in groups:
        new_by_source[source] += new
        if status == Note.Status.ACTIVE:
            statuses.update(active=live, expired=total - live)
            kinds[kind] += live
            never_recalled += idle
        else:
            statuses[status] += total
    recent = activity(caller, agent, who)
    before = statuses.total() - sum(recent.learned)
    disputes = Contradiction.objects.filter(theirs, memories.OPEN, memories.unexpired(agent))
    return Insights(
        users=(agent.subjects.filter(digest=who.digest) if who else agent.subjects).count(),
        statuses=dict(statuses),
        kinds=dict((+kinds).most_common()),
        never_recalled=never_recalled,
        trust=_trust(notes.filter(kept, status=Note.Status.ACTIVE)),
        open_contradictions=disputes.count(),
        corrections=corrections(notes, since, new_by_source),
        activity=recent,
        growth=[before + so_far for so_far in accumulate(recent.learned)],
        **_progress(agent, Progress.objects.filter(theirs, Progress.RULE.kept(agent))),
    )


def _trust(notes: QuerySet[Note]) -> dict[str, int]:
    newest = notes.only("subject", "source", "confirmations").order_by("-id")[:TRUST_SAMPLE]
    levels = Counter(trust.level for trust in trust_of(list(newest)).values())
    return {"high": levels["high"], "medium": levels["medium"], "low": levels["low"]}


def _progress(agent: Agent, rows: QuerySet[Progress]) -> dict[str, Any]:
    schema = schema_of(agent)
    reached = rows.filter(Q(kind=Progress.Kind.STAGE) | Q(status=Progress.Status.DONE))
    groups = reached.values_list("kind", "name").annotate(Count("id"))
    counts = Counter({(kind, name): count for kind, name, count in groups})
    at = [counts[Progress.Kind.STAGE, name] for name in schema.stages]
    return {
        "stages": {name: sum(at[place:]) for place, name in enumerate(schema.stages)},
        "goals": {name: counts[Progress.Kind.GOAL, name] for name in schema.goals},
    }
