"""The one place that decides which agents and subjects a caller may see.

Each function fetches and authorises in one step, and answers alike for missing and forbidden.
"""

from dataclasses import replace
from typing import Any, TypeVar, cast
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from apps.core import statements
from apps.core.errors import NotFound
from apps.core.limits import is_storable
from apps.jobs.models import Job
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, LinkedIdentity, Subject, Workspace

M = TypeVar("M", bound=Model)

_AGENT = f"""
    SELECT {statements.columns(Agent, "a")} FROM workspaces_agent a
    WHERE a.workspace_id = %s AND a.slug = %s
"""
_LINK = """
    FROM workspaces_linkedidentity l JOIN workspaces_subject s ON s.id = l.subject_id
    WHERE l.agent_id = %(agent)s AND l.digest = %(digest)s
"""
_SUBJECT = f"""
    SELECT {statements.columns(Subject, "s")} FROM workspaces_subject s
    WHERE s.agent_id = %(agent)s AND s.digest = %(digest)s
    UNION ALL SELECT {statements.columns(Subject, "s")} {_LINK} LIMIT 1
"""
_LINKED = f"""
    SELECT {statements.columns(Subject, "s")}, {statements.columns(LinkedIdentity, "l")} {_LINK}
"""
_LOCKED = f"""
    SELECT {statements.columns(Subject, "s")}, {statements.columns(Agent, "a")},
        {statements.columns(Workspace, "w")}
    FROM workspaces_subject s JOIN workspaces_agent a ON a.id = s.agent_id
    JOIN workspaces_workspace w ON w.id = a.workspace_id
    WHERE s.id = %s AND s.standing = ANY(%s) AND a.workspace_id IS NOT DISTINCT FROM %s
    AND a.id = coalesce(%s, a.id) AND s.digest = coalesce(%s, s.digest)
    FOR NO KEY UPDATE OF s
"""


def one(rows: QuerySet[M], **lookup: Any) -> M:
    """The matching row of a queryset that is already limited to the caller's scope."""
    storable = all(is_storable(value) for value in lookup.values() if isinstance(value, str))
    found = rows.filter(**lookup)[:1] if storable else ()
    for row in found:
        return row
    raise NotFound(f"There is no such {rows.model._meta.verbose_name}.")


def agents(caller: Caller) -> QuerySet[Agent]:
    found = caller.workspace.agents.all()
    return found.filter(id=caller.agent.id) if caller.agent else found


def agent(caller: Caller, slug: str) -> Agent:
    if caller.agent and caller.agent.slug == slug:
        return caller.agent
    if not caller.agent and is_storable(slug):
        for row in statements.run(_AGENT, [caller.workspace_id, slug]):
            found: Agent = statements.instances(row, Agent)[0]
            found.workspace = caller.workspace
            return found
    raise NotFound("There is no such agent.")


def check_agent(caller: Caller, agent: Agent) -> None:
    if agent.workspace_id != caller.workspace_id or caller.agent not in (None, agent):
        raise NotFound("There is no such agent.")


def subject_scope(caller: Caller, path: str = "") -> Q:
    """Limits rows to subjects whose memory the caller may read. ``path`` leads to the subject."""
    lookups: dict[str, Any] = {"standing__in": sorted(caller.reach)}
    if caller.agent:
        lookups["agent_id"] = caller.agent.id
    else:
        lookups["agent__workspace_id"] = caller.workspace_id
    if caller.pin:
        lookups["digest"] = caller.pin.digest
    return Q(**{f"{path}__{name}" if path else name: value for name, value in lookups.items()})


def person_scope(caller: Caller, who: Identity, path: str) -> Q:
    """Limits rows to one person's, without looking their subject up first."""
    check_identity(caller, who)
    return Q(**{f"{path}__agent_id": who.agent.id, f"{path}__digest": who.digest})


def subjects(caller: Caller) -> QuerySet[Subject]:
    return Subject.objects.filter(subject_scope(caller))


def subject(caller: Caller, subject_id: UUID) -> Subject:
    return one(subjects(caller).select_related("agent__workspace", "subscriber"), id=subject_id)


def locked_subject(caller: Caller, subject_id: UUID) -> Subject:
    """One of ``subjects``, in fixed SQL because every write begins with it."""
    limits = [
        caller.workspace_id,
        caller.agent and caller.agent.id,
        caller.pin and caller.pin.digest,
    ]
    for row in statements.run(_LOCKED, [subject_id, sorted(caller.reach), *limits]):
        found, agent, workspace = statements.instances(row, Subject, Agent, Workspace)
        found.agent, agent.workspace = agent, workspace
        return cast(Subject, found)
    raise NotFound(f"There is no such {Subject._meta.verbose_name}.")


def identify(
    caller: Caller,
    agent: Agent,
    user: str | None = None,
    channel: str | None = None,
    subscriber: str | None = None,
    *,
    follow: bool = True,
) -> Identity:
    """The person a request speaks of, if the caller may reach them. Creates nothing.

    Not to ``follow`` a link saves a statement, for a read that starts with ``find_subject``.
    """
    if caller.pin:
        pin = caller.pin.as_named
        channel = channel or pin.channel
        subscriber = (pin.subscriber or None) if subscriber is None else subscriber
        if user in (None, pin.user) and (channel, subscriber or "") == (
            pin.channel,
            pin.subscriber,
        ):
            check_agent(caller, agent)
            return caller.pin
        user = pin.user if user is None else user
    who = Identity.named(agent, user, channel, subscriber)
    if caller.pin and caller.pin.link:  # it speaks as its own identity, and as no linked one
        if who.digest != caller.pin.link.digest:
            raise NotFound("There is no such user.")
        who = caller.pin
    check_identity(caller, who)
    return followed(who) if follow and not caller.pin else who


def followed(who: Identity) -> Identity:
    """The person whose memory this identity reaches: its own, unless it is linked."""
    for row in statements.run(_LINKED, {"agent": who.agent.id, "digest": who.digest}):
        subject, link = statements.instances(row, Subject, LinkedIdentity)
        subject.agent = who.agent
        return Identity.of(subject, link)
    return who


def with_pin_followed(caller: Caller) -> Caller:
    pin = caller.pin and followed(caller.pin)
    return replace(caller, pin=pin, reach=frozenset({pin.standing})) if pin else caller


def reaches(caller: Caller, who: Identity) -> bool:
    return who.standing in caller.reach and not (caller.pin and caller.pin.digest != who.digest)


def check_identity(caller: Caller, who: Identity) -> None:
    check_agent(caller, who.agent)
    if not reaches(caller, who):
        raise NotFound("There is no such user.")


def find_subject(caller: Caller, who: Identity) -> Subject | None:
    """None for a person who is not known yet."""
    check_identity(caller, who)
    for row in statements.run(_SUBJECT, {"agent": who.agent.id, "digest": who.digest}):
        found: Subject = statements.instances(row, Subject)[0]
        found.agent = who.agent
        return found
    return None


def jobs(caller: Caller) -> QuerySet[Job]:
    found = Job.objects.filter(workspace_id=caller.workspace_id)
    if caller.agent:
        found = found.filter(agent_id=caller.agent.id)
    about_nobody = Q(subject_id=None)
    if not caller.can(Ability.READ_MEMORY):
        return found.filter(about_nobody)
    return found.filter(about_nobody | Exists(subjects(caller).filter(id=OuterRef("subject_id"))))


def public_scope(caller: Caller) -> Q:
    """Of documents and project statements, a visitor's answers draw only on the public ones."""
    return Q(public=True) if caller.in_chat else Q()
