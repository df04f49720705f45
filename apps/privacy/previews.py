"""How much an erasure or a shorter retention would take, by store."""

from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Q, QuerySet

from apps.audit import services as audit
from apps.conversations import selectors as conversations
from apps.conversations.models import Thread
from apps.core.registry import Owner
from apps.memories.models import Evidence, Note, Revision
from apps.privacy import tables
from apps.privacy.services import notes, profiles
from apps.schemas.selectors import schema_of
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject, Subscriber, Workspace

NOTES_NAMED = 200


def of_subject(caller: Caller, who: Identity) -> dict[str, int]:
    access.check_identity(caller, who)
    return _owned(Owner.SUBJECT, who.agent.subjects.filter(digest=who.digest))


@dataclass(frozen=True)
class ThreadPreview:
    counts: dict[str, int]
    notes: list[Note]  # the latest
    values: list[dict[str, Any]]  # a field's ``name``, and a present or past ``value``
    attachments: list[str]


def of_thread(caller: Caller, thread: Thread) -> ThreadPreview:
    """It names what was learned only there. An end user's private fields are counted, not named."""
    thread = access.one(conversations.threads(caller), id=thread.id)
    subject = thread.subject
    learned = list(notes.learned_only_in(thread).values_list("id", flat=True))
    going, fields = notes.with_merges(subject, learned), profiles.learned_only_in(subject, thread)
    steps = {step.id for each in fields for step in profiles.steps_going(*each)}
    quotes = Evidence.objects.filter(
        notes.said_in(thread) | Q(note__in=going), note__subject=subject
    )
    counts = {"threads": 1, "notes": len(going), "profile": len(fields), "quotes": quotes.count()}
    counts["note_history"] = Revision.objects.filter(note__in=going).count()
    counts["profile_history"] = len(
        steps.union(profiles.said_in(thread).values_list("id", flat=True))
    )
    for link in tables.links_to(Thread, models.CASCADE):
        if store := tables.store_of(link.model):
            counts[store] = link.model._base_manager.filter(**{link.name: thread}).count()
    counts["summaries"] = subject.summaries.count()  # any of them may tell of this thread

    if caller.kind == "user":
        specs = schema_of(subject.agent).by_name
        fields = [it for it in fields if it[0].name in specs and specs[it[0].name].is_public]
    named = [going[each] for each in sorted(going, reverse=True)[:NOTES_NAMED]]
    files = dict(thread.attachments.values_list("id", "name"))
    ids = [*(note.id for note in named), *(row.id for row, _ in fields), *files]
    audit.retrieved(caller, "thread.preview", ids, agent_id=subject.agent_id, subject_id=subject.id)
    values = [
        {"name": row.name, "value": item} for row, gone in fields for item in dict.fromkeys(gone)
    ]
    return ThreadPreview(counts, named, values, list(files.values()))


def of_subscriber(caller: Caller, subscriber: Subscriber) -> dict[str, int]:
    subscriber = access.one(selectors.subscribers(caller, subscriber.agent), id=subscriber.id)
    return {"subscribers": 1, **_owned(Owner.SUBJECT, subscriber.subjects.all())}


def of_agent(caller: Caller, agent: Agent, *, briefly: bool = False) -> dict[str, int]:
    """``briefly`` leaves out the parts of users' items, such as quotes, which are slow to count."""
    caller.require(Ability.MANAGE)
    return _of_agents(access.agents(caller).filter(id=agent.id), briefly)


def of_workspace(caller: Caller, *, briefly: bool = False) -> dict[str, int]:
    caller.require(Ability.ADMINISTER)
    own = _owned(Owner.WORKSPACE, Workspace.objects.filter(id=caller.workspace_id))
    return {**_of_agents(access.agents(caller), briefly), **own}


def of_retention(caller: Caller, agent: Agent, days: int) -> dict[str, int]:
    """What is served now, and would expire at once if retention became this many days."""
    caller.require(Ability.READ_SETTINGS)
    access.check_agent(caller, agent)
    shorter = Agent(retention_days=days)
    owners: dict[Owner, Any] = {Owner.SUBJECT: agent.subjects.all(), Owner.AGENT: [agent.id]}
    return {
        table.store: tables.rows_of(table, rows)
        .filter(rule.kept(agent), rule.expired(shorter))
        .count()
        for owner, rows in owners.items()
        for table, rule in tables.expiring(owner)
    }


def _of_agents(agents: QuerySet[Agent], briefly: bool) -> dict[str, int]:
    subjects = Subject.objects.filter(agent__in=agents)
    return {**_owned(Owner.SUBJECT, subjects, briefly), **_owned(Owner.AGENT, agents)}


def _owned(owner: Owner, owners: QuerySet[Any], briefly: bool = False) -> dict[str, int]:
    """What people would recognise as theirs, which leaves out jobs, the index and the like."""
    exported = (table for table in tables.owned_by(owner) if table.exported)
    counted = (table for table in exported if not (briefly and "__" in table.path))
    return {table.store: tables.rows_of(table, owners).count() for table in counted}
