"""Keeps an old copy of a blob from bringing back what has been forgotten since."""

from uuid import UUID, uuid5

from apps.audit import ledger
from apps.audit.models import LedgerEntry
from apps.integrations.widget.blob import Carried
from apps.workspaces.models import Agent


def ids_in(agent: Agent, memory: Carried) -> set[UUID]:
    return {*(it.id for it in memory.notes), *(uuid5(agent.id, name) for name in memory.values)}


def record(agent: Agent, owner: str, gone: set[UUID] | None) -> None:
    """None stands for everything."""
    details = {"everything": gone is None}
    ledger.record(ledger.Kind.CARRIED, gone or (), agent=agent, digest=owner, details=details)


def apply(agent: Agent, memory: Carried, owners: set[str]) -> None:
    theirs = LedgerEntry.objects.filter(agent_id=agent.id, digest__in=owners)
    for entry in theirs.filter(kind=ledger.Kind.CARRIED, created_at__gt=memory.sealed_at):
        kept = set() if entry.details["everything"] else ids_in(agent, memory) - set(entry.ids)
        memory.notes = [note for note in memory.notes if note.id in kept]
        memory.values = {n: it for n, it in memory.values.items() if uuid5(agent.id, n) in kept}
        memory.recent = []
