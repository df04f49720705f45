"""What has been erased since a file was made, which an import must not bring back."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q

from apps.audit.models import LedgerEntry
from apps.memories.models import Note, Summary
from apps.privacy import selectors
from apps.privacy.traces import Cut, cut_again, text_hash
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Channel
from apps.workspaces.selectors import links_of

Kind = LedgerEntry.Kind
# An erasure that was under way during an export is dated before it, and is not in it.
OVERLAP = timedelta(minutes=10)
_WHOLE = (Kind.USER, Kind.SUBSCRIBER)


def lineage(row_id: UUID | str) -> int:
    """The part of an id that a row keeps through every import."""
    return UUID(str(row_id)).int >> 32


class Erased:
    """The entries of the ledger that concern one user, or the rest of an agent."""

    def __init__(self, entries: Iterable[LedgerEntry] = ()) -> None:
        self.entries = list(entries)
        self._rows: set[int] = set()
        self._cuts: dict[int, list[Cut]] = {}
        self._wordings: dict[int, str] = {}
        for entry in self.entries:
            rows = entry.ids if entry.kind == Kind.ROWS else entry.details.get("rows", ())
            self._rows.update(map(lineage, rows))
            for cut in entry.details.get("cuts", ()):
                self._cuts.setdefault(lineage(cut["id"]), []).append(cut)

    def took_user(self, known_since: datetime) -> bool:
        return any(it.kind in _WHOLE and it.created_at >= known_since for it in self.entries)

    def took_text(self, text: str, said_at: datetime) -> bool:
        """For a memory that has no id of ours."""
        later = (it for it in self.entries if it.created_at >= said_at)
        return any(text_hash(it.digest, text) in it.details.get("hashes", ()) for it in later)

    def took(self, row_id: UUID) -> bool:
        return lineage(row_id) in self._rows

    def spares(self, row: Any) -> bool:
        """Whether the row may come in. If so, it loses the words that were cut from it."""
        if isinstance(row, Summary):  # it may hold what was erased, in other words
            return not self.entries
        if self.took(row.id):
            if isinstance(row, Note) and row.source != Note.Source.MERGED:
                self._wordings[lineage(row.id)] = " ".join(row.text.split())
            return False
        for cut in self._cuts.get(lineage(row.id), ()):
            if cut["model"] == row._meta.label:
                setattr(row, cut["column"], cut_again(getattr(row, cut["column"]), cut))
        return True

    def wordings(self, entry: LedgerEntry) -> str:
        """Those of the notes that were left out for this entry, a line for each."""
        return "\n".join(self._wordings.get(lineage(it), "") for it in entry.details["rows"])


class Since:
    """Looks up a workspace's erasures since a moment. With ``ignored``, it finds none."""

    def __init__(self, workspace_id: UUID, made_at: datetime | None, *, ignored: bool) -> None:
        entries = selectors.standing_erasures().filter(workspace_id=workspace_id)
        entries = entries.filter(created_at__gt=made_at - OVERLAP) if made_at else entries
        self._entries = entries.none() if ignored else entries
        self._closed: dict[int, set[str]] = {}
        for entry in entries.filter(kind=Kind.CLOSED):
            names = ["removed"] if entry.details.get("removed") else entry.details["switches"]
            self._closed.setdefault(lineage(entry.ids[0]), set()).update(names)
        unlinked = entries.filter(kind=Kind.UNLINKED).values_list("ids", flat=True)
        self.unlinked = {id_ for ids in unlinked for id_ in ids}
        self._of_agents: dict[tuple[UUID, UUID | None], list[LedgerEntry]] = {}
        self._of_guests: dict[tuple[UUID, str], Erased] = {}

    def closed(self, row_id: UUID) -> set[str]:
        """Its switches that were turned off, or "removed". It holds even if erasures do not."""
        return self._closed.get(lineage(row_id), set())

    def of_workspace(self) -> Erased:
        return Erased(self._entries.filter(kind=Kind.ROWS, agent_id=None))

    def of_user(
        self, who: Identity, source_id: UUID | None = None, source_agent: UUID | None = None
    ) -> Erased:
        """They are matched by whom the file goes under, and by whom it came from."""
        # What a linked identity had erased before the link stands under its own digest alone.
        linked = Q(digest__in=list(links_of(who).values_list("digest", flat=True)))
        named = Q(digest__in=[who.digest, who.as_named.digest])
        theirs = Q(agent_id=who.agent.id) & (named | (linked & ~Q(kind__in=_WHOLE)))
        if source_id:
            theirs |= Q(ids__contains=[source_id])
        if who.subscriber:
            above = Identity.named(who.agent, who.subscriber, Channel.WEB).digest
            theirs |= Q(agent_id=who.agent.id, digest=above, kind=Kind.SUBSCRIBER)
        return Erased([*self._entries.filter(theirs), *self._rest_of(who.agent, source_agent)])

    def of_subscriber(self, agent: Agent, external_id: str, source_id: UUID) -> Erased:
        digest = Identity.named(agent, external_id, Channel.WEB).digest
        theirs = Q(agent_id=agent.id, digest=digest) | Q(ids__contains=[source_id])
        return Erased(self._entries.filter(theirs, kind=Kind.SUBSCRIBER))

    def of_guest(self, agent: Agent, source_agent: UUID | None, digest: str) -> Erased:
        if (agent.id, digest) not in self._of_guests:
            theirs = self._entries.filter(agent_id__in=[agent.id, source_agent], digest=digest)
            self._of_guests[agent.id, digest] = Erased(theirs.filter(kind__in=_WHOLE))
        return self._of_guests[agent.id, digest]

    def of_agent(self, agent: Agent, source_id: UUID) -> Erased:
        return Erased(self._rest_of(agent, source_id))

    def _rest_of(self, agent: Agent, source_id: UUID | None) -> list[LedgerEntry]:
        """Erasures of attachments and contacts, which name no person."""
        if (agent.id, source_id) not in self._of_agents:
            found = self._entries.filter(agent_id__in=[agent.id, source_id], digest="")
            rest = found.filter(Q(kind=Kind.ROWS) | Q(kind=Kind.FACT, ids=[]))
            self._of_agents[agent.id, source_id] = list(rest)
        return self._of_agents[agent.id, source_id]
