import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet, TextField
from django.db.models.functions import Cast, Right
from django.db.models.lookups import In

from apps.core import limits, statements
from apps.index.ranking.ranker import Hit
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

# How many more hits than are wanted to look through: at once, and if the stores turn those down.
SPARE, RESERVE = 2, 120

_SURVEY = """
    SELECT (SELECT stamp FROM index_scope WHERE id = %(agent)s),
        (SELECT stamp FROM index_scope WHERE id = %(subject)s),
        t.id, coalesce(t.length, 0),
        EXISTS (SELECT FROM knowledge_document WHERE thread_id = t.id),
        EXISTS (SELECT FROM teams_membership WHERE agent_id = %(agent)s),
        EXISTS (SELECT FROM memories_projectstatement WHERE workspace_id = %(workspace)s),
        EXISTS (SELECT FROM schemas_schema WHERE agent_id = %(agent)s),
        EXISTS (SELECT FROM memories_summary WHERE subject_id = %(subject)s)
    FROM (SELECT) one
    LEFT JOIN conversations_thread t ON t.subject_id = %(subject)s AND t.name = %(thread)s
"""


class Survey(NamedTuple):
    """What there is to read, in one statement, so that an empty store costs none."""

    knowledge_stamp: UUID | None
    subject_stamp: UUID | None
    thread_id: UUID | None
    thread_length: int
    has_attachments: bool
    has_teams: bool
    has_project: bool
    has_schema: bool
    has_summaries: bool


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
    lowest_score: float = -math.inf  # hits below it are not worth reading

    def __post_init__(self) -> None:
        access.check_agent(self.caller, self.agent)
        self.caller.require(Ability.READ_MEMORY if self.who else Ability.READ_SHARED)
        self.subject = access.find_subject(self.caller, self.who) if self.who else None
        if self.who and self.subject and self.subject.digest != self.who.digest:
            self.who = access.followed(self.who)
        used = self.query[: limits.QUERY_BYTES].encode()[: limits.QUERY_BYTES]
        self.query = used.decode(errors="ignore")
        self.survey = self._survey()
        self.thread_id, self.thread_length = self.survey.thread_id, self.survey.thread_length

    def _survey(self) -> Survey:
        params = {
            "workspace": self.caller.workspace_id,
            "agent": self.agent.id,
            "subject": self.subject.id if self.subject else None,
            "thread": self.thread if self.thread and limits.is_storable(self.thread) else None,
        }
        return Survey._make(statements.run(_SURVEY, params)[0])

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
        if not (self.who and self.thread_id and self.survey.has_attachments):
            return []
        return list(thread_attachments(self.caller, self.who, self.thread_id))

    @cached_property
    def searcher(self) -> Searcher:
        stamps = {}
        if self.searches_knowledge and self.survey.knowledge_stamp:
            stamps[self.agent.id] = self.survey.knowledge_stamp
        if self.subject and self.survey.subject_stamp:
            stamps[self.subject.id] = self.survey.subject_stamp
        return Searcher(self.query, stamps, self.agent.semantic_search, self.explain)

    def find(self, target: Target, load: Loader) -> list[Item]:
        """The best hits that `load` agrees to serve."""
        count = target.limit
        hits = self._hits(target, count + SPARE)
        found = _loaded(hits, load)
        if len(found) < count and len(hits) == count + SPARE:
            tried = {hit.raw_id for hit in hits}
            more = [hit for hit in self._hits(target, count + RESERVE) if hit.raw_id not in tried]
            while len(found) < count and more:
                size = max(4 * (count - len(found)), len(tried) - len(found))
                tried.update(hit.raw_id for hit in more[:size])
                found += _loaded(more[:size], load)
                del more[:size]
        return found[:count]

    def _hits(self, target: Target, limit: int) -> list[Hit]:
        hits = self.searcher.find(replace(target, limit=limit))
        return [hit for hit in hits if hit.score >= self.lowest_score]


def _loaded(hits: Sequence[Hit], load: Loader) -> list[Item]:
    items = {item.id.bytes: item for item in load([hit.id for hit in hits])} if hits else {}
    found = []
    for hit in hits:
        if item := items.get(hit.raw_id):
            item.score, item.why = hit.score, hit.why
            found.append(item)
    return found


def with_id_ending(rows: QuerySet[M, Any], endings: Collection[str]) -> QuerySet[M, Any]:
    ending = Right(Cast("id", TextField()), 2 * HANDLE_BYTES)
    return rows.filter(In(ending, list(endings)))
