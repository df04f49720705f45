from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet, TextField
from django.db.models.functions import Cast, Right
from django.db.models.lookups import In

from apps.core import limits, statements
from apps.index.search import Searcher, Target
from apps.knowledge.models import Document
from apps.knowledge.selectors import thread_attachments
from apps.memories.models import Note
from apps.recall.filters import Filters
from apps.recall.items import HANDLE_BYTES, Item
from apps.recall.sources.withdrawn import WithdrawnFacts
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject

M = TypeVar("M", bound=Model)
Loader = Callable[[Sequence[UUID]], Iterable[Item]]

# How many more hits than are wanted to look through, when the stores turn the first ones down.
RESERVE = 120

_THREAD = """
    SELECT t.id, t.length, EXISTS (SELECT FROM knowledge_document d WHERE d.thread_id = t.id)
    FROM conversations_thread t WHERE t.subject_id = %s AND t.name = %s
"""


@dataclass
class Inquiry:
    """Who is asking about whom. Making one checks that the caller may."""

    caller: Caller
    agent: Agent
    who: Identity | None  # None reads the shared stores alone
    query: str = ""
    thread: str = ""
    as_of: datetime | None = None
    explain: bool = False
    among_notes: Collection[UUID] | None = None  # when the caller has filters of its own
    filters: Filters = field(default_factory=Filters)
    searches_knowledge: bool = True

    def __post_init__(self) -> None:
        access.check_agent(self.caller, self.agent)
        self.caller.require(Ability.READ_MEMORY if self.who else Ability.READ_SHARED)
        self.subject = access.find_subject(self.caller, self.who) if self.who else None
        if self.who and self.subject and self.subject.digest != self.who.digest:
            self.who = access.followed(self.who)
        used = self.query[: limits.QUERY_BYTES].encode()[: limits.QUERY_BYTES]
        self.query = used.decode(errors="ignore")
        self.thread_id, self.thread_length, self._has_attachments = self._find_thread()

    def _find_thread(self) -> tuple[UUID | None, int, bool]:
        if self.subject and self.thread and limits.is_storable(self.thread):
            for row in statements.run(_THREAD, [self.subject.id, self.thread]):
                return row[0], row[1], row[2]
        return None, 0, False

    @property
    def remembered(self) -> Subject | None:
        """The subject, when there is one and memory is on."""
        return self.subject if self.agent.remembers else None

    @property
    def reads_shared(self) -> bool:
        return self.caller.can(Ability.READ_SHARED)

    def expired(self, model: Any) -> list[UUID]:
        """Their rows that await cleanup, which must not crowd the others out of a ranking."""
        if not (self.subject and Subject.RULE.has_expired(self.subject, self.agent)):
            return []
        rows = model.objects.filter(model.RULE.expired(self.agent), subject=self.subject)
        return list(rows.values_list("id", flat=True))

    @cached_property
    def admitted_notes(self) -> Collection[UUID] | None:
        """Those that pass the filters; None when all do."""
        if not (self.subject and self.filters):
            return self.among_notes
        rows = Note.objects.filter(subject=self.subject)
        columns = rows.values_list("id", "said_at", "metadata", "kind")
        return {row[0] for row in columns if self.filters.admit(*row[1:])}

    @cached_property
    def withdrawn(self) -> WithdrawnFacts:
        return WithdrawnFacts(self.subject.id if self.subject else None)

    @cached_property
    def attachments(self) -> list[Document]:
        """Those of this thread."""
        if not (self.who and self.thread_id and self._has_attachments):
            return []
        return list(thread_attachments(self.caller, self.who, self.thread_id))

    @cached_property
    def searcher(self) -> Searcher:
        scopes = [self.agent.id] if self.searches_knowledge else []
        scopes += [self.subject.id] if self.subject else []
        return Searcher(self.query, scopes, self.agent.semantic_search, self.explain)

    def find(self, target: Target, load: Loader) -> list[Item]:
        """The best hits that `load` agrees to serve."""
        hits = self.searcher.find(replace(target, limit=target.limit + RESERVE))
        count = target.limit
        found: list[Item] = []
        start, size = 0, count + 2
        while len(found) < count and (batch := hits[start : start + size]):
            items = {item.id.bytes: item for item in load([hit.id for hit in batch])}
            for hit in batch:
                if item := items.get(hit.raw_id):
                    item.score, item.why = hit.score, hit.why
                    found.append(item)
            start += size
            size = max(4 * (count - len(found)), start - count)  # more, the more were turned down
        return found[:count]


def with_id_ending(rows: QuerySet[M, Any], endings: Collection[str]) -> QuerySet[M, Any]:
    ending = Right(Cast("id", TextField()), 2 * HANDLE_BYTES)
    return rows.filter(In(ending, list(endings)))
