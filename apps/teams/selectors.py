from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Collate
from django.utils import timezone

from apps.core import statements
from apps.core.limits import KIB, is_storable
from apps.teams import health
from apps.teams.models import CORE, DAILY, DAILY_LIFETIME, Entry, Membership, Team, expired
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent

WINDOW_BYTES = 8 * KIB

# Every context call reads this. Entries are ranked by size alone, and only those that fit are
# read. One larger than the whole budget takes none of it. The first row always comes back, since
# it carries the count.
_SHARED = """
WITH live AS (
  SELECT e.id, t.kind, t.slug, e.category = %(core)s AS core, e.updated_at,
         octet_length(e.key) + octet_length(e.content) AS size
  FROM teams_membership m
  JOIN teams_team t ON t.id = m.team_id
  JOIN teams_entry e ON e.team_id = t.id
  WHERE m.agent_id = %(agent)s AND NOT (e.category = %(daily)s AND e.updated_at <= %(lapsed)s)
), ranked AS (
  SELECT id, kind, slug, row_number() OVER w AS place, count(*) OVER (PARTITION BY kind) AS total,
         kind = 'team' OR (size <= %(budget)s AND
           sum(size) FILTER (WHERE size <= %(budget)s) OVER w <= %(budget)s) AS fits
  FROM live WINDOW w AS (PARTITION BY kind ORDER BY core DESC, updated_at DESC, id DESC)
)
SELECT r.kind, r.total, r.fits, e.id, r.slug, e.key, e.content, e.category, e.version, e.updated_at,
       (SELECT a.slug FROM workspaces_agent a WHERE a.id = e.author_agent_id)
FROM ranked r JOIN teams_entry e ON e.id = r.id
WHERE r.fits OR r.place = 1 ORDER BY r.place
"""


class SharedEntry(NamedTuple):
    id: UUID
    team: str  # its slug
    key: str
    content: str
    category: str
    version: int
    updated_at: datetime
    author: str | None  # the slug of the agent that wrote it, if one did


class Shared(NamedTuple):
    team: list[SharedEntry]  # all of them, by team and key
    fleet: list[SharedEntry]  # core first, then the most recently written
    fleet_omitted: int


def shared_with(agent: Agent, fleet_bytes: int = WINDOW_BYTES) -> Shared:
    """What goes into an agent's context. The agent must have come from ``access``."""
    lapsed = timezone.now() - DAILY_LIFETIME
    categories = {"core": CORE, "daily": DAILY, "lapsed": lapsed}
    rows = statements.run(_SHARED, {"agent": agent.id, "budget": fleet_bytes, **categories})
    found: dict[str, list[SharedEntry]] = {kind: [] for kind in Team.Kind.values}
    totals = dict.fromkeys(found, 0)
    for kind, total, fits, *columns in rows:
        totals[kind] = total
        if fits:
            found[kind].append(SharedEntry(*columns))
    team, fleet = found[Team.Kind.TEAM], found[Team.Kind.FLEET]
    team.sort(key=lambda entry: (entry.team, entry.key))
    return Shared(team, fleet, totals[Team.Kind.FLEET] - len(fleet))


def teams(caller: Caller, agent: Agent | None = None) -> QuerySet[Team]:
    """An agent's key, or a caller acting as ``agent``, reaches only that agent's teams."""
    caller.require(Ability.READ_SHARED)
    if agent:
        access.check_agent(caller, agent)
    agent = agent or caller.agent
    found = caller.workspace.teams.all()
    return found.filter(members__agent=agent) if agent else found


def team(caller: Caller, slug: str, agent: Agent | None = None) -> Team:
    return access.one(teams(caller, agent), slug=slug)


def memberships(caller: Caller, agent: Agent) -> QuerySet[Membership]:
    caller.require(Ability.READ_SHARED)
    access.check_agent(caller, agent)
    return agent.memberships.select_related("team")


def with_usage(found: QuerySet[Team]) -> QuerySet[Team]:
    """Adds ``entry_count`` and ``entry_bytes``, and fetches the members."""
    live = Entry.objects.filter(team=OuterRef("id")).exclude(expired()).values("team")
    return found.prefetch_related("members__agent").annotate(
        entry_count=Coalesce(Subquery(live.annotate(n=Count("id")).values("n")), 0),
        entry_bytes=Coalesce(Subquery(live.annotate(n=Sum(content_bytes())).values("n")), 0),
    )


def content_bytes() -> Func:
    return Func(F("content"), function="octet_length", output_field=IntegerField())


def all_entries(caller: Caller) -> QuerySet[Entry]:
    """Those that have not expired."""
    return Entry.objects.filter(team__in=teams(caller)).exclude(expired())


def entries(caller: Caller, team: Team) -> QuerySet[Entry]:
    return all_entries(caller).filter(team=team).select_related("author_agent")


def concerns(caller: Caller, team: Team) -> list[health.Concern]:
    """None for a fleet, which is meant to hold many keys and evicts its own."""
    if team.is_fleet:
        return []
    return health.concerns(
        dict(entries(caller, team).values_list("key", "updated_at")), timezone.now()
    )


def containing(found: QuerySet[Entry], text: str) -> QuerySet[Entry]:
    """A literal substring of the key or the content, in any letter case."""
    if not is_storable(text):
        return found.none()
    # A key's own collation knows the case of ASCII letters only.
    found = found.alias(key_text=Collate("key", "default"))
    return found.filter(Q(key_text__icontains=text) | Q(content__icontains=text))
