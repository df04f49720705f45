"""The team and fleet tools."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from apps.audit import services as audit
from apps.core.errors import Forbidden
from apps.integrations.tools.base import JsonSchema, Result, Session, arguments, count, string, tool
from apps.integrations.tools.guards import check_recordable
from apps.teams import selectors, services
from apps.teams.models import Entry, Team
from apps.workspaces.callers import Ability
from apps.workspaces.services import ensure_subject

KEY = string("A short, stable name for the entry.")
CONTENT = string("The whole new content, up to 16 KiB.")
CATEGORY = string(
    "'core' for what must last, 'daily' for what lapses after 72 hours, 'conversation' (the "
    "default), or a name of your own."
)
VERSION = {
    "type": "integer",
    "minimum": 0,
    "description": "The version you read. If another agent has written since, you get a conflict.",
}


@dataclass(frozen=True)
class Among:
    """The teams or fleets that a tool may act on. An agent in several must say which."""

    kind: str
    writing: bool

    def teams(self, session: Session) -> dict[str, Team]:
        found = {
            member.team.slug: member.team
            for member in session.memberships
            if member.team.kind == self.kind and (member.can_write or not self.writing)
        }
        if not found:
            what = "may write to" if self.writing else "belongs to"
            raise Forbidden(f"This agent {what} no {self.kind}.")
        return found

    def arguments(self, session: Session, *required: str, **properties: JsonSchema) -> JsonSchema:
        slugs = list(self.teams(session))
        properties[self.kind] = string(f"Which {self.kind}.", enum=slugs)
        return arguments(*required, *([self.kind] if len(slugs) > 1 else []), **properties)

    def chosen(self, session: Session, slug: str) -> Team:
        teams = self.teams(session)
        return teams[slug or next(iter(teams))]


TEAMS_WRITTEN = Among(Team.Kind.TEAM.value, writing=True)
TEAMS_READ = Among(Team.Kind.TEAM.value, writing=False)
FLEETS_WRITTEN = Among(Team.Kind.FLEET.value, writing=True)
FLEETS_READ = Among(Team.Kind.FLEET.value, writing=False)


def _team_entry(session: Session) -> JsonSchema:
    suggested = {
        name: purpose
        for team in TEAMS_WRITTEN.teams(session).values()
        for name, purpose in team.suggested_keys.items()
    }
    hints = "".join(f" '{name}': {purpose}" for name, purpose in suggested.items())
    key = string(f"{KEY['description']} Reuse an existing key where one fits.{hints}")
    return TEAMS_WRITTEN.arguments(
        session, "key", "content", key=key, content=CONTENT, version=VERSION
    )


@tool(
    Ability.READ_SHARED,
    TEAMS_READ.teams,
    takes=lambda session: TEAMS_READ.arguments(
        session, key=string("Only the entry with this key."), limit=count(20, 100)
    ),
)
def read_team_memory(session: Session, key: str = "", limit: int = 20, team: str = "") -> Result:
    """Read what the agents of your team have shared, the most recently written first. Each entry
    has the version to give when you replace it."""
    entries = selectors.entries(session.caller, TEAMS_READ.chosen(session, team))
    return _read(session, entries.filter(key=key) if key else entries, limit)


@tool(Ability.WRITE_SHARED, TEAMS_WRITTEN.teams, takes=_team_entry)
def publish_team_memory(
    session: Session, key: str, content: str, version: int | None = None, team: str = ""
) -> Result:
    """Share something with every agent of your team: it goes into all their context on every turn,
    so keep it short. Writing a key replaces it. Never put one user's personal details here."""
    draft = services.Draft(key, content, version=version)
    return _write(session, TEAMS_WRITTEN.chosen(session, team), draft)


@tool(
    Ability.WRITE_SHARED,
    TEAMS_WRITTEN.teams,
    takes=lambda session: TEAMS_WRITTEN.arguments(session, "key", key=KEY),
)
def delete_team_memory(session: Session, key: str, team: str = "") -> Result:
    """Remove a team entry that no longer holds. It cannot be recovered."""
    return _delete(session, TEAMS_WRITTEN.chosen(session, team), key)


@tool(
    Ability.WRITE_SHARED,
    FLEETS_WRITTEN.teams,
    takes=lambda session: FLEETS_WRITTEN.arguments(
        session, "key", "content", key=KEY, content=CONTENT, category=CATEGORY, version=VERSION
    ),
)
def memory_store(
    session: Session,
    key: str,
    content: str,
    category: str | None = None,
    version: int | None = None,
    fleet: str = "",
) -> Result:
    """Keep something for your fleet's later runs. Writing a key replaces it. Never put one user's
    personal details here."""
    draft = services.Draft(key, content, category, version)
    return _write(session, FLEETS_WRITTEN.chosen(session, fleet), draft)


@tool(
    Ability.READ_SHARED,
    FLEETS_READ.teams,
    takes=lambda session: FLEETS_READ.arguments(
        session, "query", query=string("A word or an exact phrase."), limit=count(20, 100)
    ),
)
def memory_recall(session: Session, query: str, limit: int = 20, fleet: str = "") -> Result:
    """Find fleet entries whose key or content holds this exact text, in any letter case. Use one
    distinctive word, not a question."""
    entries = selectors.entries(session.caller, FLEETS_READ.chosen(session, fleet))
    return _read(session, selectors.containing(entries, query), limit)


@tool(
    Ability.READ_SHARED,
    FLEETS_READ.teams,
    takes=lambda session: FLEETS_READ.arguments(
        session, category=string("Only this category."), limit=count(20, 100)
    ),
)
def memory_list(session: Session, category: str = "", limit: int = 20, fleet: str = "") -> Result:
    """List your fleet's entries, the most recently written first."""
    entries = selectors.entries(session.caller, FLEETS_READ.chosen(session, fleet))
    return _read(session, entries.filter(category=category) if category else entries, limit)


@tool(
    Ability.WRITE_SHARED,
    FLEETS_WRITTEN.teams,
    takes=lambda session: FLEETS_WRITTEN.arguments(session, "key", key=KEY),
)
def memory_forget(session: Session, key: str, fleet: str = "") -> Result:
    """Remove a fleet entry by its key. It cannot be recovered."""
    return _delete(session, FLEETS_WRITTEN.chosen(session, fleet), key)


def _write(session: Session, team: Team, draft: services.Draft) -> Result:
    check_recordable(session, draft.key, draft.content)
    with transaction.atomic():
        # The entry names whose conversation it came from, for the receipt of their erasure.
        subject = ensure_subject(session.caller, session.who) if session.who else None
        written = services.write_entries(
            session.caller, team, [draft], agent=session.agent, subject=subject
        )
    return {"status": "saved", "key": draft.key, "version": written.entries[0].version}


def _delete(session: Session, team: Team, key: str) -> Result:
    check_recordable(session)
    services.delete_entry(session.caller, team, key, agent=session.agent)
    return {"status": "forgotten", "key": key}


def _read(session: Session, entries: QuerySet[Entry], limit: int) -> Result:
    found = list(entries.order_by("-updated_at", "-id")[: limit + 1])
    shown = found[:limit]
    ids = [entry.id for entry in shown]
    audit.retrieved(session.caller, "entry.list", ids, agent_id=session.agent.id)
    columns = ("key", "content", "category", "version", "updated_at")
    rows = [{name: getattr(entry, name) for name in columns} for entry in shown]
    return {"entries": rows, "more": len(found) > limit}


TOOLS = [
    read_team_memory,
    publish_team_memory,
    delete_team_memory,
    memory_store,
    memory_recall,
    memory_list,
    memory_forget,
]
