"""Writing and forgetting entries. ``agent`` names the agent that a tool call acts as."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Greatest
from django.utils import timezone

from apps.audit import ledger
from apps.audit import services as audit
from apps.core import limits
from apps.core.errors import Conflict, Forbidden, Invalid, Refused, TooLarge
from apps.language import storable
from apps.teams import selectors
from apps.teams.models import CATEGORY_BYTES, CONVERSATION, CORE, KEY_BYTES, Entry, Team, expired
from apps.teams.services.teams import locked
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent, Subject
from apps.workspaces.services import lock_subject

TEAM_KEYS = 50
TEAM_BYTES = 32 * limits.KIB
FLEET_ENTRIES = 1000
UPDATE_BYTES = 256 * limits.KIB
UPDATE_ENTRIES = 2000

_REWRITTEN = (
    "content category version updated_at author_kind author_id author_agent subject".split()
)


class Draft(NamedTuple):
    key: str
    content: str
    category: str | None = None  # by default the entry's own, or `conversation` for a new one
    version: int | None = None  # the one the writer read; 0 for "there was no such key"


class Written(NamedTuple):
    entries: list[Entry]
    evicted: int


@transaction.atomic
def write_entries(
    caller: Caller,
    team: Team,
    drafts: Sequence[Draft],
    *,
    agent: Agent | None = None,
    subject: Subject | None = None,
) -> Written:
    """Store all or none. ``subject`` is the person whose conversation they came from."""
    caller.require(Ability.WRITE_SHARED)
    _check_update(team, drafts)
    if subject:
        subject = lock_subject(caller, subject.id)
    agent = agent or caller.agent
    team = _writable(caller, team, agent)
    _delete(caller, team, "entry.expire", team.entries.filter(expired()))
    found = {row.key: row for row in team.entries.filter(key__in=[draft.key for draft in drafts])}
    for draft in drafts:
        _check_version(found.get(draft.key), draft.key, draft.version)
    now = timezone.now()
    latest = {draft.key: draft for draft in drafts}
    rows = [_rewritten(team, found.get(key), draft, subject, now) for key, draft in latest.items()]
    for row in rows:
        row.author_kind, row.author_id, row.author_agent = caller.kind, caller.id, agent
    Entry.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["id"], update_fields=_REWRITTEN
    )
    audit.stored(
        caller,
        "entry.store",
        [team.id, *(row.id for row in rows)],
        agent_id=agent.id if agent else None,
        counts={"created": len(rows) - len(found), "replaced": len(found)},
    )
    if team.is_fleet:
        return Written(rows, _evict(caller, team, newest=rows[-1]))
    check_room(team)
    return Written(rows, 0)


@transaction.atomic
def delete_entry(
    caller: Caller, team: Team, key: str, *, version: int | None = None, agent: Agent | None = None
) -> None:
    caller.require(Ability.WRITE_SHARED)
    agent = agent or caller.agent
    team = _writable(caller, team, agent)
    entry = access.one(team.entries.exclude(expired()), key=key)
    _check_version(entry, key, version)
    audit.deleted(caller, "entry.forget", [entry.id], agent_id=agent.id if agent else None)
    ledger.record_deletion(Entry, [entry.id], workspace_id=caller.workspace_id)
    _remove(team, [entry.id])


def delete_expired() -> None:
    """Reads already leave these out; this takes them off the disk."""
    lapsed = Entry.objects.filter(expired())
    for team in Team.objects.filter(id__in=lapsed.values("team")).select_related("workspace"):
        with transaction.atomic():
            if Team.objects.select_for_update(no_key=True).filter(id=team.id).first():
                _delete(
                    Caller.system(team.workspace), team, "entry.expire", lapsed.filter(team=team)
                )


def record_read(caller: Caller, team: Team, rows: Sequence[Entry]) -> None:
    ids = [team.id, *(row.id for row in rows)]
    agent_id = caller.agent.id if caller.agent else None
    audit.retrieved(caller, "entry.read", ids, agent_id=agent_id, counts={"rows": len(rows)})


def check_name(name: str, most: int, field: str) -> None:
    limits.check_storable(name, field)
    if not 0 < len(name.encode()) <= most:
        detail = f"'{field}' must be 1 to {most} bytes of UTF-8."
        raise (
            Refused(detail, code="too_long", field=field) if name else Invalid(detail, field=field)
        )


def _writable(caller: Caller, team: Team, agent: Agent | None) -> Team:
    team = locked(caller, team, agent)
    if agent and not team.members.filter(agent=agent, can_write=True).exists():
        raise Forbidden(f"The agent '{agent.slug}' may read this {team.kind} but not write to it.")
    return team


def _check_update(team: Team, drafts: Sequence[Draft]) -> None:
    if not drafts:
        raise Invalid("Give at least one entry.", field="entries")
    if len(drafts) > UPDATE_ENTRIES:
        raise Refused(f"One update holds up to {UPDATE_ENTRIES} entries.", field="entries")
    several = len(drafts) > 1
    if several:
        limits.check_size("".join(draft.content for draft in drafts), UPDATE_BYTES, "entries")
    for number, draft in enumerate(drafts):
        where = f"entries.{number}." if several else ""
        check_name(draft.key, KEY_BYTES, f"{where}key")
        if not draft.content.strip():
            raise Invalid(f"'{where}content' may not be blank.", field=f"{where}content")
        storable.check_value(draft.content, f"{where}content")
        storable.check_no_secret(draft.key, f"{where}key")
        storable.check_no_labelled_secret(draft.key, draft.content, f"{where}content")
        if draft.category and team.is_fleet:
            check_name(draft.category, CATEGORY_BYTES, f"{where}category")
            storable.check_no_secret(draft.category, f"{where}category")


def _check_version(entry: Entry | None, key: str, read: int | None) -> None:
    version = entry.version if entry else 0
    if read not in (None, version):
        state = f"is at version {version}" if entry else "does not exist (version 0)"
        raise Conflict(
            f"The entry '{key}' {state}, not at {read}. Read it again before changing it.",
            code="stale_version",
            field="version",
            version=version,
        )


def _rewritten(
    team: Team, entry: Entry | None, draft: Draft, subject: Subject | None, now: datetime
) -> Entry:
    entry = entry or Entry(
        team=team, key=draft.key, version=team.highest_deleted_version, created_at=now
    )
    if subject or entry.content != draft.content:
        entry.subject = subject
    if team.is_fleet:
        entry.category = draft.category or entry.category or CONVERSATION
    entry.content, entry.version, entry.updated_at = draft.content, entry.version + 1, now
    return entry


def check_room(team: Team) -> None:
    used = team.entries.aggregate(keys=Count("id"), size=Sum(selectors.content_bytes(), default=0))
    advice = "Reuse a key, or shorten or delete an entry."
    if used["keys"] > TEAM_KEYS:
        raise Refused(f"A team holds up to {TEAM_KEYS} keys. {advice}", code="team_full")
    if used["size"] > TEAM_BYTES:
        raise TooLarge(
            f"A team holds up to {limits.describe_size(TEAM_BYTES)} in all, and this would be "
            f"{used['size'] - TEAM_BYTES} bytes over. {advice}",
            code="team_full",
        )


def _evict(caller: Caller, team: Team, newest: Entry) -> int:
    """The last entry written always stays, even in a fleet that is full of core entries."""
    excess = team.entries.count() - FLEET_ENTRIES
    if excess <= 0:
        return 0
    others = team.entries.exclude(id=newest.id).alias(is_core=Q(category=CORE))
    first_to_go = others.order_by("is_core", "updated_at", "id")[:excess]
    return _delete(caller, team, "entry.evict", first_to_go)


def _delete(caller: Caller, team: Team, event: str, rows: QuerySet[Entry]) -> int:
    ids = list(rows.values_list("id", flat=True))
    if ids:
        audit.deleted(caller, event, ids, counts={"entries": len(ids)})
        _remove(team, ids)
    return len(ids)


def _remove(team: Team, ids: Sequence[UUID]) -> None:
    rows = team.entries.filter(id__in=ids)
    highest = Greatest("highest_deleted_version", max(rows.values_list("version", flat=True)))
    Team.objects.filter(id=team.id).update(highest_deleted_version=highest)
    team.refresh_from_db(fields=["highest_deleted_version"])
    rows.delete()
