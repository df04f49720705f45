"""Keeps an old copy of a blob from bringing back what has been forgotten since."""

from uuid import UUID, uuid5

from django.db.models import Q

from apps.audit import ledger
from apps.audit.models import LedgerEntry
from apps.integrations.widget.blob import Carried
from apps.workspaces.models import Agent


def ids_in(agent: Agent, memory: Carried) -> set[UUID]:
    return {*(it.id for it in memory.notes), *(uuid5(agent.id, name) for name in memory.values)}


def marks_of(memory: Carried) -> set[UUID]:
    """Ids that only copies of this memory hold. They tell a copy that names another owner."""
    return {it.id for rows in (memory.notes, memory.recent) for it in rows}


def record(agent: Agent, owners: set[str], gone: set[UUID], *, everything: bool) -> None:
    details = {"everything": everything}
    for owner in owners:
        ledger.record(ledger.Kind.CARRIED, gone, agent=agent, digest=owner, details=details)


def apply(agent: Agent, memory: Carried, owners: set[str]) -> None:
    same = Q(digest__in=owners) | Q(ids__overlap=list(marks_of(memory)))
    theirs = LedgerEntry.objects.filter(same, agent_id=agent.id)
    for entry in theirs.filter(kind=ledger.Kind.CARRIED, created_at__gt=memory.sealed_at):
        kept = set() if entry.details["everything"] else ids_in(agent, memory) - set(entry.ids)
        memory.notes = [note for note in memory.notes if note.id in kept]
        memory.values = {n: it for n, it in memory.values.items() if uuid5(agent.id, n) in kept}
        memory.recent = []
